#include "lib/base/sha256.hpp"

#include <fmt/core.h>
#include <openssl/sha.h>

#include <array>

#include "lib/base/error.hpp"

namespace psim {

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data()) == nullptr) {
    throw RunError("OpenSSL cannot compute SHA-256; check its configuration (OPENSSL_CONF)");
  }
  std::string hex;
  for (const unsigned char byte : digest) hex += fmt::format("{:02x}", byte);
  return hex;
}

}  // namespace psim
