#include "lib/formats/mcstas/output.hpp"

#include <gmock/gmock.h>

#include "tests/support/input_error.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim {
namespace {

constexpr const char* kSimFile = R"(begin simulation: out
  Ncount: 1e4
  Gravitation: yes
  Seed: 12345
  Param: lambda=4.5
end simulation

begin data
  type: array_0d
  component: counter
  values: 7 0.5 200
end data

begin data
  type: array_2d(3, 2)
  component: image
  filename: shared.dat
  values: 21 1 600
  xlabel: X position [cm]
  ylabel: Y position [cm]
  xylimits: -5 5 -10 10
end data

begin data
  type: array_1d(2)
  component: spectrum
  filename: shared.dat
  values: 17 1 600
  xlabel: Wavelength [AA]
  xlimits: 1 3
end data
)";

constexpr const char* kDataFile =
    "# type: array_2d(3, 2)\r\n# component: image\r\n# xlabel: X position [cm]\r\n"
    "# Data [image/shared.dat] I:\r\n1 2 3\r\n4 5 6\r\n"
    "# Errors [image/shared.dat] I_err:\r\n.1 .2 .3\r\n.4 .5 .6\r\n"
    "# type: array_1d(2)\r\n# component: spectrum\r\n# xlabel: Wavelength [AA]\r\n"
    "1.5 8 0.8 100\r\n";

TEST(McStasOutput, ReadsTotalsAndHistogramsInPsimsOrder) {
  const test::TemporaryFolder folder;
  folder.write("mccode.sim", kSimFile);
  folder.write("shared.dat", std::string(kDataFile) + "2.5 9 0.9 100\r\n");
  const McStasOutput output = read_mcstas_output(folder.path());
  EXPECT_EQ(output.ncount, 10000U);
  EXPECT_TRUE(output.gravity);
  EXPECT_EQ(output.parameters.at(0).value, "4.5");
  ASSERT_EQ(output.datasets.size(), 3U);
  EXPECT_EQ(output.datasets[0].total.error, 0.5);
  EXPECT_TRUE(output.datasets[0].axes.empty());

  const McStasDataset& image = output.datasets[1];
  EXPECT_EQ(image.axes.at(0).bins, 3);
  EXPECT_EQ(image.axes.at(1).low, -10);
  EXPECT_EQ(image.axes.at(1).unit, "cm");
  std::vector<double> values;
  for (const Estimate& bin : image.bins) {
    values.push_back(bin.value);
    EXPECT_DOUBLE_EQ(bin.error, bin.value / 10);
  }
  EXPECT_THAT(values, ::testing::ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_EQ(output.datasets[2].bins.at(1).error, 0.9);
}

TEST(McStasOutput, NamesAFileThatIsMissingOrCutShort) {
  using ::testing::HasSubstr;
  const test::TemporaryFolder folder;
  const auto fault = [&] { return test::input_error_of([&] { read_mcstas_output(folder.path()); }); };
  folder.write("mccode.sim", kSimFile);
  EXPECT_THAT(fault(), HasSubstr("shared.dat: cannot read"));
  folder.write("shared.dat", kDataFile);
  EXPECT_THAT(fault(), HasSubstr("shared.dat:10: expected 8 numbers, found 4"));
  folder.write("shared.dat", std::string(kDataFile) + "2.5 nan 0.9 100");
  EXPECT_THAT(fault(), HasSubstr("'nan' is not a finite number"));
}

}  // namespace
}  // namespace psim
