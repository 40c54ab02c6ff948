// These tests check the limits of docs/limits.md, with 2 GB of memory.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {

class Limits : public WithProgram {
 protected:
  // The processor time is many times what any case takes, and ends one that is quadratic.
  static std::string capped() {
    if (kSanitized) return "";  // A sanitizer reserves terabytes.
    return R"(sh -c 'ulimit -v 2097152; ulimit -t 60; exec "$@"' sh)";
  }

  void expect_refusal(const std::string& arguments, const std::string& cause) const {
    EXPECT_THAT(refusal_of(arguments + (arguments.starts_with("check") ? kSmall : ""), capped()),
                ::testing::HasSubstr(cause))
        << arguments;
  }

  void expect_refusal(const std::string& name, const std::string& text, const std::string& cause) const {
    folder.write(name, text);
    expect_refusal("check " + name, cause);
  }

  void expect_check(const std::string& name, const std::string& text) const {
    folder.write(name, text);
    must("check " + name + kSmall, capped());
  }

  // In the pattern, {0} counts from 1 and {1} from 0.
  static std::string times(int count, const std::string& pattern) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i + 1, i);
    return text;
  }

  static std::string with_setup(const std::string& script) {
    return "[instrument]\nsetup = '''\n" + script + "'''\n" + beam(2);
  }

  static std::string instr(const std::string& trace, const std::string& parameters = "") {
    return "DEFINE INSTRUMENT a(" + parameters +
           ") TRACE COMPONENT c0 = Slit(radius = 1) AT (0, 0, 0) ABSOLUTE\n" + trace + "\nEND\n";
  }

  static std::string with_table(const std::string& name) {
    return component("guide", "Guide", "w1 = 1\nh1 = 1\nl = 1\nreflect = '" + name + "'");
  }

  void write_sparse(const std::string& name, std::uintmax_t bytes) const {
    std::filesystem::resize_file(folder.write(name, ""), bytes);
  }

  static constexpr const char* kSmall = " --backend cpu --threads 1";
};

TEST_F(Limits, OnFileSizes) {
  write_instrument();
  write_sparse("huge", std::uintmax_t{3} << 30);
  write_sparse("large", (16 << 20) + 1);
  expect_refusal("check large", "limit of 16 MB");
  expect_refusal("validate huge", "limit of 16 MB");
  expect_refusal("b.instr", instr("%include \"huge\""), "limit of 16 MB");
  expect_refusal("b.toml", with_table("huge"), "limit of 256 MB");
  expect_refusal("sweep a.toml --points huge", "limit of 256 MB");
  folder.write("part", "/*" + std::string(1 << 20, ' ') + "*/");
  expect_refusal("b.instr", instr(times(17, "%include \"part\"\n")), "may have 16 MB");
  const Ending endless = Process(folder.path(), "yes | " + command("check /dev/stdin", capped())).wait();
  EXPECT_THAT(endless.err, ::testing::HasSubstr("limit of 16 MB"));
}

TEST_F(Limits, OnWhatIsNoFile) {
  write_instrument();
  ASSERT_EQ(mkfifo(folder.path("pipe").c_str(), 0600), 0);
  std::filesystem::create_directory(folder.path("folder"));
  for (const auto& [name, kind] : {std::pair<std::string, const char*>{"/dev/zero", "a device"},
                                   {"pipe", "a pipe"},
                                   {"./folder", "a folder"}}) {
    for (const char* arguments : {"check ", "show ", "merge -o b.nxs ", "run a.toml --resume -o "})
      expect_refusal(arguments + name, kind);
    expect_refusal("b.instr", instr("%include \"" + name + '"'), kind);
    expect_refusal("b.toml", with_table(name), kind);
  }
  expect_refusal("sweep a.toml --points /dev/zero", "a device");
  EXPECT_EQ(Process(folder.path(), "cat a.toml >pipe & " + command("check pipe")).wait().status, 0);
}

TEST_F(Limits, OnComponents) {
  const std::string cause = "may have 100000 components";
  expect_refusal("a.toml", component("a", "Arm", "repeat = 1e9"), "from 0 to 100000");
  expect_refusal("a.toml", times(1000, component("a{0}", "Monitor_nD", "repeat = 100000")), cause);
  folder.write("part", times(1000, "COMPONENT COPY = COPY(c0) AT (0,0,0) ABSOLUTE\n"));
  expect_refusal("a.instr", instr(times(100, "%include \"part\"\n")), cause);
  const std::string wide = "COMPONENT c1 = Arm(list = {" + times(100000, "1,") + "}) AT (0,0,0) ABSOLUTE\n";
  expect_refusal("a.instr", instr(wide + times(1000, "COMPONENT COPY = COPY(c1) AT (0,0,0) ABSOLUTE\n")),
                 "more than 512 MB");
}

TEST_F(Limits, OnNesting) {
  const int deep = 30000;
  for (const char* opening : {"(", "{{", "-", "if (1) ", "1 ? ", "sin(", "SQR(", "struct {{ "})
    expect_refusal("a.toml",
                   with_setup("#define SQR(a) a * a\n" + times(deep, opening) + "1" + times(deep, ")")),
                   opening == std::string("SQR(") ? "macros" : "nested too deeply");
  expect_refusal("a.toml", with_setup(times(deep, "#define M{0} M{1}\n") + "M30000"), "nested too deeply");
  expect_refusal("a.toml", with_setup(times(60, "#define M{0} M{1} M{1}\n") + "M60"), "too much text");
  expect_refusal("a.toml",
                 with_setup("#define M0\n" + times(15, "#define M{0} M{1} M{1}\n")) +
                     component("a", "Arm", "repeat = 99999\nat = [0, 0, '1 M15']"),
                 "up to here, macros expand to too much text");
  expect_refusal("a.toml", with_setup("typedef int T0;" + times(deep, "typedef T{1}* T{0};")),
                 "too many '*'");
  expect_refusal("a.toml", "a = " + times(deep, "["), "nested");
  expect_refusal("a.toml", "a = " + times(deep, "{{ a = "), "nested");
  expect_refusal("a.toml", times(deep, "a.") + "a = 1", "1000 parts");
  expect_refusal("a.toml", "[variables]\n" + times(2000, "v{1} = 'v{0}'\n") + beam(2), "1000 variables");
  expect_refusal("a.instr", times(deep, "DEFINE INSTRUMENT a() TRACE\n"), "nested 100 deep");
  for (int i = 0; i < 12; ++i)
    folder.write(fmt::format("f{}", i), times(2, fmt::format("%include \"f{}\"\n", i + 1)));
  folder.write("f12", "");
  expect_refusal("a.instr", instr("%include \"f0\""), "may include 1000 files");
  folder.write("itself.h", times(deep, "#include \"itself.h\"\n"));
  expect_refusal("a.instr",
                 "DEFINE INSTRUMENT a() DECLARE %{\n" + times(900, "#include \"itself.h\"\n") + "%}",
                 "may include 1000 files");
}

TEST_F(Limits, OnBinsAndPoints) {
  expect_refusal("a.toml", component("a", "PSD_monitor", "nx = 2e9\nny = 2e9"),
                 "a monitor may have 16000000");
  expect_refusal("a.toml", component("a", "Monitor_nD", "options = 'previous t bins=1e15'"),
                 "from 1 to 16000000");
  expect_refusal("a.toml", component("a", "PSD_monitor", "nx = 4000\nny = 4000\nrepeat = 13"),
                 "an instrument 200000000");
  write_instrument();
  expect_refusal("sweep a.toml factor=1:2:1e12", "from 1 to 1000000");
  expect_refusal("sweep a.toml factor=1:2:1001 listed=0:1:1000", "more than 1000000 points");
  folder.write("points", "factor\n" + times(1001, times(1000, "1\n")));
  expect_refusal("sweep a.toml --points points", "points:1000002: a sweep has at most 1000000 points");
}

TEST_F(Limits, OnAllPointsOfASweepTogether) {
  const std::string head = "[parameters]\nf = 1\n" + beam(2), sweep = "sweep a.toml f=1:2:200000 -n 10";
  folder.write("a.toml", head + component("a", "Monitor", "repeat = 501"));
  expect_refusal(sweep + kSmall, "may have 100000000 monitors in all");
  folder.write("a.toml", head + component("a", "PSD_monitor", "nx = 1000\nny = 501"));
  expect_refusal(sweep + kSmall, "may have 100000000000 bins in all");
  EXPECT_EQ(folder.names(), std::vector<std::string>{"a.toml"});
  must(sweep + " --point 7" + kSmall, capped());
}

TEST_F(Limits, OnScripts) {
  expect_refusal("a.toml", with_setup("double a[1000000000];"), "an array holds at most");
  expect_refusal("a.toml", with_setup("for (;;) { double* a = malloc(1000); }"), "no room");
  expect_refusal("a.toml", with_setup("int f(int n) { return f(n + 1); } f(0);"), "nested too deeply");
  expect_refusal(
      "a.toml", component("a", "Arm", "when = 'spin()'") + "[instrument]\nsetup = 'int spin() { for (;;); }'",
      "too many steps");
  const std::string writer =
      "[instrument]\ndialect = 'mcstas'\nsetup = '''char name[20]; for (int i = 0;; ++i) { sprintf(name, "
      "\"%d\", i); ";
  expect_refusal("a.toml", writer + "fopen(name, \"w\"); }'''\n" + beam(2), "may write 1000 files");
}

TEST_F(Limits, RunningOutOfMemoryIsSaidAndLeavesNoFile) {
  if (kSanitized) GTEST_SKIP() << "a sanitizer's memory cannot be capped";
  folder.write("a.toml", component("a", "PSD_monitor", "nx = 4000\nny = 4000\nrepeat = 12"));
  const Ending ending = psim(std::string("run a.toml -n 10") + kSmall, capped());
  EXPECT_EQ(ending.status, 1);
  EXPECT_THAT(ending.err, ::testing::StartsWith("psim: error: out of memory"));
  EXPECT_EQ(folder.names(), std::vector<std::string>{"a.toml"});
}

TEST_F(Limits, LargeInputWithinThemIsNotQuadratic) {
  const int many = 30000;
  expect_check("a.toml", times(10000, component("c{0}", "Guide",
                                                "w1 = 1\nh1 = 1\nl = 1\nat = [0, 0, 1]\nwhen = 'x < {0}'")));
  expect_check("a.instr",
               instr(times(many, "COMPONENT c{0} = COPY(c{1}) WHEN (p{0}) AT (0, 0, 1) RELATIVE c{1} "),
                     times(many, "p{0} = 1,")));
  expect_check("a.toml", "[variables]\nv0 = 'late'\n" + times(many, "v{0} = 'v{1} + 1'\n") +
                             with_setup("double late = 1;"));
  expect_check("a.toml", with_setup(times(many, "#define M{0} 1\n#undef M{0}\ndouble v{0} = {0};\n")));
  folder.write("table", times(200000, "{0} 0.5\n# and\n"));
  expect_check("a.toml", with_table("table"));
  expect_refusal("a.toml", with_setup(times(1000, times(1000, "/* "))), "no closing */");
  expect_refusal("a.instr", instr("%{\n" + times(1000, times(1000, "a %}}}} ")) + "a"), "no closing %}");
  expect_refusal(
      "a.toml", component(std::string(1 << 20, 'a'), "Arm", "relative = '" + std::string(1 << 20, 'b') + "'"),
      "there is no component");
}

}  // namespace psim::test
