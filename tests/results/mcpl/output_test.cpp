#include "lib/results/mcpl/output.hpp"

#include <gmock/gmock.h>
#include <mcpl.h>

#include "kernels/core/neutron.hpp"
#include "lib/formats/toml/reader.hpp"
#include "lib/results/event_spool.hpp"
#include "lib/results/mcpl/input.hpp"
#include "tests/support/data_folder.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

class McplOutput : public WithDataFolder {
 protected:
  // Writes the file of an MCPL_output called "out", at z = 1 m.
  MonitorResult store(const std::string& script, const std::string& keys, const RunOptions& run_options,
                      bool replace = false) const {
    const std::string toml = "[instrument]\nuservars = ['tag']\n" + beam(2, script) +
                             component("out", "MCPL_output", "at = [0, 0, 1]\n" + keys);
    EventSpool events(folder.path("run.nxs"));
    MonitorResult monitor =
        simulate(parse_toml_instrument(toml, "test.toml"), run_options, &events).monitors.at(0);
    mcpl::write_file(mcpl::path_beside(folder.path("run.nxs"), monitor.layout.particle_file.value()), replace,
                     monitor, events);
    return monitor;
  }
};

TEST_F(McplOutput, TheLibraryReadsWhatWasStored) {
  for (const Precision precision : kBothPrecisions) {
    store("x = 0.25; vx = 300; vz = -400; t = 0.5; sy = -1; tag = 4000000001U; if (_uid > 0) ABSORB;",
          "filename = 'a.mcpl'\ndoubleprec = 1\npolarisationuse = 1\nuserflag = 'tag'\nuserflagcomment = 'a "
          "tag'",
          finding_files(options(8), precision), true);
    const mcpl_file_t file = mcpl_open_file(folder.path("a.mcpl").c_str());
    ASSERT_EQ(mcpl_hdr_nparticles(file), 1);
    std::vector<std::string> comments;
    for (unsigned i = 0; i < mcpl_hdr_ncomments(file); ++i) comments.emplace_back(mcpl_hdr_comment(file, i));
    EXPECT_THAT(comments, ::testing::IsSupersetOf({"stat:sum:initial_ray_count:                       1",
                                                   "stat:sum:psim_ncount:                       8",
                                                   "userflags: a tag"}));
    const mcpl_particle_t particle = *mcpl_read(file);
    mcpl_close_file(file);
    // The unary plus makes a copy, since the struct is packed.
    EXPECT_EQ(+particle.pdgcode, 2112);
    EXPECT_EQ(+particle.userflags, 4000000001U);
    EXPECT_DOUBLE_EQ(+particle.position[0], 25);
    EXPECT_DOUBLE_EQ(+particle.position[2], -100);
    EXPECT_DOUBLE_EQ(+particle.direction[2], -0.8);
    EXPECT_DOUBLE_EQ(+particle.ekin, 500 * 500 * kernel::kEnergyPerSpeed2 * 1e-9);
    EXPECT_DOUBLE_EQ(+particle.time, 500);
    EXPECT_DOUBLE_EQ(+particle.polarisation[1], -1);
    EXPECT_DOUBLE_EQ(+particle.weight, 1.0 / 8);
  }
  EXPECT_EQ(folder.names(), std::vector<std::string>{"a.mcpl"});
}

TEST_F(McplOutput, AFileOfSeveralPartsDoesNotDependOnTheDivisionOfWork) {
  RunOptions divided = options(150000);
  divided.threads = 3;
  store("p *= rand01();", "filename = 'a'", divided);
  divided.threads = 1;
  divided.innerloop = 5000;
  store("p *= rand01();", "filename = 'b'", divided);
  EXPECT_TRUE(folder.read("a.mcpl.gz") == folder.read("b.mcpl.gz"));
  EXPECT_EQ(mcpl::open_input(folder.path("a.mcpl.gz"))->rays(), 150000);
}

TEST_F(McplOutput, AReplayHasTheSameIntensityInEitherWeightMode) {
  for (const std::string mode : {"1", "2"}) {
    const MonitorResult stored =
        store("p *= rand01(); if (_uid % 3 == 0) ABSORB;", "weight_mode = " + mode, options(30000), true);
    const Outcome replayed =
        run(component("in", "MCPL_input", "filename = 'out'") + component("m", "Monitor"),
            finding_files(options(20000)));
    EXPECT_EQ(folder.read("out.mcpl.gz").substr(0, 2), "\x1f\x8b");
    EXPECT_EQ(replayed.rays("m"), 20000);
    // The file has 32-bit weights.
    EXPECT_NEAR(replayed.intensity("m").value, stored.estimate(stored.total).value, 1e-7);
  }
}

TEST_F(McplOutput, FilesOfUnequalRunsMergeToTheIntensityOfTheSource) {
  for (const std::string mode : {"1", "2"}) {
    const std::string keys =
        "userflag = 'tag'\nuserflagcomment = 'c'\nweight_mode = " + mode + "\nfilename = ";
    store("tag = 7;", keys + "'a'", options(1000), true);
    store("tag = 7;", keys + "'b'", options(9000), true);
    store("ABSORB;", keys + "'c'", options(10000), true);
    EventSpool events(folder.path("run.nxs"));
    MonitorResult merged = mcpl::read_file(folder.path("a.mcpl.gz"), 3, events);
    for (const char* name : {"b.mcpl.gz", "c.mcpl.gz"})
      merged.ncount += mcpl::read_file(folder.path(name), 3, events).ncount;
    mcpl::write_file(folder.path("all.mcpl"), true, merged, events);

    const auto all = mcpl::open_input(folder.path("all.mcpl"));
    ASSERT_EQ(all->header().particles, 10000);
    EXPECT_EQ(all->header().weight_divisor, mode == "1" ? 20000 : 1);
    const mcpl::Chunk particles = all->chunk(0);
    double intensity = 0;
    for (const mcpl::Particle& particle : *particles) intensity += particle.state.weight;
    EXPECT_NEAR(intensity / all->header().weight_divisor.value_or(1), 0.5, 1e-7);
    EXPECT_EQ(particles->back().flags, 7);
    EXPECT_NEAR(kernel::wavelength(particles->back().state.velocity), 2, 1e-6);
  }
}

TEST_F(McplOutput, LeavesAnExistingFileAlone) {
  const MonitorLayout layout = store("", "", options(10)).layout;
  const std::string before = folder.read("out.mcpl.gz");
  EXPECT_THROW(store("", "", options(20)), RunError);
  EXPECT_EQ(folder.read("out.mcpl.gz"), before);
  EXPECT_EQ(folder.names().size(), 1);

  const auto complaint_of = [&](const std::vector<MonitorLayout>& layouts, const std::string& nexus_name) {
    return input_error_of([&] { mcpl::require_writable_files(layouts, folder.path(nexus_name), {}); });
  };
  EXPECT_EQ(complaint_of({layout}, "run.nxs"), "");
  EXPECT_THAT(complaint_of({layout, layout}, "run.nxs"), ::testing::HasSubstr("another output"));
  EXPECT_THAT(complaint_of({layout}, "none/run.nxs"), ::testing::HasSubstr("cannot be written"));
}

}  // namespace
}  // namespace psim::test
