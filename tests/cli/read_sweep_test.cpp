#include "lib/cli/read_sweep.hpp"

#include <gmock/gmock.h>

#include "lib/formats/toml/reader.hpp"
#include "tests/support/input_error.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim::test {
namespace {

Sweep sweep_of(std::vector<Assignment> assignments, const std::string& table = "", bool together = false) {
  const TemporaryFolder folder;
  Request request;
  request.run.assignments = std::move(assignments);
  request.points_table = table.empty() ? "" : folder.write("points.csv", table);
  request.moves_together = together;
  return read_sweep(
      parse_toml_instrument(
          "[parameters]\nm = 1\nl = 2\nfile = 'a'\nlabel = 'b'\n[[component]]\nname = 'a'\ntype = 'Arm'\n",
          "a.toml"),
      request);
}

TEST(ReadSweep, ParametersThatMoveTogetherMakeALine) {
  const Sweep line = sweep_of({{"m", "1:3:2000"}, {"l", "7:5:2000"}}, "", true);
  EXPECT_EQ(line.shape(), std::vector<std::size_t>{2000});
  EXPECT_EQ(line.label(1999), "point 1999 (m=3, l=5)");
  EXPECT_THROW(sweep_of({{"m", "1:3:3"}, {"l", "7,5"}}, "", true), InputError);
}

TEST(ReadSweep, RangesGiveTheNumbersThatOneWouldType) {
  const Sweep sweep = sweep_of({{"m", "-0.1:0.3:5"}, {"l", "7"}, {"file", "x:y, z"}});
  EXPECT_EQ(sweep.parameters[0].values, (std::vector<script::Value>{-0.1, 0.0, 0.1, 0.2, 0.3}));
  EXPECT_EQ(sweep.size(), 10);
  EXPECT_EQ(sweep.label(7), "point 7 (m=0.2, file=z)");
}

TEST(ReadSweep, RefusesWhatIsNoSweep) {
  for (const auto& bad : std::vector<std::pair<std::string, std::string>>{{"1:2", "first:last:count"},
                                                                          {"1:2:0.5", "not a step"},
                                                                          {"1:2:1", "both ends"},
                                                                          {"1,,2", "empty place"},
                                                                          {"1,x", "finite number"},
                                                                          {"1:2:1001", "more than 1000000"},
                                                                          {"1", "nothing is swept"}}) {
    EXPECT_THAT(input_error_of([&] {
                  sweep_of({{"m", bad.first}, {"l", bad.first}});
                }),
                ::testing::HasSubstr(bad.second));
  }
}

TEST(ReadSweep, TablesAsPeopleSaveThem) {
  const Sweep clean = sweep_of({}, "m,l,file\n1.5,20,a\n2,0.125,b\n");
  EXPECT_EQ(clean.label(1), "point 1 (m=2, l=0.125, file=b)");
  for (const char* table :
       {"\xEF\xBB\xBFm,l,file\r\n1.5,20,a\r\n2,0.125,b", "m\tl\tfile\r1.5\t20\ta\r2\t0.125\tb\r",
        "sep=;\nm;l;file;\n1,5;20;a;\n;;;\n2;0,125;b;\n",
        "# Längen\n\nm  l file\n 1.5\t2e1 a\n# next\n+2 .125 b\n\n",
        "\"m\", \"l\", \"file\"\n\"1,5\", 20, \"a\"\n2, 0.125, b\n,,\n"}) {
    EXPECT_TRUE(sweep_of({}, table) == clean) << table;
  }
}

TEST(ReadSweep, AnEmptyCellIsAnEmptyText) {
  const std::vector<script::Value> texts{std::string(), std::string("a")};
  for (const char* table :
       {"m,file\n1,\n2,a\n", "m;file;\r\n1;;\r\n2;a;\r\n", "m\tfile\n1\t\n2\ta\n", "file\tm\n\t1\na\t2",
        "m file\n1 \"\"\n2 a\n", "file m\n\"\" 1\na 2\n", "file\n\"\"\n\na\n", "label,file\n,\nb,a\n"})
    EXPECT_EQ(sweep_of({}, table).find("file")->values, texts) << table;
}

TEST(ReadSweep, AmbiguousTablesAreRefusedWithTheirLine) {
  for (const auto& bad : std::vector<std::pair<std::string, std::string>>{
           {"m,l\n1,5,2\n", "points.csv:2: .*decimal commas"},
           {"m;l\n1,000;2\n", "points.csv:2: .*thousands"},
           {"m;l\n1.500;2\n2;0,5\n", "points.csv:3: .*'1.500' may mark thousands"},
           {"m,l\n\"1,200.5\",2\n", "points.csv:2: '1,200.5' seems to mark thousands"},
           {"m;l\n1.200,5;2\n", "points.csv:2: '1.200,5' seems to mark thousands"},
           {"m;l\n1\u00A0200,5;2\n", "points.csv:2: .* seems to mark thousands"},
           {"My scan\nm,l\n1,2\n", "points.csv:1: .*is a title, put #"},
           {",m,l\n0,1,2\n", "points.csv:1: column 1 has no name"},
           {"# m l\n1 2\n", "points.csv:2: .*no # before"},
           {"m,l\n#DIV/0!,2\n1,2\n", "points.csv:2: m=#DIV/0!"},
           {"m,l\n1,2\n3\n", "points.csv:3: .*1 values for 2"},
           {"m,l\n1,\n", "points.csv:2: the cell for 'l' is empty"},
           {"m,l\n1,2O\n", "points.csv:2: .*finite number"},
           {"1,2\n3,4\n", "points.csv:1: .*must name"},
           {"m,fiel\n1,a\n", "points.csv:1: .*Did you mean 'file'"},
           {"m,m\n1,2\n", "two columns"},
           {"m,file\n1,\"a\n", "not closed"},
           {"m,l\n", "no points"}}) {
    EXPECT_THAT(input_error_of([&] { sweep_of({}, bad.first); }), ::testing::ContainsRegex(bad.second));
  }
  EXPECT_THAT(input_error_of([] { sweep_of({{"m", "1"}}, "m\n1\n"); }), ::testing::HasSubstr("Keep one"));
}

}  // namespace
}  // namespace psim::test
