#include "lib/results/mcpl/input.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <mcpl.h>
#include <zlib.h>

#include <cmath>
#include <sstream>

#include "kernels/core/neutron.hpp"
#include "lib/cli/report/description.hpp"
#include "lib/formats/toml/reader.hpp"
#include "lib/results/mcpl/file_bytes.hpp"
#include "lib/runner/simulation.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {
namespace {

using ::testing::HasSubstr;

constexpr double kEnergyAt2200 = 2200 * 2200 * kernel::kEnergyPerSpeed2;  // meV

class McplInput : public WithDataFolder {
 protected:
  using Change = std::function<void(int, mcpl_particle_t&)>;

  // MCPL alone writes neutrons of weight 1 at the origin, with 2200 m/s along z, which `change` may alter.
  void write_particles(const std::string& name, int count, const Change& change = {},
                       const std::string& comment = "") const {
    const mcpl_outfile_t file = mcpl_create_outfile(folder.path(name).c_str());
    mcpl_enable_polarisation(file);
    if (!change) mcpl_enable_universal_pdgcode(file, 2112);
    if (!comment.empty()) mcpl_hdr_add_comment(file, comment.c_str());
    mcpl_hdr_add_data(file, "key", 5, "value");
    for (int i = 0; i < count; ++i) {
      mcpl_particle_t particle{
          .ekin = kEnergyAt2200 * 1e-9, .direction = {0, 0, 1}, .weight = 1, .pdgcode = 2112};
      if (change) change(i, particle);
      mcpl_add_particle(file, &particle);
    }
    mcpl_close_outfile(file);
  }

  // Adds a member to a gzip file.
  void add_gzipped(const std::string& name, const std::string& bytes) const {
    gzFile file = gzopen(folder.path(name).c_str(), "ab1");
    gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
    gzclose(file);
  }

  // MCPL_output serves to see the rays as they are.
  static std::string replay(const std::string& keys, const std::string& type = "MCPL_input") {
    return component("start", "Progress_bar") + component("in", type, keys) +
           component("seen", "MCPL_output", "polarisationuse = 1");
  }

  RunOptions whole_file() const {
    RunOptions run_options = finding_files();
    run_options.ncount.reset();
    return run_options;
  }
};

double mean_square_of(const std::vector<double>& values, double centre = 0) {
  double sum = 0;
  for (const double value : values) sum += (value - centre) * (value - centre);
  return sum / static_cast<double>(values.size());
}

TEST_F(McplInput, ReadsTheUnitsOfMcpl) {
  write_particles("a.mcpl", 1, [](int, mcpl_particle_t& particle) {
    particle = {kEnergyAt2200 * 1e-9, {0, 1, 0}, {1, 2, 3}, {0.6, 0, -0.8}, 4, 5, 2112};
  });
  const std::map<std::string, double> expected = {{"x", 0.01},   {"y", 0.02}, {"z", 0.03}, {"vx", 1320},
                                                  {"vz", -1760}, {"t", 4e-3}, {"sy", 1},   {"weight", 5}};
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run(replay("filename = 'a'"), finding_files(options(1), precision));
    for (const auto& [column, value] : expected)
      EXPECT_NEAR(outcome.events.at("seen").at(column).at(0) / value, 1, 1e-6) << column;
  }
  EXPECT_EQ(run(replay("filename = 'a'\npolarisationuse = 0"), whole_file()).events["seen"]["sy"].at(0), 0);
}

TEST_F(McplInput, UsesEachParticleOnceWhateverTheThreadsAndBatches) {
  write_particles("a.mcpl", 1000);
  for (const int repeats : {1, 10}) {
    for (const auto& [threads, batch] : {std::pair(1, 0), std::pair(4, 7)}) {
      RunOptions run_options = whole_file();
      run_options.threads = threads;
      run_options.innerloop = batch;
      const Outcome outcome = run(
          replay(fmt::format("filename = 'a.mcpl'\npos_smear = 1\nrepeat_count = {}", repeats)), run_options);
      EXPECT_EQ(outcome.ncount, 1000);
      EXPECT_EQ(outcome.rays("seen"), 1000 * repeats);
      EXPECT_NEAR(outcome.intensity("seen").value, 1000, 1e-7);
    }
  }
}

TEST_F(McplInput, AutomaticSplitsLeaveTheRepeatsAlone) {
  write_particles("a.mcpl", 1000);
  RunOptions run_options = whole_file();
  run_options.split_auto = true;
  const Outcome outcome =
      run(replay("filename = 'a'\nrepeat_count = 10") +
              component("fork", "Arm", "split = 2\nextend = 'if (rand01() > 0.1) ABSORB;'") +
              component("late", "Monitor", "xwidth = 99\nyheight = 99\nat = [0, 0, 9]"),
          run_options);
  EXPECT_NEAR(outcome.intensity("seen").value, 1000, 1e-7);
  EXPECT_TRUE(agrees(outcome.intensity("late"), 100));
}

TEST_F(McplInput, RepeatsDoNotShrinkTheErrorBar) {
  write_particles("a.mcpl", 1000, [](int i, mcpl_particle_t& particle) { particle.weight = i % 7; });
  const double once = run(replay("filename = 'a'"), whole_file()).intensity("seen").error;
  EXPECT_GT(once, 50);
  EXPECT_NEAR(run(replay("filename = 'a'\nrepeat_count = 25"), whole_file()).intensity("seen").error, once,
              1e-6);
}

TEST_F(McplInput, RayIIsParticleIInALongGzippedFile) {
  constexpr int kCount = 3 * mcpl::kParticlesPerChunk + 5;
  write_particles("a.mcpl", kCount, [](int i, mcpl_particle_t& particle) { particle.time = i; });
  add_gzipped("b.mcpl.gz", folder.read("a.mcpl"));
  RunOptions run_options = whole_file();
  run_options.threads = 4;
  Outcome outcome = run(replay("filename = 'b.mcpl'", "MCPL_input_once"), run_options);
  ASSERT_EQ(outcome.rays("seen"), kCount);
  const std::vector<double>&times = outcome.events["seen"]["t"], &numbers = outcome.events["seen"]["ray_id"];
  for (int i = 0; i < kCount; ++i) ASSERT_NEAR(times[i] * 1e3, numbers[i], 1e-6);
  EXPECT_EQ(outcome.data_files.at(0).path, folder.path("b.mcpl.gz"));
}

TEST_F(McplInput, GzipIsReadInAnyOrderAndAcrossMembers) {
  std::string text;
  for (int i = 0; i < 30000; ++i) text += std::to_string(i * 7919 % 100003);
  add_gzipped("text.gz", text.substr(0, 50001));
  add_gzipped("text.gz", text.substr(50001));
  const mcpl::FileBytes bytes(folder.path("text.gz"));
  for (std::size_t i = 1; i < 400; ++i) {
    const std::size_t offset = i * 61001 % text.size();
    ASSERT_EQ(bytes.read(offset, 3000), text.substr(offset, 3000)) << offset;
  }
  EXPECT_EQ(bytes.read(text.size() + 1, 10), "");
}

TEST_F(McplInput, AnyNcountKeepsTheIntensity) {
  write_particles("a.mcpl", 1000, {}, fmt::format("stat:sum:initial_ray_count:{:24}", 50));
  for (const std::uint64_t ncount : {100, 100000}) {
    const Outcome outcome = run(replay("filename = 'a'"), finding_files(options(ncount)));
    EXPECT_EQ(outcome.rays("seen"), std::min<std::uint64_t>(ncount, 1000));
    EXPECT_NEAR(outcome.intensity("seen").value, 1000.0 / 50, 1e-9);
  }
}

TEST_F(McplInput, PassesOverOtherParticlesAndEnergies) {
  write_particles("a.mcpl", 100, [](int i, mcpl_particle_t& particle) {
    particle.ekin = (i + 0.5) * 1e-9;
    if (i % 2 == 0) particle.pdgcode = 22;
  });
  EXPECT_NEAR(run(replay("filename = 'a'\nEmin = 10\nEmax = 50"), whole_file()).intensity("seen").value, 20,
              1e-9);
}

TEST_F(McplInput, SmearsAllButTheFirstUse) {
  constexpr int kRays = 20000;
  const std::string smears = "pos_smear = 0.3\nv_smear = 0.1\ndir_smear = 1\n";
  write_particles("a.mcpl", 1);
  auto rays = run(replay(fmt::format("filename = 'a'\n{}repeat_count = {}", smears, kRays)), whole_file())
                  .events["seen"];
  EXPECT_EQ(std::count(rays["x"].begin(), rays["x"].end(), 0.0), 1);
  // No square here has a standard deviation above 1.5 times its mean.
  const double tolerance = 4.5 * 1.5 / std::sqrt(kRays);
  EXPECT_NEAR(mean_square_of(rays["y"]) / (0.3 * 0.3 / 9), 1, tolerance);
  EXPECT_NEAR(mean_square_of(rays["vz"], 2200) / (220 * 220 / 3.0), 1, tolerance);
  EXPECT_NEAR(mean_square_of(rays["vx"]) / (std::pow(2200 * kernel::kPi / 180, 2) / 4 * (1 + 0.01 / 3)), 1,
              tolerance);

  auto moved = run(replay("filename = 'a'\npos_smear = 1\nrepeat_count = 10"), whole_file()).events["seen"];
  EXPECT_EQ(mean_square_of(moved["vx"]), 0);

  const auto x_with = [&](const std::string& keys) {
    return run(replay("filename = 'a'\n" + smears + keys, "MCPL_input_once"), whole_file())
        .events["seen"]["x"]
        .at(0);
  };
  EXPECT_EQ(x_with(""), 0);
  EXPECT_NE(x_with("always_smear = 1"), 0);
}

// McStas 3.7.25 used 1000 particles of 2 Å 300 times.
TEST_F(McplInput, SmearsAsMcStasDoes) {
  write_particles("a.mcpl", 1000, [](int, mcpl_particle_t& particle) {
    particle.ekin *= std::pow(kernel::kSpeedTimesWavelength / 2 / 2200, 2);
    particle.weight = 1e-3;
  });
  const auto square = [](double z, double side) {
    return fmt::format(
        "relative = 'in'\nat = [0, 0, {0}]\nxwidth = {1}\nyheight = {1}\nrestore_neutron = 1\n", z, side);
  };
  const Outcome outcome = run(
      component("in", "MCPL_input",
                "filename = 'a'\nrepeat_count = 300\npos_smear = 0.01\nv_smear = 0.1\ndir_smear = 1") +
          component("near", "Monitor", square(0.02, 0.005)) + component("far", "Monitor", square(5, 0.1)) +
          component("band", "L_monitor", square(5, 1) + "Lmin = 1.9\nLmax = 2.05"),
      whole_file());
  EXPECT_TRUE(agrees(outcome.intensity("near"), {0.32929, 0.00105}));
  EXPECT_TRUE(agrees(outcome.intensity("far"), {0.42019, 0.00118}));
  EXPECT_TRUE(agrees(outcome.intensity("band"), {0.38547, 0.00113}));
}

TEST_F(McplInput, NamesWhatIsWrongWithAFile) {
  write_particles("a.mcpl", 100);
  write_particles("empty.mcpl", 0);
  write_particles("cut.mcpl", 1, {}, fmt::format("stat:sum:initial_ray_count:{:24}", -1));
  const std::string good = folder.read("a.mcpl");
  folder.write("text.mcpl", "x y z\n");
  folder.write("head.mcpl", good.substr(0, 60));
  folder.write("short.mcpl", good.substr(0, good.size() - 1));
  folder.write("future.mcpl", "MCPL009" + good.substr(7));
  add_gzipped("a.mcpl.gz", good);
  std::string damaged = folder.read("a.mcpl.gz");
  damaged[damaged.size() - 6] ^= 1;
  folder.write("damaged.mcpl.gz", damaged);
  for (const auto& [name, cause] : std::map<std::string, std::string>{{"a", "both a.mcpl and a.mcpl.gz"},
                                                                      {"b.mcpl", "Did you mean 'a.mcpl'"},
                                                                      {"empty", "has no particles"},
                                                                      {"cut", "initial_ray_count"},
                                                                      {"text", "no MCPL file"},
                                                                      {"head", "within its header"},
                                                                      {"short", "last of its 100 particles"},
                                                                      {"future", "unsupported"},
                                                                      {"damaged", "data are damaged"}}) {
    const std::string toml = replay("filename = '" + name + "'");
    EXPECT_THAT(input_error_of([&] { run(toml, whole_file()); }), HasSubstr(cause));
  }
  EXPECT_THAT(refusal(replay("filename = 'a.mcpl'\nsplit = 2"), whole_file()), HasSubstr("Move the split"));
}

TEST_F(McplInput, OnlyTheHeadOfTheChainRunsOnTheCpu) {
  write_particles("a.mcpl", 10);
  std::ostringstream out;
  Simulation simulation(parse_toml_instrument(replay("filename = 'a'"), "test.toml"), whole_file());
  print_description(out, simulation);
  EXPECT_THAT(out.str(), HasSubstr("start to in, on the CPU\n    cut: the CPU components end\n  seen\n"));
}

}  // namespace
}  // namespace psim::test
