// These tests combine the results of one release with those of another.
#include <gmock/gmock.h>

#include <functional>

#include "lib/results/nexus/output_file.hpp"
#include "lib/results/nexus/reader.hpp"
#include "lib/results/provenance.hpp"
#include "tests/results/nexus/stored_files.hpp"

namespace psim::test {

class Releases : public WithStoredFiles {
 protected:
  Releases() : WithStoredFiles(2) {}

  // Writes a result again, with a change to each of its points.
  void rewrite(const std::string& name, const std::function<void(RunResult&)>& change) const {
    const ResultFile file(folder.path(name));
    OutputFile output(file.path(), true, file.overview().sweep);
    for (std::size_t point = 0; point < file.overview().points.size(); ++point) {
      RunResult result = file.result(point);
      change(result);
      output.points().add(point, result);
      output.overview().points[point].status = kDone;
    }
    output.overview().search = file.overview().search;
    output.overview().first_ncount = output.overview().last_ncount = file.overview().first_ncount;
    file.copy_events(output.events());
    output.write();
  }

  std::int64_t revision_of(const std::string& name) const {
    return ResultFile(folder.path(name)).overview().heading.model_revision;
  }
};

TEST_F(Releases, OldRaysKeepTheirMarkAndTakeNoneOfACorrectedModel) {
  must("run beam.toml -n 100 -s 2 -o same.nxs");
  must("run beam.toml -n 100 -s 3 -o corrected.nxs");
  rewrite("corrected.nxs", [](RunResult& result) { result.corrections = {"the beam's flux"}; });
  must("merge run.nxs -o alone.nxs");
  must("merge run.nxs same.nxs -o mixed.nxs");
  must("run beam.toml -n 2000 --resume -o run.nxs");
  for (const std::string name : {"alone.nxs", "mixed.nxs", "run.nxs", "checkpoint.nxs"}) {
    EXPECT_EQ(revision_of(name), 0);
    EXPECT_THAT(refusal_of("merge corrected.nxs -o sum.nxs " + name),
                ::testing::HasSubstr("has corrected the beam's flux. CHANGELOG.md"));
  }
  must("merge corrected.nxs same.nxs -o sum.nxs");
  EXPECT_EQ(revision_of("sum.nxs"), kModelRevision);
}

TEST_F(Releases, RaysLostPastAnEntranceTakeNoNewOnes) {
  const auto lose = [](RunResult& result) { result.components.at(1).past_entrance = 5; };
  for (const char* name : {"run.nxs", "sweep.nxs", "search.nxs"}) rewrite(name, lose);
  must("run beam.toml -n 100 -s 2 -o new.nxs");
  for (const char* arguments :
       {"run beam.toml -n 2000 --resume -o run.nxs", "merge new.nxs run.nxs -o sum.nxs",
        "sweep beam.toml flux=1,3 label=a,b -n 2000 --resume -o sweep.nxs",
        "optimize beam.toml flux=1:3 --maximize spectrum -n 1000 --trials 12 --resume -o search.nxs"})
    EXPECT_THAT(refusal_of(arguments), ::testing::HasSubstr("rays that were past an entrance"));
  must("run beam.toml -n 1000 --resume -o run.nxs");  // This adds no ray.
  rewrite("new.nxs", [](RunResult& result) { result.model_revision = 0; });
  must("merge new.nxs run.nxs -o sum.nxs");
}

TEST(Provenance, ALaterReleaseRefusesOnlyWhatItHasCorrectedItself) {
  RunResult older, newer;
  older.corrections = newer.corrections = {"a"};
  newer.model_revision = kModelRevision + 1;
  EXPECT_EQ(difference_in_release(older, newer), "");
  newer.corrections.insert("b");
  EXPECT_THAT(difference_in_release(newer, older), ::testing::HasSubstr("has corrected b."));
}

TEST(Provenance, DataWithoutUsesAreKnownByTheirNames) {
  RunResult released, fresh;
  released.model_revision = 0;
  released.data_files = {{"one/a.dat", "A"}, {"one/beam.mcpl.gz", "B"}};
  const auto difference = [&](const char* a, const char* b, Points points) {
    fresh.data_files = {{"two/a.dat", a, {{"g.reflect", "a.dat"}}},
                        {"two/beam.mcpl", b, {{"s.filename", "beam"}}}};
    return difference_in_data(released, fresh, points) + difference_in_data(fresh, released, points);
  };
  for (const Points points : {Points::kOnlyOne, Points::kKnown, Points::kAny}) {
    EXPECT_EQ(difference("A", "B", points), "");
    EXPECT_NE(difference("A", "C", points), "");
    EXPECT_NE(difference("A", "A", points), "");
    EXPECT_NE(difference("B", "A", points), "");
  }
  RunResult shard = released;
  shard.data_files = {{"two/a.dat", "C"}};
  // A parameter may have chosen the folder.
  EXPECT_EQ(difference_in_data(released, shard, Points::kAny), "");
  released.sources = {{"a.toml", "", "reflect = 'a.dat'"}};
  EXPECT_NE(difference_in_data(released, shard, Points::kAny), "");
}

}  // namespace psim::test
