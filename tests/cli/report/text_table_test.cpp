#include "lib/cli/report/text_table.hpp"

#include <gtest/gtest.h>

namespace psim {

TEST(TextTable, AlignsByCharacters) {
  TextTable table({{"unit"}, {"n", TextTable::Align::kRight}, {"note"}});
  table.add({"Å", "100", ""});
  table.add({"1/s", "2", "a|b"});
  EXPECT_EQ(table.text(), "unit    n  note\nÅ     100\n1/s     2  a|b\n");
  EXPECT_EQ(table.markdown(), "| unit | n | note |\n|---|--:|---|\n| Å | 100 |  |\n| 1/s | 2 | a\\|b |\n");
}

TEST(TextTable, SpellsOutControlCharacters) {
  TextTable table({{}, {}});
  table.add({"a\x1b[2J\n", "\xc2\x9bµ"});
  EXPECT_EQ(table.text(), "a\\x1b[2J\\x0a  \\x9bµ\n");
  EXPECT_EQ(printable_lines("a\tb\r\n"), "a\tb\\x0d\n");
}

}  // namespace psim
