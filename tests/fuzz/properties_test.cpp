// These tests run the fuzz targets on seeded mutations of valid input. Each target gives a result or an
// InputError, and keeps the properties that it checks.
#include <fmt/core.h>

#include <filesystem>
#include <random>
#include <set>

#include "fuzz/comp.hpp"
#include "fuzz/instr.hpp"
#include "fuzz/merit.hpp"
#include "fuzz/mesh.hpp"
#include "fuzz/nd_options.hpp"
#include "fuzz/script.hpp"
#include "fuzz/table.hpp"
#include "lib/chain/build.hpp"
#include "lib/components/catalogue.hpp"
#include "lib/components/volumes/family.hpp"
#include "lib/formats/mcstas/export.hpp"
#include "lib/formats/toml/reader.hpp"
#include "lib/formats/toml/writer.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

std::vector<std::string> texts_in(const std::string& folder) {
  std::vector<std::string> texts;
  for (const auto& path : std::set<std::filesystem::path>(std::filesystem::directory_iterator(folder), {}))
    texts.push_back(file_text(path));
  return texts;
}

// Makes one to three slips: a piece is lost, stands in another place too, or gives way to something awkward.
std::string mutated(std::string text, std::mt19937& random) {
  static const std::vector<std::string> kAwkward = {
      "0", "-1", "1e308", "1e-320", "2147483648", "nan",    "\n",     "\r",  " ", ",",
      ";", "#",  "\"",    "'",      "\\",         "(",      ")",      "{",   "}", "[",
      "]", "/*", "%",     "*",      "\xC5",       "\u00A0", "\uFEFF", {'\0'}};
  for (auto slips = 1 + random() % 3; slips > 0 && !text.empty(); --slips) {
    const std::size_t at = random() % text.size(), length = 1 + random() % 12;
    switch (random() % 3) {
      case 0: text.erase(at, length); break;
      case 1: text.insert(at, text.substr(random() % text.size(), length)); break;
      default: text.replace(at, length % 3, kAwkward[random() % kAwkward.size()]);
    }
  }
  return text;
}

void try_mutations(const std::vector<std::string>& seeds, int count, bool (*target)(const std::string&)) {
  std::mt19937 random(1);
  int accepted = 0;
  for (int i = 0; i < count; ++i) {
    const std::string text = mutated(seeds[i % seeds.size()], random);
    ASSERT_NO_THROW(accepted += target(text) ? 1 : 0) << text;
  }
  // Otherwise the mutations would test only one of the two endings.
  EXPECT_GT(accepted, count / 50);
  EXPECT_LT(accepted, count - count / 50);
}

void try_seeds_and_mutations(const std::string& name, int count, bool (*target)(const std::string&)) {
  std::vector<std::string> seeds = texts_in("fuzz/seeds/" + name);
  std::erase(seeds, file_text("fuzz/seeds/instr/helper.h"));
  for (const std::string& seed : seeds) EXPECT_TRUE(target(seed)) << seed;
  try_mutations(seeds, count, target);
}

// What has been written once is read, and written again, without a change.
void require_stable_toml(const Instrument& instrument) {
  const std::string written = write_toml_instrument(instrument);
  std::string again;
  fuzz::is_accepted([&] { again = write_toml_instrument(parse_toml_instrument(written, "a.toml")); });
  fuzz::require(again == written, "TOML reads back");
}

void require_export_to_build(const Instrument& instrument) {
  std::string text;
  const bool builds = fuzz::is_accepted([&] {
    text = export_mcstas(instrument);
    build_chain(parse_mcstas_instrument(text, "a.instr"), options());
  });
  // Such a uservar becomes a global, which psim lets no ray write.
  fuzz::require(builds || text.find("McStas's rays cannot carry") != std::string::npos, "the export builds");
}

bool try_to_build(const std::string& toml) {
  return fuzz::is_accepted([&] { build_chain(parse_toml_instrument(toml, "a.toml"), options()); });
}

}  // namespace

TEST(Mutations, OfInstrFiles) {
  try_seeds_and_mutations("instr", 1000, [](const std::string& text) {
    return fuzz::try_instr(text) &&
           fuzz::is_accepted([&] { require_stable_toml(parse_mcstas_instrument(text, fuzz::kInstrPath)); });
  });
}

TEST(Mutations, OfCompFiles) { try_seeds_and_mutations("comp", 3000, fuzz::try_comp); }

TEST(Mutations, OfScripts) { try_seeds_and_mutations("script", 1500, fuzz::try_script); }

TEST(Mutations, OfTables) { try_seeds_and_mutations("table", 4000, fuzz::try_table); }

TEST(Mutations, OfMerits) { try_seeds_and_mutations("merit", 4000, fuzz::try_merit); }

TEST(Mutations, OfMeshes) { try_seeds_and_mutations("mesh", 4000, fuzz::try_mesh); }

TEST(Mutations, OfMonitorOptions) {
  try_seeds_and_mutations("nd_options", 1500, [](const std::string& text) {
    try_to_build(component("m", "Monitor_nD", "radius = 1\noptions = '''" + text + "'''"));
    return fuzz::try_nd_options(text);
  });
}

TEST(Mutations, OfTomlFiles) {
  try_mutations(texts_in("validation/instruments"), 1000, [](const std::string& text) {
    return fuzz::is_accepted([&] {
      const Instrument instrument = parse_toml_instrument(text, "a.toml");
      require_stable_toml(instrument);
      build_chain(instrument, options());
      require_export_to_build(instrument);
    });
  });
}

// A builder must check a number before it allocates or loops by it.
TEST(Mutations, OfEachParameterOfEachType) {
  int accepted = 0;
  for (const ComponentType* type : Catalogue::built_in().types()) {
    const std::string name(type->name);
    const Instrument example = parse_toml_instrument(
        beam(2) + component("a", name, std::string(type->example)) +
            component("b", volumes::is_union_type(name) ? "Union_master" : "Arm", "at = [0, 0, 1]"),
        "a.toml");
    for (const ParameterType& parameter : type->parameters) {
      if (takes_text(parameter.domain) || parameter.domain == Domain::kFlag || parameter.left_out) continue;
      for (const double value : {0.0, -2e9, 2e9, 1e300, 1e-300}) {
        Instrument instrument = example;
        std::vector<NamedSetting>& given = instrument.components[1].parameters;
        std::erase_if(given, [&](const NamedSetting& setting) { return setting.name == parameter.name; });
        given.push_back({std::string(parameter.name), {.number = value}});
        ASSERT_NO_THROW(accepted += fuzz::is_accepted([&] { build_chain(instrument, options()); }) ? 1 : 0)
            << fmt::format("{}: {} = {}", name, parameter.name, value);
      }
    }
  }
  EXPECT_GT(accepted, 1000);
}

}  // namespace psim::test
