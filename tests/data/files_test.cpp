#include "lib/data/files.hpp"

#include <gmock/gmock.h>

#include <cstdlib>

#include "lib/base/sha256.hpp"
#include "lib/cli/invocation.hpp"
#include "lib/data/table.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

namespace {

// Sets an environment variable while it lives.
class WithVariable {
 public:
  WithVariable(const char* name, const char* value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value, 1);
  }
  ~WithVariable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

}  // namespace

class DataSearch : public WithDataFolder {};

TEST_F(DataSearch, GoesThroughTheFoldersInOrder) {
  const WithVariable path("PSIM_DATA_PATH", "/e::/f"), mcstas("MCSTAS", "/m");
  const std::string file =
      folder.write("i.toml", "[run]\ndata-path = ['c,2', '/d']\n" + component("a", "Arm"));
  const Invocation asked = read_invocation(parse_command_line(
      {.name = "run", .options = instrument_options()}, {file, "--data-path", "a,1", "--data-path=b"}));
  EXPECT_THAT(data_folders(asked.instrument, asked.request.run.data_path),
              ElementsAre(folder.path(), "a,1", "b", folder.path("c,2"), "/d", "/e", "/f", "/m/data", "."));
}

TEST_F(DataSearch, TakesTheFirstAndReadsItOnce) {
  const TemporaryFolder later;
  later.write("a.dat", "2\n");
  later.write("b.dat", "3\n");
  const std::string first = folder.write("a.dat", "1\n");
  DataFiles files({folder.path(), later.path()});
  const Table& table = files.open("a.dat").as<Table>();
  EXPECT_THAT(table.values, ElementsAre(1));
  folder.write("a.dat", "changed");
  EXPECT_EQ(&files.open("./a.dat").as<Table>(), &table);
  EXPECT_EQ(&files.open(first).as<Table>(), &table);
  EXPECT_EQ(files.open("b.dat").text(), "3\n");
  EXPECT_THAT(files.notes(), ElementsAre(DataFileNote{first, sha256("1\n")},
                                         DataFileNote{later.path("b.dat"), sha256("3\n")}));
}

TEST_F(DataSearch, NoticesThatAFileWhichRaysReadIsOverwritten) {
  folder.write("beam", "first");
  DataFiles files({folder.path()});
  files.locate("beam", {});
  folder.write("beam", "first");
  EXPECT_NO_THROW(files.require_unchanged());
  folder.write("beam", "second");
  EXPECT_THROW(files.require_unchanged(), RunError);
}

TEST_F(DataSearch, SaysWhereItLookedAndOffersTheNearestName) {
  folder.write("mirror.rfl", "0 1\n1 O\n");
  const auto with = [&](const std::string& name) {
    return refusal(component("g", "Guide", "w1 = 1\nh1 = 1\nl = 1\nreflect = '" + name + "'"),
                   finding_files());
  };
  EXPECT_THAT(with("miror.rfl"), AllOf(HasSubstr("test.toml:7: component 'g': reflect = \"miror.rfl\""),
                                       HasSubstr(folder.path()), HasSubstr("Did you mean 'mirror.rfl'?")));
  EXPECT_THAT(with(folder.path("Mirror.rfl")), HasSubstr("Did you mean '" + folder.path("mirror.rfl")));
  EXPECT_THAT(with("mirror.rfl"), AllOf(HasSubstr("component 'g'"), HasSubstr("mirror.rfl:2: 'O'")));
}

TEST_F(DataSearch, IsRecordedOnceInTheResult) {
  const std::string path = folder.write("mirror.rfl", "0 1\n");
  const Outcome outcome =
      run(beam(2) +
              component("g", "Guide",
                        "repeat = 3\nat = [0, 0, 1]\nw1 = 1\nh1 = 1\nl = 1\nreflect = 'mirror.rfl'") +
              component("m", "Monitor_nD", "at = [0, 0, 1]\nxwidth = 1\nyheight = 1\noptions = 'auto x'"),
          finding_files(options(10)));
  EXPECT_THAT(outcome.data_files,
              ElementsAre(::testing::FieldsAre(path, sha256("0 1\n"), ::testing::SizeIs(3))));
}

}  // namespace psim::test
