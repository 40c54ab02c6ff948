#include "lib/components/monitors/nd_options.hpp"

#include "tests/components/monitors/fixture.hpp"

namespace psim::test {
namespace {

// Returns a text such as "auto abs time[0,1]/20" for each variable.
std::string variables_in(std::string_view text) {
  const nd::Options parsed = nd::parse_options(text);
  EXPECT_TRUE(parsed.errors.empty() && parsed.unknown_words.empty() && parsed.warnings.empty()) << text;
  const auto shown = [](std::optional<double> number) { return number ? fmt::format("{}", *number) : ""; };
  std::string summary;
  for (const nd::VariableRequest& variable : parsed.variables) {
    summary +=
        fmt::format("{}{}{}{}{}", summary.empty() ? "" : ", ", variable.automatic ? "auto " : "",
                    variable.logarithmic ? "log " : "", variable.absolute ? "abs " : "", variable.type->name);
    if (variable.low || variable.high)
      summary += fmt::format("[{},{}]", shown(variable.low), shown(variable.high));
    if (variable.bins) summary += "/" + shown(variable.bins);
  }
  return summary;
}

TEST(NdOptions, ModifiersFindTheirVariables) {
  const std::pair<const char*, const char*> cases[] = {
      {"Lambda\tLIMITS = (1e-1; 9)\r\nbins:30", "wavelength[0.1,9]/30"},
      {"x min=-1 bins=4, y max=2", "x[-1,]/4, y[,2]"},
      {"x y all limits=[0 1] all dim=5 t", "x[0,1]/5, y[0,1]/5, time"},
      {"auto x y", "auto x, y"},
      {"x auto abs log y", "x, auto log abs y"},
      {"x y auto bins=3", "auto x, auto y/3"},
      {"x all auto y", "auto x, auto y"},
      {"list=500 e file=t", "energy"},
      {"th ph pixel min=64 tof, list all neutrons", "longitude, latitude, pixel_id[64,], time"},
      {"source user", "user1, x, y, z, vx, vy, vz, time, sx, sy, sz"},
      {"signal=energy dx", "divergence_x"},
      {"x inactivate y", ""},
      {"x no file", ""},
      {"k per cm2 and per steradian with borders, verbose mantid binary double", "k"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(variables_in(text), expected) << text;
}

TEST(NdOptions, SwitchesAndValues) {
  EXPECT_TRUE(nd::parse_options("slit").absorb);
  EXPECT_FALSE(nd::parse_options("slit not absorb").absorb);
  EXPECT_TRUE(nd::parse_options("x pixel").list);
  EXPECT_EQ(nd::parse_options("3He_pressure=7.5").pressure, 7.5);
  EXPECT_EQ(nd::parse_options("pressure x").pressure, 3);
  EXPECT_FALSE(nd::parse_options("signal=intensity x").signal);
  EXPECT_TRUE(nd::parse_options("signal=vx x abs").signal->absolute);
}

TEST(NdOptions, StrayWordsAreListedAndTheRestIsRead) {
  const nd::Options parsed = nd::parse_options("colour x 12 banana");
  EXPECT_EQ(parsed.unknown_words, (std::vector<std::string>{"colour", "12"}));
  EXPECT_EQ(parsed.variables.size(), 1);
  EXPECT_EQ(parsed.shape, nd::Shape::kBanana);
}

TEST(NdOptions, WordsWithoutEffectAreWarnedOf) {
  for (const char* text : {"bins=5 x", "x log", "x abs", "not x", "incoming outgoing"}) {
    EXPECT_EQ(nd::parse_options(text).warnings.size(), 1) << text;
  }
}

TEST(NdOptions, RefusalsNameTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"lamda limits=[2 6]", "Did you mean 'lambda'?"},
      {"x limits=[lo hi]", "where 'lo' stands"},
      {"x limits=[1]", "'limits' lacks a number"},
      {"x limits=[1 -1]", "runs from 1 to -1"},
      {"x bins=0", "has 0 bins"},
      {"x bins=1e12", "bins"},
      {"x signal", "'signal' lacks a variable"},
      {"signal=t x list", "an event list has no signal"},
      {"x pixel min=-4", "pixel ids from -4"},
      {"ud3", "Use a uservar"},
      {"user2", "user2"},
      {"source source x y z x y z x y z x y z x y z x y z x y z x y z", "at most 32 variables"},
  };
  for (const auto& [words, cause] : cases) {
    const std::string message = refusal(beam(4) + nd_monitor("m", words));
    EXPECT_NE(message.find(cause), std::string::npos) << words << ": " << message;
  }
  EXPECT_NE(refusal(beam(4) + nd_monitor("m", "x", 1, "")).find("no size"), std::string::npos);
}

}  // namespace
}  // namespace psim::test
