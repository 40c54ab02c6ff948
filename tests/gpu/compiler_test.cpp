// NVRTC needs no GPU, so these run everywhere.
#include "lib/gpu/compiler.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "lib/components/registry.hpp"
#include "lib/instrument/toml_reader.hpp"
#include "lib/run/prepared.hpp"
#include "tests/gpu/source_for.hpp"
#include "tests/support/run.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim::test {

class EveryKernel : public ::testing::TestWithParam<Precision> {};

TEST_P(EveryKernel, Compiles) {
  std::string toml;
  for (const ComponentType& type : component_types()) {
    if (!type.cpu_only)
      toml += component("a_" + std::string(type.name), std::string(type.name),
                        "at = [0, 0, 1]\n" + std::string(type.example));
  }
  const std::string duct = "w1 = 0.1\nh1 = 0.1\nl = 1\n";
  toml += component("lined", "Guide_gravity", duct + "mtop = 3") + component("last", "Arm", "at = [0, 0, 1]");
  // A computed name chooses the kernel for a file, even if it names none.
  const std::string file = " = { expr = '\"NULL\"' }\n";
  toml += component("measured", "Source_gen", "dist = 1\nLmin = 1\nLmax = 2\nflux_file" + file) +
          component("tabulated", "Guide", duct + "reflect" + file) +
          component("divided", "Guide_gravity", duct + "nslit = 2\nreflect" + file) +
          component("carved", "Incoherent", "radius = 1\ngeometry" + file) +
          component("faceted", "Monitor_nD", "radius = 1\noptions = 'mantid x pixel'\ngeometry" + file);
  RunOptions run_options = options();
  run_options.precision = GetParam();
  run_options.gravity = GetParam() == Precision::kDouble;
  EXPECT_TRUE(is_cubin(gpu::compile(source_for(toml, run_options), "sm_90")));
}

INSTANTIATE_TEST_SUITE_P(Gpu, EveryKernel, ::testing::Values(Precision::kDouble, Precision::kSingle));

class WholeGrammar : public ::testing::TestWithParam<Mode> {};

TEST_P(WholeGrammar, Compiles) {
  const std::string toml =
      "[instrument]\nuservars = ['n']\n" + beam(2, "x = randpm1();") +
      component("left", "Slit", "at = [0, 0, 1]\nradius = 1\ngroup = 'g'\nsplit = 3\nwhen = 'x < 0'") +
      component("right", "Slit", "radius = 1\ngroup = 'g'\nextend = 'n++; sz = 1;'") +
      component("guide", "Guide",
                "w1 = 1\nh1 = 1\nl = 1\nwhen = 'x > 0.5'\njump = { to = 'left', when = '++n < 4' }") +
      component("list", "Monitor", "split = 'auto'\njump = { to = 'myself', iterate = 2 }");
  RunOptions run_options = options();
  run_options.mode = GetParam();
  run_options.losses = true;
  EXPECT_TRUE(is_cubin(gpu::compile(source_for(toml, run_options), "sm_75")));
}

INSTANTIATE_TEST_SUITE_P(Gpu, WholeGrammar, ::testing::Values(Mode::kFused, Mode::kFunnel));

TEST(GpuSource, DependsOnNoParameterSeedOrNcount) {
  const std::string toml =
      "[parameters]\nopening = 1\ncopies = 1\nbins = 10\non = 1\n" + beam(2, "x = randpm1() * opening;") +
      component("slit", "Slit", "at = [0, 0, 1]\nrotated = [0, 'on', 0]\nradius = 0.5\nwhen = 'on'") +
      component("guide", "Guide_gravity",
                "repeat = 20\nat = [0, 0, 1]\nw1 = 1\nh1 = 1\nl = 1\nnslit = 'copies'") +
      component("spectrum", "L_monitor",
                "at = [0, 0, 2]\nLmin = 1\nLmax = 3\nnL = 'bins'\nrestore_neutron = 'on'");
  RunOptions other = options(5, {{"opening", "50"}, {"copies", "4"}, {"bins", "100000"}});
  other.seed = 99;
  for (const std::string& instrument : {toml, toml + "split = 'copies'\n"}) {
    const gpu::ChainSource usual = source_for(instrument);
    EXPECT_EQ(source_for(instrument, other).text, usual.text);
    EXPECT_NE(source_for(instrument, other).data, usual.data);
    EXPECT_EQ(source_for(instrument, options(5, {{"on", "0"}})).text, usual.text);
  }
}

TEST(KernelCache, ServesWhatItStoredAndReplacesWhatIsDamaged) {
  const TemporaryFolder folder;
  const std::string cache = folder.path("kernels");
  gpu::ChainSource source{.text = "extern \"C\" __global__ void nothing() {}"};
  const std::string cubin = gpu::compile_cached(source, "sm_90", cache);
  ASSERT_TRUE(is_cubin(cubin));
  const std::filesystem::path entry = std::filesystem::directory_iterator(cache)->path();
  const auto written = std::filesystem::last_write_time(entry) - std::chrono::hours(1);
  std::filesystem::last_write_time(entry, written);
  EXPECT_EQ(gpu::compile_cached(source, "sm_90", cache), cubin);
  EXPECT_EQ(std::filesystem::last_write_time(entry), written);

  const auto size = std::filesystem::file_size(entry);
  std::filesystem::resize_file(entry, size / 2);
  EXPECT_EQ(gpu::compile_cached(source, "sm_90", cache), cubin);
  EXPECT_EQ(std::filesystem::file_size(entry), size);

  EXPECT_NE(gpu::compile_cached(source, "sm_80", cache), cubin);
  EXPECT_EQ(gpu::compile_cached(source, "sm_90", entry / "below a file"), cubin);
}

}  // namespace psim::test
