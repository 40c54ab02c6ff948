#include "lib/components/moderators/isis_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "lib/data/text.hpp"

namespace psim {
namespace {

constexpr std::string_view kEnergyBinTitle = "energy bin:";
constexpr double kMillielectronvoltsPerMeV = 1e9;
constexpr double kShake = 1e-8;  // s
constexpr double kCentimetre = 1e-2;

// Takes the words of the reader's last line, one by one.
class TallyWords {
 public:
  TallyWords(std::string_view line, const LineReader& reader) : rest_(line), reader_(reader) {}

  std::string_view word() {
    const auto separates = [](char c) { return c == ' ' || c == '\t'; };
    const auto* first = std::find_if_not(rest_.begin(), rest_.end(), separates);
    const auto* last = std::find_if(first, rest_.end(), separates);
    rest_ = {last, rest_.end()};
    return {first, last};
  }

  double number(std::string_view meaning) {
    const std::string_view text = word();
    const std::optional<double> value = parse_number(text);
    if (!value) {
      reader_.refuse(
          fmt::format("{} should be a number, not {}. Is the file damaged?", meaning, quoted_word(text)));
    }
    return *value;
  }

 private:
  std::string_view rest_;
  const LineReader& reader_;
};

bool is_tally_comment(std::string_view line) { return line.empty() || line.find_first_of("cC!#") == 0; }

// `words` has the first corner, and the other three follow on comment lines of their own. Returns metres.
std::array<Vector, 4> read_window_corners(TallyWords words, LineReader& reader) {
  const auto point = [](TallyWords& from) {
    const auto coordinate = [&] { return from.number("a coordinate of the window") * kCentimetre; };
    return Vector{coordinate(), coordinate(), coordinate()};
  };
  std::array<Vector, 4> corners{point(words)};
  for (std::size_t i = 1; i < corners.size(); ++i) {
    std::optional<std::string_view> line = reader.next();
    while (line && line->empty()) line = reader.next();
    TallyWords further(line.value_or(""), reader);
    further.word();
    corners[i] = point(further);
  }
  return corners;
}

EnergyRange read_energy_bin(std::string_view title, const LineReader& reader) {
  TallyWords words(title.substr(kEnergyBinTitle.size()), reader);
  const double low = words.number("the lower energy");
  words.word();
  const double high = words.number("the upper energy");
  if (low < 0 || high <= low) reader.refuse("the energy bin must rise from 0 or more.");
  return {low * kMillielectronvoltsPerMeV, high * kMillielectronvoltsPerMeV};
}

// Reads the rows between "time" and "total". Each has the upper edge of a bin, and its content.
std::vector<Trapezoid> read_time_bins(LineReader& reader) {
  std::vector<Trapezoid> pulse;
  bool has_begun = false;
  while (const auto line = reader.next()) {
    if (line->starts_with(kEnergyBinTitle)) break;
    if (!has_begun) {
      has_begun = line->starts_with("time");
    } else if (line->starts_with("total")) {
      return pulse;
    } else if (!is_tally_comment(*line)) {
      TallyWords words(*line, reader);
      const double start = pulse.empty() ? 0 : pulse.back().high;
      const double end = words.number("the time") * kShake;
      const double content = words.number("the flux");
      if (end < start) reader.refuse("the times must rise from 0.");
      if (content < 0) reader.refuse("a flux cannot be negative.");
      pulse.push_back({start, end, content});
    }
  }
  reader.refuse("an energy bin ends without its lines 'time' and 'total'. Is the file cut short?");
}

// Cuts the bins to the range. Each keeps its mean density, and slopes as from the one before to the next.
std::vector<Emission::Band> sloping_bands(const std::vector<Trapezoid>& bins, const EnergyRange& range) {
  const auto density = [](const Trapezoid& bin) { return bin.weight / (bin.high - bin.low); };
  const auto centre = [](const Trapezoid& bin) { return (bin.low + bin.high) / 2; };
  std::vector<Emission::Band> bands;
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const Trapezoid& before = bins[i > 0 ? i - 1 : i];
    const Trapezoid& after = bins[std::min(i + 1, bins.size() - 1)];
    Trapezoid cut{std::max(bins[i].low, range.low), std::min(bins[i].high, range.high)};
    cut.weight = density(bins[i]) * (cut.high - cut.low);
    if (cut.weight > 0 && bins.size() > 1) {
      const double slope = (density(after) - density(before)) / (centre(after) - centre(before));
      cut.tilt = std::clamp(slope * (cut.high - cut.low) / 2 / density(bins[i]), -1.0, 1.0);
    }
    bands.push_back({cut, i});
  }
  return bands;
}

}  // namespace

IsisTable::IsisTable(const DataFile& file) : file_(file) {
  std::optional<std::array<Vector, 4>> corners;
  std::optional<double> distance;
  LineReader reader(file);
  while (const auto line = reader.next()) {
    if (line->starts_with(kEnergyBinTitle)) {
      if (corners && distance) {
        const std::array<Vector, 4>& at = *corners;
        window_ = {length(at[2] - at[1]), length(at[1] - at[0]), *distance};
      }
      return;
    }
    TallyWords words(*line, reader);
    words.word();
    const std::string_view key = words.word();
    if (key == "rdum") corners = read_window_corners(words, reader);
    if (key == "TimeOffset") distance = words.number("TimeOffset") * kCentimetre;
  }
  throw InputError({file.path()}, "no line begins with 'energy bin:'. Name one of ISIS's moderator tables.");
}

Emission IsisTable::emission(const EnergyRange& range) const {
  Emission found;
  std::vector<Trapezoid> bins;
  LineReader reader(file_);
  while (const auto line = reader.next()) {
    if (!line->starts_with(kEnergyBinTitle)) continue;
    const EnergyRange bin = read_energy_bin(*line, reader);
    if (!bins.empty() && bin.low < bins.back().high) reader.refuse("the energy bins must rise.");
    if (bin.low >= range.high) break;
    if (bin.high <= range.low) continue;
    found.pulses.push_back(read_time_bins(reader));
    bins.push_back({bin.low, bin.high, weight_of(found.pulses.back())});
  }
  found.bands = sloping_bands(bins, range);
  if (!bins.empty()) found.covered = {found.bands.front().energies.low, found.bands.back().energies.high};
  return found;
}

}  // namespace psim
