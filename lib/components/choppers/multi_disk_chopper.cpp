#include "kernels/choppers/multi_disk_chopper.hpp"

#include <numeric>
#include <sstream>

#include "lib/components/choppers/clock.hpp"
#include "lib/components/choppers/rotor_clock.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/data/pools.hpp"
#include "lib/data/text.hpp"

namespace psim {
namespace {

// Returns the first `nslits` angles of a text parameter, in turns.
std::vector<double> read_window_angles(const Arguments& arguments, std::string_view name) {
  std::string text = arguments.text(name);
  if (text.empty()) text = "0";  // Arguments::text reads "0" as empty.
  std::ranges::replace_if(
      text, [](char c) { return c == ';' || c == ',' || c == '_'; }, ' ');
  std::vector<double> turns;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const std::optional<double> degrees = parse_number(word);
    if (!degrees) {
      arguments.refuse(name,
                       fmt::format("'{}' is not a number. Give angles with spaces between them.", word));
    }
    turns.push_back(*degrees / 360);
  }
  const int wanted = arguments.integer("nslits");
  const std::string count = fmt::format("{} has {} angles, and nslits is {}", name, turns.size(), wanted);
  if (std::ssize(turns) < wanted) arguments.refuse(name, count + ". Give one for each slit.");
  if (std::ssize(turns) > wanted) arguments.warn(count + ", so the last have no effect.");
  turns.resize(wanted);
  return turns;
}

// Slits that overlap are one opening, which a first chopper must not fill twice. Angles are in turns.
void join_overlapping_slits(std::vector<double>& centres, std::vector<double>& widths) {
  for (std::ptrdiff_t i = 0; i < std::ssize(centres); ++i) {
    for (std::ptrdiff_t j = i + 1; j < std::ssize(centres); ++j) {
      const double offset = std::remainder(centres[j] - centres[i], 1.0);
      if (std::abs(offset) >= (widths[i] + widths[j]) / 2) continue;
      const double low = std::min(-widths[i] / 2, offset - widths[j] / 2);
      const double high = std::max(widths[i] / 2, offset + widths[j] / 2);
      centres[i] += (low + high) / 2;
      widths[i] = high - low;
      centres.erase(centres.begin() + j);
      widths.erase(widths.begin() + j);
      j = i;  // The wider slit may now reach slits that it missed.
    }
    widths[i] = std::min(widths[i], 1.0);
  }
}

std::vector<kernel::DiskWindow<double>> read_disk_windows(const Arguments& arguments, double lag,
                                                          double period) {
  std::vector<double> centres = read_window_angles(arguments, "slit_center");
  std::vector<double> widths = read_window_angles(arguments, "slit_width");
  if (std::ranges::min(widths) <= 0) {
    arguments.refuse("slit_width", "give widths above 0.");
  }
  if (arguments.flag("isfirst")) join_overlapping_slits(centres, widths);
  if (std::ssize(centres) < arguments.integer("nslits"))
    arguments.correct_mcstas("whose MultiDiskChopper with isfirst counts the overlap of two slits twice");
  const double open = std::accumulate(widths.begin(), widths.end(), 0.0);
  std::vector<kernel::DiskWindow<double>> windows;
  double before = 0;
  for (std::size_t i = 0; i < widths.size(); ++i) {
    const double share = arguments.flag("equal") ? 1 / static_cast<double>(widths.size()) : widths[i] / open;
    const double centre = centres[i] - std::floor(centres[i]);
    windows.push_back(
        {centre, widths[i] / 2, before, widths[i] / share, std::remainder(centre + lag, 1.0) * period});
    before += share;
  }
  return windows;
}

Kernel build_multi_disk_chopper(Arguments& arguments) {
  const double rate = arguments.number("nu");
  const double lag = arguments.number("delay") * rate - arguments.number("phase") / 360;
  const double period = rate == 0 ? 0 : 1 / rate;
  if (arguments.flag("isfirst")) warn_of_setting_clock_in_field(arguments);
  if (arguments.flag("isfirst") && rate == 0) {
    arguments.warn("isfirst has no effect, since the disc stands still: nu is 0.");
  }
  if (arguments.flag("isfirst") && arguments.flag("delay") && !arguments.flag("phase"))
    arguments.correct_mcstas("whose MultiDiskChopper with isfirst opens earlier by delay, not later");
  return make_kernel(kernel::MultiDiskChopper<double>{
      .axis_height = arguments.number("delta_y"),
      .rim2 = kernel::square(arguments.number("radius")),
      .absorbs_beyond_rim = arguments.flag("abs_out"),
      .windows = arguments.pools().add(read_disk_windows(arguments, lag, period)),
      .clock = make_rotor_clock(rate, lag),
      .jitter = arguments.number("jitter"),
      .sets_time = arguments.flag("isfirst") && rate != 0,
      .period = period,
      .extra_turns = std::max(arguments.number("nrev"), 0.0),
      .turn_spacing = arguments.number("ratio")});
}

}  // namespace

ComponentType multi_disk_chopper_type() {
  return {
      .name = "MultiDiskChopper",
      .summary = "A turning disc with slits of any widths and places",
      .parameters =
          {
              {"slit_center", "deg", "0 180", kText,
               "Places of the slits, separated by spaces, commas, semicolons or underscores"},
              {"slit_width", "deg", "10 20", kText, "Their angular widths, likewise"},
              {"nslits", "1", 2.0, kCount, "Number of slits"},
              {"radius", "m", 0.375, kPositive, "Radius of the disc"},
              {"delta_y", "m", -0.3, kAny, "Height of the axis; if positive, the chopper is upside down"},
              {"nu", "Hz", 0.0, kAny, "Turns per second; if positive, the top moves towards -x"},
              {"phase", "deg", 0.0, kAny, "The place on the disc that is centred on the beam at t = delay"},
              {"delay", "s", 0.0, kAny, "When that is"},
              {"jitter", "s", 0.0, kNonNegative, "Standard deviation of the timing, drawn for each ray"},
              {"abs_out", "1", 0.0, kFlag, "Absorb rays beyond the rim; if 0, they pass"},
              {"isfirst", "1", 0.0, kFlag,
               "Give each ray a time at which it passes, for a continuous source"},
              {"equal", "1", 0.0, kFlag, "With isfirst, give each slit as many rays, whatever its width"},
              {"nrev", "1", 0.0, kInteger,
               "With isfirst, so many turns before and after that about t = 0 share the intensity"},
              {"ratio", "1", 1.0, kAny, "How many turns apart those are"},
              {"verbose", "1", 0.0, kFlag, "No effect"},
          },
      .example = "slit_center = \"0 100 220\"\nslit_width = \"30 40 50\"\nnslits = 3\nnu = 70\n",
      .build = build_multi_disk_chopper,
      .role = Role::kChopper,
      .outline = draw::multi_disk_chopper,
      .starts_at_z0 = true,
  };
}

}  // namespace psim
