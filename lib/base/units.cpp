#include "lib/base/units.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cctype>
#include <utility>

namespace psim {
namespace {

// These symbols have their standard spelling already, and their case matters.
constexpr std::string_view kUnitSymbols =
    " m cm mm um nm pm fm km s ms us ns ps min h Hz kHz MHz GHz THz rpm rad mrad urad sr eV meV ueV neV "
    "keV MeV GeV J K mK T mT uT A mA uA V kV W kW MW g mg kg mol bar mbar Pa kPa MPa GPa % ppm ";

// The spellings of these units may have any case.
constexpr std::pair<std::string_view, std::string_view> kUnitWords[] = {
    {"angstrom",
     " aa ang angs angst angstrom angstroms angstroem \u00c5 \u212b \u00e5ngstr\u00f6m \u00c5ngstr\u00f6m "},
    {"deg", " deg degs degree degrees \u00b0 "},
    {"arcmin", " arcmin arcmins arcminute arcminutes "},
    {"arcsec", " arcsec "},
    {"rad", " radian radians "},
    {"sr", " st ster sterad steradian "},
    {"m", " meter meters metre metres "},
    {"um", " mum micron microns micrometer micrometre \u00b5m \u03bcm "},
    {"s", " sec secs second seconds "},
    {"ms", " msec millisec millisecond milliseconds "},
    {"us", " mus usec musec microsec microsecond microseconds \u00b5s \u03bcs "},
    {"ueV", " muev microev \u00b5ev \u03bcev "},
    {"meV", " mev "},
    {"Hz", " hz hertz "},
    {"rpm", " rpm "},
    {"K", " kelvin "},
    {"T", " tesla "},
    {"gauss", " gauss "},
    {"barn", " barn barns "},
    {"counts", " count counts "},
    {"1", " n neutrons none unitless dimensionless "},
};

// These phrases are spellings of several words, or ways to write an inverse or a power.
constexpr std::pair<const char*, const char*> kUnitPhrases[] = {{"minutes of arc", "arcmin"},
                                                                {"min of arc", "arcmin"},
                                                                {"arc min", "arcmin"},
                                                                {"arc-min", "arcmin"},
                                                                {"arc_min", "arcmin"},
                                                                {"mu-", "mu"},
                                                                {"mu ", "mu"},
                                                                {"micro-", "micro"},
                                                                {"micro ", "micro"},
                                                                {"inverse ", "1/"},
                                                                {"inv ", "1/"},
                                                                {" per ", "/"},
                                                                {"**", "^"}};

std::optional<std::string> standard_word(const std::string& word) {
  if (kUnitSymbols.find(' ' + word + ' ') != std::string_view::npos) return word;
  if (word == "N") return std::nullopt;  // N could mean neutrons or newtons.
  const std::string lower = ' ' + boost::to_lower_copy(word) + ' ';
  for (const auto& [standard, spellings] : kUnitWords) {
    if (spellings.find(lower) != std::string_view::npos) return std::string(standard);
  }
  return std::nullopt;
}

bool is_unit_letter(unsigned char c) { return std::isalpha(c) != 0 || c == '%' || c >= 0x80; }
bool is_unit_digit(unsigned char c) { return std::isdigit(c) != 0; }

std::string take_while(std::string_view& text, bool (*belongs)(unsigned char)) {
  std::string taken(text.begin(), std::ranges::find_if_not(text, belongs));
  text.remove_prefix(taken.size());
  return taken;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Takes an exponent such as 2, -1, ^-1 or ^(-1) off the text, if one is there.
std::string take_exponent(std::string_view& text) {
  std::string_view rest = text;
  const bool has_brackets = take_prefix(rest, "^") && take_prefix(rest, "(");
  const bool is_negative = take_prefix(rest, "-");
  const std::string digits = take_while(rest, is_unit_digit);
  if (digits.empty() || (has_brackets && !take_prefix(rest, ")"))) return "";
  text = rest;
  return (is_negative ? "^-" : "^") + digits;
}

// Takes a word with its exponent, a 1, or a power of ten such as 1e-6 off the text.
std::optional<std::string> take_factor(std::string_view& text, bool divides) {
  if (take_prefix(text, "1e")) {
    const std::string exponent = take_exponent(text);
    return exponent.empty() ? std::nullopt : std::optional("1e" + exponent.substr(1));
  }
  if (take_prefix(text, "1")) return "1";
  const std::string word = take_while(text, is_unit_letter), exponent = take_exponent(text);
  // A means angstrom in a divisor or under a power, where amperes are unlikely.
  if (word == "A" && (divides || !exponent.empty())) return "angstrom" + exponent;
  const std::optional<std::string> standard = word.empty() ? std::nullopt : standard_word(word);
  return standard ? std::optional(*standard + exponent) : std::nullopt;
}

}  // namespace

std::optional<std::string> standard_unit(std::string_view text) {
  std::string plain = boost::trim_copy(std::string(text));
  for (const auto& [phrase, meaning] : kUnitPhrases) boost::ireplace_all(plain, phrase, meaning);
  if (plain.empty()) return "1";
  std::string unit;
  int depth = 0;
  bool follows_factor = false;
  for (std::string_view rest = plain; !rest.empty();) {
    const char next = rest.front();
    if (next == ' ') {
      rest.remove_prefix(1);
    } else if (next == '/' || next == '*' || next == ')') {
      if (!follows_factor || (next == ')' && --depth < 0)) return std::nullopt;
      follows_factor = next == ')';
      unit += next;
      rest.remove_prefix(1);
    } else {
      if (follows_factor && !is_unit_letter(next)) return std::nullopt;
      if (follows_factor) unit += '*';
      follows_factor = !take_prefix(rest, "(");
      const auto part = follows_factor ? take_factor(rest, unit.find('/') != std::string::npos) : "(";
      if (!part) return std::nullopt;
      depth += follows_factor ? 0 : 1;
      unit += *part;
    }
  }
  if (!follows_factor || depth > 0) return std::nullopt;
  const bool is_one_inverse = unit.ends_with("^-1") && unit.find_first_of("*/") == std::string::npos;
  return is_one_inverse ? "1/" + unit.substr(0, unit.size() - 3) : unit;
}

}  // namespace psim
