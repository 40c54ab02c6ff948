// These tests read every kind of input file, as editors and spreadsheets save it.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "lib/cli/read_sweep.hpp"
#include "lib/cli/validate/suite.hpp"
#include "lib/formats/read.hpp"
#include "lib/runner/simulation.hpp"
#include "tests/support/input_error.hpp"
#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {

class SavedFiles : public WithProgram {
 protected:
  using Reading = std::function<std::string(const std::string& path)>;

  // Saves the file in a folder with an awkward name.
  std::string save(const std::string& name, const std::string& text) const {
    const std::string home = "Mes données (中性子)/";
    std::filesystem::create_directory(folder.path(home));
    return folder.write(home + name, text);
  }

  // Returns all the sums of a short run.
  static std::string sums_of(const std::string& instrument) {
    RunOptions one_thread = options(300);
    one_thread.backend = Backend::kCpu;  // There the order of additions is fixed.
    one_thread.threads = 1;
    std::string sums;
    for (const MonitorResult& monitor : simulate(read_instrument(instrument), one_thread).monitors) {
      EXPECT_GT(monitor.total.w, 0);
      for (const Sums& bin : monitor.bins) sums += fmt::format("{} ", bin.w);
    }
    return sums;
  }

  // `remark` begins a comment.
  void expect_one_reading(const std::string& name, const std::string& clean, const std::string& remark,
                          const Reading& read) const {
    const auto replaced = [&](const char* from, const std::string& to) {
      return boost::replace_all_copy(clean, from, to);
    };
    const std::string expected = read(save(name, clean));
    const std::vector<std::string> variants = {replaced("\n", "\r\n"),
                                               replaced("\n", "\r"),
                                               "\uFEFF" + clean,
                                               replaced("\n", " \t\n"),
                                               replaced("\n", "\n\n\t"),
                                               clean.substr(0, clean.size() - 1),
                                               remark + " 4.7 Å, “cold” – 中性子\n" + clean,
                                               remark + " 4.7 \xC5, 5 \xB5s\n" + clean};
    for (const std::string& text : variants) EXPECT_EQ(read(save(name, text)), expected) << text;
    std::string wide;
    for (const char c : clean) wide += {c, '\0'};
    for (const std::string& text : {wide, "\xFF\xFE" + wide}) expect_cause(name, text, read, "UTF-16");
  }

  void expect_cause(const std::string& name, const std::string& text, const Reading& read,
                    const std::string& cause) const {
    EXPECT_THAT(input_error_of([&] { read(save(name, text)); }), ::testing::HasSubstr(cause)) << text;
  }

  void expect_lookalikes_to_be_named(const std::string& name, const std::string& clean,
                                     const Reading& read) const {
    const auto expect_named = [&](const char* from, const char* to, const char* cause) {
      expect_cause(name, boost::replace_all_copy(clean, from, to), read, cause);
    };
    expect_named(" = ", "\u00A0= ", "non-breaking space");
    expect_named("\"x limits=[-1 1]\"", "“x limits=[-1 1]”", "curly quote");
    expect_named("x limits", "x\u00A0limits", "non-breaking space");
    expect_named("[-1 1]", "[\u22121 1]", "Unicode minus");
    expect_named("-0.5", "\u22120.5", "Unicode minus");
    expect_named("x -= ", "x \u2013= ", "typographic dash");
  }
};

TEST_F(SavedFiles, Toml) {
  const std::string clean =
      "[instrument]\nname = 'a'\n" +
      component("beam", "Arm", "extend = '''\nvz = 1; // one\nx -= rand01();'''") +
      component("image", "Monitor_nD",
                "at = [-0.5, 0, 1]\nxwidth = 2\nyheight = 2\noptions = \"x limits=[-1 1]\"");
  expect_one_reading("my file.toml", clean, "#", sums_of);
  expect_lookalikes_to_be_named("a.toml", clean, sums_of);
  expect_cause("a.instr.txt", "/* A */\nDEFINE INSTRUMENT a()\n", sums_of, "end its name with .instr");
}

TEST_F(SavedFiles, InstrAndWhatItIncludes) {
  const std::string head = "DEFINE INSTRUMENT a()\nDECLARE\n%{\n%include \"my lib.h\"\n%}\nTRACE\n";
  const std::string part =
      "COMPONENT beam = Arm() AT (0, 0, 0) ABSOLUTE // one\nEXTEND\n%{\nvz = 1;\nx -= WIDTH * rand01();\n%}\n"
      "COMPONENT image = Monitor_nD(xwidth = 2, yheight = 2,\noptions = \"x limits=[-1 1]\") AT (-0.5, 0, 1) "
      "ABSOLUTE\n";
  const std::string library = "#define WIDTH 0.7\ndouble unused;\n";
  save("my lib.h", library);
  expect_one_reading("MY FILE.INSTR", head + part + "END\n", "//", sums_of);
  const std::string whole = save("a.instr", head + "%include \"my part\"\nEND\n");
  const Reading read_whole = [&](const std::string& /*part*/) { return sums_of(whole); };
  save("my part", part);
  expect_one_reading("my lib.h", library, "//", read_whole);
  save("my lib.h", library);
  expect_one_reading("my part", part, "//", read_whole);
  expect_cause("my part", boost::replace_all_copy(part, " AT", "\xA0 AT"), read_whole, "non-breaking space");

  // In McStas's dialect, an unknown option is only a warning.
  const auto read_strictly = [&](const std::string& path) -> std::string {
    Instrument instrument = read_instrument(path);
    instrument.mcstas_rules = false;
    return std::to_string(Simulation(instrument, options()).ncount());
  };
  expect_lookalikes_to_be_named("b.instr", head + part + "END\n", read_strictly);
}

TEST_F(SavedFiles, DataOfEveryKind) {
  const std::string ray = beam(2, "x = 0.001; y = 0.0005; z = -1;"), can = "radius = 0.01\nyheight = 0.1\n";
  struct Kind {
    std::string name, components;
  };
  const std::vector<Kind> kinds = {
      {"powder.laz", ray + component("a", "PowderN", can + "reflections = 'my powder.laz'")},
      {"salt.cif", ray + component("a", "PowderN", can + "reflections = 'my salt.cif'")},
      {"liquid.sqw",
       ray + component("a", "Isotropic_Sqw", can + "rho = 0.02\nT = -1\nSqw_coh = 'my liquid.sqw'")},
      {"pyramid.off", ray + component("a", "Incoherent", "xwidth = 0.02\ngeometry = 'my pyramid.off'")},
      {"triangle.ply", ray + component("a", "Monitor_nD", "geometry = 'my triangle.ply'")},
      {"text.stl", ray + component("a", "Incoherent", "xwidth = 0.02\ngeometry = 'my text.stl'")},
      {"moderator.mcstas", component("a", "ViewModISIS", "Face = 'my moderator.mcstas'\nE0 = 2\nE1 = 50")}};
  for (const Kind& kind : kinds) {
    SCOPED_TRACE(kind.name);
    const std::string instrument =
        save("a.toml", kind.components + component("all", "PSD_monitor_4PI", "nx = 5\nny = 5\nradius = 3"));
    const bool is_mesh = kind.components.find("geometry") != std::string::npos;
    const std::string clean = file_text((is_mesh ? "fuzz/seeds/mesh/" : "fuzz/seeds/table/") + kind.name);
    save("my " + kind.name, clean);
    if (input_error_of([&] { sums_of(instrument); }).find("without NCrystal") != std::string::npos) continue;
    expect_one_reading("my " + kind.name, clean, "#",
                       [&](const std::string& /*data*/) { return sums_of(instrument); });
  }
}

TEST_F(SavedFiles, SettingsInATablesHeader) {
  const std::string instrument =
      save("a.toml", beam(2, "z = -1;") +
                         component("a", "PowderN", "radius = 0.01\nyheight = 0.1\nreflections = 'a.laz'") +
                         component("all", "PSD_monitor_4PI"));
  const std::string clean = file_text("fuzz/seeds/table/powder.laz");
  save("a.laz", clean);
  const std::string expected = sums_of(instrument);
  save("a.laz", boost::replace_all_copy(clean, "sigma_abs: ", "sigma_abs:\u00A0"));
  EXPECT_EQ(sums_of(instrument), expected);
}

TEST_F(SavedFiles, SweepTables) {
  const Instrument instrument = read_instrument(save("a.toml", "[parameters]\na = 1\nb = ''\n" + beam(2)));
  const Reading points = [&](const std::string& path) {
    const Sweep sweep = read_points_table(instrument, path);
    return sweep.label(0) + sweep.label(sweep.size() - 1);
  };
  expect_one_reading("my points.csv", "a,b\n-1.5,x y\n2,\"z,\"\n", "#", points);
  EXPECT_EQ(points(save("points.csv", "a;b;\n\u22121,5;Å;\n;;\n")),
            "point 0 (a=-1.5, b=Å)point 0 (a=-1.5, b=Å)");
  expect_cause("points.csv", "a\n1\u00A0500\n", points, "mark thousands");
  expect_cause("points.csv", "a\n\u00A01\n", points, "non-breaking space");
  expect_cause("points.csv", "“a”\n1\n", points, "curly quote");
}

TEST_F(SavedFiles, SuitesAndTheirTablesOfTotals) {
  save("my file.toml", beam(2));
  const std::string suite = "[[table]]\ntotals = 'my totals.jsonl'\ninstruments = '.'\n";
  const std::string line =
      R"({"instrument": "my file.toml", "arguments": [], "ncount_per_seed": 9, "monitors": {"a": [1, 2]}})";
  const Reading cases = [](const std::string& path) { return read_suite(path).cases.at(1).name; };
  const std::string other = boost::replace_all_copy(line, "my file", "other");
  const std::vector<std::string> variants = {
      line + '\n' + other, "\uFEFF" + line + "\r\n\r\n" + other + "\r\n", line + '\r' + other};
  for (const std::string& totals : variants) {
    save("my totals.jsonl", totals);
    EXPECT_EQ(cases(save("suite.toml", suite)), "other");
  }
  expect_one_reading("my suite.toml", suite, "#", cases);
}

TEST_F(SavedFiles, InLatin1AreResumed) {
  write_instrument("a.toml", "# 5 \xB5s\n");
  must("run a.toml 'label=\xC5' -n 100");
  must("run a.toml 'label=\xC5' -n 200 --resume");
}

}  // namespace psim::test
