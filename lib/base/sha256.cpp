#include "lib/base/sha256.hpp"

// OpenSSL 1.1's calls start no providers, which would add 2 ms to every run.
#define OPENSSL_API_COMPAT 10101

#include <fmt/core.h>
#include <openssl/sha.h>

#include <array>

namespace psim {

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_CTX context;
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  SHA256_Final(digest.data(), &context);
  std::string hex;
  for (const unsigned char byte : digest) hex += fmt::format("{:02x}", byte);
  return hex;
}

}  // namespace psim
