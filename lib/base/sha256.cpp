#include "lib/base/sha256.hpp"

// OpenSSL 1.1's calls start no providers, which would add 2 ms to every run.
#define OPENSSL_API_COMPAT 10101

#include <fmt/core.h>
#include <openssl/sha.h>

#include <array>

#include "lib/base/read_file.hpp"

namespace psim {
namespace {

class Digest {
 public:
  Digest() { SHA256_Init(&context_); }

  void add(std::string_view bytes) { SHA256_Update(&context_, bytes.data(), bytes.size()); }

  std::string finish() {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256_Final(digest.data(), &context_);
    std::string hex;
    for (const unsigned char byte : digest) hex += fmt::format("{:02x}", byte);
    return hex;
  }

 private:
  SHA256_CTX context_{};
};

}  // namespace

std::string sha256(std::string_view bytes) {
  Digest digest;
  digest.add(bytes);
  return digest.finish();
}

std::string sha256_of_file(const std::string& path) {
  Digest digest;
  read_in_blocks(path, "the data", [&](std::string_view block) { digest.add(block); });
  return digest.finish();
}

}  // namespace psim
