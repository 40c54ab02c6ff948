#include "lib/base/utf8.hpp"

#include <gtest/gtest.h>

namespace psim {
namespace {

TEST(Utf8, KeepsValidText) {
  const std::string text = "a\r\n\t Å 中 \U0001F600 \U0010FFFF";
  EXPECT_EQ(as_valid_utf8(text), text);
}

TEST(Utf8, SpellsOutOtherBytes) {
  EXPECT_EQ(as_valid_utf8("5 \xB5s"), "5 \\xB5s");              // This is Latin-1.
  EXPECT_EQ(as_valid_utf8("\xE4\xB8"), "\\xE4\\xB8");           // This is cut short.
  EXPECT_EQ(as_valid_utf8("\xC0\x80"), "\\xC0\\x80");           // This is overlong.
  EXPECT_EQ(as_valid_utf8("\xED\xA0\x80"), "\\xED\\xA0\\x80");  // This is a surrogate.
  EXPECT_EQ(as_valid_utf8(std::string{'x', '\0', 'y'}), "x\\x00y");
}

}  // namespace
}  // namespace psim
