#include "lib/data/table.hpp"

#include <gmock/gmock.h>

#include "tests/support/data_folder.hpp"

namespace psim::test {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Tables : public WithDataFolder {};

TEST_F(Tables, ReadTheSameHoweverPeopleSaveThem) {
  for (const char* text : {
           "0.001 1\n0.02 0.5\n3 -4\n",
           "0.001 1\n0.02 0.5\n3 -4",
           "# a\n0.001 1\n# between\n0.02 0.5\n% b\n; c\n// d\n\n3 -4\n",
           "0.001 1\r\n0.02 0.5\r\n\r\n3 -4\r\n",
           "0.001 1\r0.02 0.5\r3 -4\r",
           "\uFEFF0.001 1\n0.02 0.5\n3 -4\n",
           "\t0.001\t1\n 0.02 \t0.5 \n3\t-4\t\n",
           "0.001,1\n0.02,0.5\n3,-4\n,\n",
           "0.001, 1,\n0.02, 0.5,\n3, -4,\n",
           "q;R\n0.001;1\n;\n0.02;0.5\n3;-4\n",
           "\"q\",\"R\"\n\"0.001\",\"1\"\n\"0.02\",\"0.5\"\n\"3\",\"-4\"\n",
           "Mirror 12 of 2024, at 4.7 \xC5\nm = 3\n2theta R\n0.001 1\n0.02 0.5\n3 -4\nEND\n",
           "反射率 – 2024 年\n1e\u22123 1\n0.02 0.5\n3 \u22124\n",
           "1.0D-3 +1.\n2.0d-02 .5\n3E0 -4e+0\n",
           "0.001 1 # edge\n0.02 0.5#x 7\n3 -4 ; last\n",
           "0.001 1 % edge\n0.02 0.5 // 7\n3 (-4)\n",
           "0.001(4) 1(12)\n0.02(1),0.5(1.5)\n3 -4(1) # last\n",
           "0.001 (1)\n(0.02)(0.5)\n3(-4)\n",
       }) {
    const auto& table = parsed<Table>(text);
    EXPECT_THAT(table.values, ElementsAre(0.001, 1, 0.02, 0.5, 3, -4)) << text;
    EXPECT_EQ(table.columns, 2) << text;
  }
  EXPECT_THAT(parsed<Table>("1e-400 1e-310\n").values, ElementsAre(0, 1e-310));
}

TEST_F(Tables, RefuseWhatIsAmbiguousWithFileAndLine) {
  struct Case {
    const char *text, *place, *cause;
  };
  for (const Case& bad : std::vector<Case>{
           {"# q R\n0,5 1,5\n", "data:2:", "decimal"},
           {"1\t1\n2\t0,5\n", "data:2:", "decimal"},
           {"0,5;1,5\n", "data:1:", "decimal"},
           {"1,\"0,5\"\n", "data:1:", "decimal"},
           {"\"0,5\",\"1,5\"\n", "data:1:", "decimal"},
           {"0,01,0,99\n", "data:1:", "decimal"},
           {"1 1\r\n2 1O\r\n", "data:2:", "'1O'"},
           {"O.5 1\n2 1\n", "data:1:", "'O.5'"},
           {"O.5 O.9\n2 1\n", "data:1:", "'O.5'"},
           {"1 1\nO 1\n", "data:2:", "'O'"},
           {"\u20131 1\n2 1\n", "data:1:", "typographic dash"},
           {"１ １\n2 1\n", "data:1:", "full-width"},
           {"1\u00A01\n2 1\n", "data:1:", "non-breaking space"},
           {"1\xA0+1\n2 1\n", "data:1:", "non-breaking space"},
           {"“1” “1”\n2 1\n", "data:1:", "curly quote"},
           {"1 1\n\uFEFF2 1\n", "data:2:", "byte-order mark"},
           {"1 1\n2\n3 1\n", "data:2:", "has 1 number,"},
           {"1 1\n# more\n3 1 1\n", "data:3:", "has 3 numbers"},
           {"1,,1\n", "data:1:", "empty"},
           {"1 50%\n", "data:1:", "'50%'"},
           {"1 1.5(2)e-3\n", "data:1:", "'e-3'"},
           {"1 NaN\n", "data:1:", "'NaN'"},
           {"1 1e999\n", "data:1:", "'1e999'"},
           {"q R\nn/a 1\n2 1\n", "data:2:", "damaged"},
           {"1,1\n#N/A,1\n", "data:2:", "'#N/A'"},
           {"0 1\nNA NA\n2 0\n", "data:2:", "'NA'"},
           {"0;1\n;0.5\n2;0\n", "data:2:", "empty"},
           {"1 1\nabout 2 1\n", "data:2:", "'about'"},
           {"# only this\n", "data:", "no row"},
       }) {
    EXPECT_THAT(complaint<Table>(bad.text), AllOf(HasSubstr(bad.place), HasSubstr(bad.cause))) << bad.text;
  }
  EXPECT_THAT(complaint<Table>({"\xFF\xFE\x31\0 \0\x32\0", 8}), HasSubstr("UTF-16"));
}

TEST_F(Tables, ComeInBlocksForThoseWhoAsk) {
  const auto& blocks = parsed<TableBlocks>("# T 2\n1 2\n# w\n3 4 5\nT = 7\n6 7 8\n\n9 10 11\n# end\n").blocks;
  ASSERT_EQ(blocks.size(), 3);
  EXPECT_THAT(blocks[1].values, ElementsAre(3, 4, 5));
  EXPECT_THAT(blocks[2].column(1), ElementsAre(7, 10));
  EXPECT_THAT(blocks[2].lines, ElementsAre(6, 8));
  EXPECT_EQ(blocks[0].header.number("T"), 2);
  EXPECT_EQ(blocks[2].header.number("T"), 7);
}

TEST_F(Tables, FromAnImageMonitorHoldItsIntensitiesAlone) {
  EXPECT_THAT(parsed<Table>("# Data [a/a.dat] I:\n1 2\n# Errors [a/a.dat] I_err:\n3 4\n").values,
              ElementsAre(1, 2));
}

TEST_F(Tables, HaveSettingsInTheirHeaders) {
  const Header& header =
      parsed<Table>(
          "# the weight 3 is prose\n# column_F2 7 squared\n#column_f=5\n% Weight: 26.98 g/mol\n"
          "# sigma_abs 2.31D-1 at 2200 m/s\n# xylimits: -1 1, -2.5 2\n# at Temperature 300K\n"
          "# density is unknown\n# Vc 66,4\n# [ k p ]\n1 2\n")
          .header;
  EXPECT_EQ(header.number("column_F"), 5);
  EXPECT_EQ(header.number("column_F2"), 7);
  EXPECT_EQ(header.number("weight"), 26.98);
  EXPECT_EQ(header.number("temperature"), 300);
  EXPECT_THAT(header.numbers("sigma_abs"), ElementsAre(0.231));
  EXPECT_THAT(header.numbers("xylimits"), ElementsAre(-1, 1, -2.5, 2));
  EXPECT_FALSE(header.number("density") || header.number("sigma") || header.number("limits"));
  EXPECT_THAT(input_error_of([&] { header.number("Vc"); }), HasSubstr("data:9: '66,4'"));
  EXPECT_TRUE(header.mentions("[ K P ]"));
  EXPECT_FALSE(header.mentions("energy"));
}

TEST_F(Tables, DoubtASettingThatCouldBeProse) {
  const Header& header =
      parsed<Table>(
          "# h k l multiplicity 2theta d F2\n# multiplicity 2-Theta\n# Measured at 300 K, see DW 1998\n"
          "# Al, density = 2.7, Vc: 66.4\n# the weight 3 is prose\n# weight 27\n1 2\n")
          .header;
  EXPECT_FALSE(header.number("multiplicity"));
  EXPECT_THAT(header.warning_for("DW"), HasSubstr("line 3 could be prose, but sets DW to 1998"));
  for (const char* key : {"multiplicity", "density", "Vc", "weight"}) EXPECT_EQ(header.warning_for(key), "");
}

TEST_F(Tables, OfAFunctionNeedTwoColumnsAndOneCurve) {
  EXPECT_THAT(complaint<TabulatedFunction>("1\n2\n"), HasSubstr("column 2 is needed"));
  EXPECT_THAT(complaint<TabulatedFunction>("1 5\n2 6\n# other\n1 7\n2 8\n"), HasSubstr("data:4: line 1"));
  EXPECT_EQ(complaint<TabulatedFunction>("1 5\n2 5\n2 0\n3 0\n"), "");
}

TEST_F(Tables, NumbersOfRowsAreNotTakenForACurvesPlaces) {
  for (const char* text :
       {",q (1/A),R\n0,0.0,1\n1,0.5,0\n", "\tq\tR\n0\t0.0\t1\n1\t0.5\t0\n",
        "\"\",\"q\",\"R\"\n\"1\",0,1\n\"2\",0.5,0\n", "\"q\" \"R\"\n\"1\" 0 1\n\"2\" 0.5 0\n"})
    EXPECT_THAT(complaint<TabulatedFunction>(text),
                AllOf(HasSubstr("data:1:"), HasSubstr("number the rows")));
  for (const char* text : {"x,y,error\n1,5,1\n2,6,1\n", "# flux\n1 5 1\n2 6 1\n", "1 5 1\n2 6 1\n",
                           ",y\n1,5\n2,6\n", ",y,error\n1,5,1\n1.5,6,1\n"})
    EXPECT_THAT(parsed<TabulatedFunction>(text).y, ElementsAre(5, 6)) << text;
}

TEST_F(Tables, NamesOfColumnsBeatTheirOrder) {
  const auto columns = [&](const std::string& text, Column value = Column::kReflectivity) {
    const CurveColumns found = find_curve_columns(parsed<Table>(text), Column::kMomentumTransfer, value);
    return 10 * found.x + found.y;
  };
  for (const std::string title : {"R,q", "R q", "# Reflectivity\tQ (1/A)", "\"refl\";\"q_z [1/AA]\"",
                                  "# variables: R Q/A^-1", "measured,q", "R,x", "# R q\n# ----\n"})
    EXPECT_EQ(columns(title + "\n1 0.1\n"), 10) << title;
  for (const std::string title :
       {"", "q,R", "# wavevector multiply", "# Reflectivity data", "x,y", "# R vs q", "q,measured"})
    EXPECT_EQ(columns(title + "\n0.1 1\n"), 1) << title;
  EXPECT_EQ(columns("# R vs q\n0.1 1 0\n"), 1);
  EXPECT_EQ(columns("n,lambda,dq,q,R_err,T,R\n1,2,3,4,5,6,7\n"), 36);
  EXPECT_EQ(columns("q R_up R_down\n1 2 3\n", Column::kDownReflectivity), 2);
  EXPECT_THAT(input_error_of([&] { columns("lambda,R\n1,2\n"); }),
              AllOf(HasSubstr("data:1:"), HasSubstr("against 'q'")));
  EXPECT_THAT(input_error_of([&] { columns("a,q,b\n1,2,3\n"); }), HasSubstr("Name both"));
}

}  // namespace psim::test
