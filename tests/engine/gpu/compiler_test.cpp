// NVRTC needs no GPU, so these tests run everywhere.
#include "lib/engine/gpu/compiler.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "lib/components/catalogue.hpp"
#include "lib/components/volumes/family.hpp"
#include "lib/data/xraylib/atoms.hpp"
#include "lib/formats/toml/reader.hpp"
#include "tests/components/dimmer.hpp"
#include "tests/engine/gpu/source_for.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/run.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim::test {

// Each case takes a few types, so that the shards of the tests share the work.
class EveryKernel : public ::testing::TestWithParam<std::size_t> {
 public:
  static constexpr std::size_t kParts = 6;
};

TEST_P(EveryKernel, Compiles) {
  // These types' examples name a user's file or variable. The tests beside this one compile them.
  const std::set<std::string_view> elsewhere = {"ISIS_moderator", "ViewModISIS",  "Commodus_I3",
                                                "SNS_source",     "PSD_Detector", "Sqw_monitor"};
  const std::vector<const ComponentType*> types = Catalogue::built_in().types();
  std::string toml = beam(2);
  for (std::size_t i = 0; i < types.size(); ++i) {
    const std::string name(types[i]->name);
    if (i * kParts / types.size() != GetParam() || types[i]->cpu_only || elsewhere.contains(name)) continue;
    if (volumes::is_union_type(name)) continue;  // They work only together, as in the test of the master.
    toml += component("a_" + name, name, "at = [0, 0, 1]\n" + std::string(types[i]->example));
  }
  expect_to_compile(toml + component("last", "Monitor", "at = [0, 0, 1]"));
}

INSTANTIATE_TEST_SUITE_P(Gpu, EveryKernel, ::testing::Range<std::size_t>(0, EveryKernel::kParts));

TEST(GpuKernels, ThoseForXraysCompile) {
  if (!atoms::has_xraylib()) GTEST_SKIP() << "the examples' materials need xraylib";
  for (const Precision precision : kBothPrecisions) {
    std::string toml = "[instrument]\nparticle = 'xray'\n";
    for (const ComponentType* type : Catalogue::built_in(Particle::kXray).types()) {
      const std::string name(type->name);
      if (type->cpu_only || (name == "PSD_monitor_coh" && precision != Precision::kDouble)) continue;
      toml += component("a_" + name, name, "at = [0, 0, 1]\n" + std::string(type->example));
    }
    toml +=
        component("diffracting", "Slit", "dist = 1\nfocus_xw = 1\nextend = 'PROP_DL(energy()); phi = kz;'");
    EXPECT_TRUE(is_cubin(gpu::compile(source_for(toml, in_precision(precision, 1000)), "sm_90")));
  }
}

TEST(GpuKernels, OneThatCarriesItsOwnSourceCompiles) {
  EXPECT_TRUE(is_cubin(gpu::compile(source_for(with_dimmer("Dimmer", "share = 0.5"), options()), "sm_90")));
}

TEST(GpuKernels, ThoseThatNoExampleChoosesCompile) {
  const std::string duct = "w1 = 0.1\nh1 = 0.1\nl = 1\n";
  // A computed name chooses the kernel for a file, even if it names none.
  const std::string file = " = { expr = '\"NULL\"' }\n";
  expect_to_compile(
      component("measured", "Source_gen", "dist = 1\nLmin = 1\nLmax = 2\nflux_file" + file) +
      component("lined", "Guide_gravity", duct + "mtop = 3") +
      component("tabulated", "Guide", duct + "reflect" + file) +
      component("divided", "Guide_gravity", duct + "nslit = 2\nreflect" + file) +
      component("mirrors", "FermiChopper", "m = 2\nR0 = 0.99\n") +
      component("carved", "Incoherent", "radius = 1\ngeometry" + file) +
      component("faceted", "Monitor_nD", "radius = 1\noptions = 'mantid x pixel'\ngeometry" + file));
}

TEST(GpuKernels, AMasterWithEveryFeatureCompiles) {
  const TemporaryFolder folder;
  RunOptions finding_mesh = options();
  finding_mesh.data_path = {folder.path()};
  folder.write("cube.off", unit_cube_as_off());
  std::string toml = "[instrument]\nuservars = ['n']\n" + beam(2);
  for (const ComponentType* type : Catalogue::built_in().types()) {
    const std::string name(type->name);
    const std::string declared = component("a_" + name, name, std::string(type->example));
    if (volumes::is_process(*type) && refusal(declared).empty()) toml += declared;  // Some need NCrystal.
  }
  toml +=
      component("material", "Union_make_material", "refraction_SLD = 1e-6") +
      component("sample", "Union_cone",
                "radius_top = 1\nyheight = 1\nmaterial_string = 'material'\nfocus_r = 1") +
      component("holder", "Union_mesh", "filename = 'cube.off'\nmaterial_string = 'material'\npriority = 1") +
      component("places", "Union_logger_2D_space") + component("events", "Union_abs_logger_event") +
      component("once", "Union_conditional_standard", "target_loggers = 'places'\ntotal_order_max = 1") +
      component("master", "Union_master", "extend = 'n = scattered_flag[1];'") +
      component("detector", "Monitor", "by_history = true");
  EXPECT_TRUE(is_cubin(gpu::compile(source_for(toml, finding_mesh), "sm_90")));
}

TEST(GpuKernels, AimedOnesCompile) {
  RunOptions aimed = options();
  aimed.aim = {"detector"};
  const std::string toml = beam(2, "x = 0.1 * randpm1();") +
                           component("sample", "Incoherent", "at = [0, 0, 1]\nradius = 0.01") +
                           component("detector", "Monitor", "at = [0.5, 0, 0.5]");
  EXPECT_NE(source_for(toml, aimed).text.find(", true, false>, false>"), std::string::npos);
  expect_to_compile(toml, aimed);
}

TEST(GpuSource, GivesEachThreadTheMagneticFields) {
  const std::string field =
      component("field", "Pol_Bfield", "xwidth = 1\nyheight = 1\nzdepth = 1\nBy = 1e-3");
  EXPECT_THAT(source_for(beam(2) + field).text,
              testing::HasSubstr("thread(launch, data.tallies, loop_data.fields)"));
}

TEST(GpuSource, HoldsEachKindOfLinkOnce) {
  const auto text_for = [](int pairs) {
    std::string toml = beam(2);
    for (int i = 0; i < pairs; ++i) {
      toml += component("slit" + std::to_string(i), "Slit",
                        i % 2 == 0 ? "radius = 1" : "radius = 1\nwhen = 'x > 0'") +
              component("guide" + std::to_string(i), "Guide", "w1 = 1\nh1 = 1\nl = 1");
    }
    return source_for(toml);
  };
  const gpu::ChainSource source = text_for(40);
  std::size_t passes = 0;
  for (std::size_t at = 0; (at = source.text.find("thread.pass<", at + 1)) != std::string::npos;) ++passes;
  EXPECT_EQ(passes, 3);
  EXPECT_TRUE(is_cubin(gpu::compile(source, "sm_90")));
}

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
