// This file draws choppers and selectors. A disc is drawn with its first slit on the beam.
#include <algorithm>
#include <cmath>
#include <span>

#include "kernels/choppers/fermi_chopper.hpp"
#include "kernels/choppers/multi_disk_chopper.hpp"
#include "lib/components/drawing/shapes.hpp"
#include "lib/components/drawing/subject.hpp"
#include "lib/components/rectangle.hpp"

namespace psim::draw {
namespace {

// Angles are in turns from the top of the disc, towards +x.
struct DiscSlit {
  double centre, width;
};

// The slits reach from the rim down to the hub.
void draw_disc(double radius, double hub, double axis_y, std::vector<DiscSlit> slits, Outline& outline) {
  for (DiscSlit& slit : slits) slit.centre -= std::floor(slit.centre);
  std::ranges::sort(slits, {}, &DiscSlit::centre);
  slits.push_back({slits.front().centre + 1, slits.front().width});
  for (std::size_t i = 0; i + 1 < slits.size(); ++i) {
    const double from = slits[i].centre + slits[i].width / 2,
                 to = slits[i + 1].centre - slits[i + 1].width / 2;
    if (from < to)
      outline.add_wall(upright_arc(radius, axis_y, from, to), upright_arc(hub, axis_y, from, to), 2);
  }
  if (hub > 0) outline.add_panel(circle_line(hub, axis_y));
}

void draw_drum(const Vector& low, const Vector& high, double radius, Drawing& drawing) {
  drawing.outline.add_cylinder(radius, low.y, high.y);
  drawing.outline.add_box(low, high);
}

// A slot lies along the beam at `time`, and again after each half turn. It is open while a line passes
// between two of its blades.
std::optional<Gate> slot_gate(double turns_per_second, double time, double gap, double length) {
  if (turns_per_second == 0) return std::nullopt;
  const double period = 0.5 / std::abs(turns_per_second);
  return Gate{period, {{time, 2 * std::atan(gap / length) / kernel::kPi * period}}};
}

void draw_selector_drum(const kernel::Rectangle<double>& window, double radius, double front, double back,
                        Outline& outline) {
  outline.add_wall(circle_line(radius + window.ymax, -radius, front),
                   circle_line(radius + window.ymax, -radius, back), 9);
  for (const double z : {front, back})
    outline.lines.push_back(rectangle_line(window.xmin, window.xmax, window.ymin, window.ymax, z));
}

}  // namespace

void disk_chopper(const Subject& of, Drawing& drawing) {
  constexpr double kMostSlits = 360;
  const double radius = of("radius"), depth = of("yheight", "radius"), arm = radius - depth / 2;
  const double width =
      of("theta_0") != 0 ? of("theta_0") / 360 : std::asin(of("xwidth") / 2 / arm) / kernel::kPi;
  std::vector<DiscSlit> slits;
  for (int i = 0; i < std::min(of("nslit"), kMostSlits); ++i) slits.push_back({i / of("nslit"), width});
  draw_disc(radius, radius - depth, -arm, slits, drawing.outline);
  const double rate = std::abs(of("nu"));
  if (rate == 0) return;
  const double time = of("phase") != 0 ? of("phase") / 360 / rate : of("delay");
  drawing.gate = Gate{1 / (rate * of("nslit")), {{time, width / rate}}, -arm, 1 / of("nu"), 0, radius, depth};
}

void multi_disk_chopper(const Subject& of, Drawing& drawing) {
  const auto chopper = of.kernel_as<kernel::MultiDiskChopper<double>>().value();
  const std::span windows = of.elements(chopper.windows);
  const double rate = of("nu"), beam_side = of("delta_y") > 0 ? 0.5 : 0;
  const double on_beam = rate != 0 ? windows.front().centre : of("phase") / 360;
  std::vector<DiscSlit> slits;
  if (rate != 0)
    drawing.gate = Gate{1 / std::abs(rate), {}, of("delta_y"), -1 / rate, 0, of("radius"), of("radius")};
  for (const kernel::DiskWindow<double>& window : windows) {
    const double width = 2 * window.half_width;
    slits.push_back({beam_side + window.centre - on_beam, width});
    if (drawing.gate) drawing.gate->openings.push_back({window.time, width / std::abs(rate)});
  }
  draw_disc(of("radius"), 0, of("delta_y"), slits, drawing.outline);
}

// The phase is read from the kernel, because it may come from a pilot run.
void fermi_chopper(const Subject& of, Drawing& drawing) {
  const auto draw = [&](const auto& chopper) {
    const kernel::Rotor<double>& rotor = chopper.rotor;
    const kernel::BladePack<double>& pack = chopper.blades.pack;
    draw_drum({pack.low, rotor.bottom, -rotor.half_length}, {pack.high, rotor.top, rotor.half_length},
              rotor.radius, drawing);
    drawing.gate = slot_gate(of("nu"), -rotor.clock.lag / of("nu"), pack.pitch, 2 * rotor.half_length);
    if (drawing.gate) drawing.gate->z = -chopper.lead;
  };
  if (const auto plain = of.kernel_as<kernel::FermiChopper<double, kernel::WithAbsorbingBlades>>())
    return draw(*plain);
  draw(of.kernel_as<kernel::FermiChopper<double, kernel::WithMirrorBlades>>().value());
}

void slotted_drum(const Subject& of, Drawing& drawing) {
  const double half_width = of("w", "w2") / 2, half_length = of("len") / 2;
  draw_drum({-half_width, of("ymin"), -half_length}, {half_width, of("ymax"), half_length},
            std::hypot(half_width, half_length), drawing);
  drawing.gate = slot_gate(of("nu"), of("tc"), of("nchan") > 0 ? of("w") / of("nchan") : of("w2"), of("len"));
}

void v_selector(const Subject& of, Drawing& drawing) {
  const double x = of("xwidth") / 2, y = of("yheight") / 2;
  draw_selector_drum({-x, x, -y, y}, of("radius"), -of("length") / 2, of("length") / 2, drawing.outline);
}

void selector(const Subject& of, Drawing& drawing) {
  draw_selector_drum(read_rectangle(of.arguments), of("radius"), 0, of("length"), drawing.outline);
}

}  // namespace psim::draw
