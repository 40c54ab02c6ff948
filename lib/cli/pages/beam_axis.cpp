#include "lib/cli/pages/beam_axis.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/chain/description.hpp"
#include "lib/components/volumes/family.hpp"

namespace psim::pages {
namespace {

// A gap shorter than this, in metres, says nothing of the beam's direction.
constexpr double kShortestLeg = 0.05;
constexpr double kCosineOfACorner = 0.985;  // The angle is 10 degrees.

bool leads_beam(const Chain& chain, int link) {
  const bool follows_member = link > 0 && chain.links[link - 1].group_end > link;
  return !chain.links[link].switched_off() && !follows_member;
}

Line middle_of(const Channel& channel, const Placement& frame) {
  Line line;
  for (const double z : channel.cross_sections()) line.push_back(frame.to_absolute(channel.place({0, 0, z})));
  if (channel.length == 0) line.back() = frame.to_absolute({0, 0, kernel::kEntranceTolerance});
  return line;
}

}  // namespace

BeamAxis::BeamAxis(const Chain& chain, const std::vector<Drawing>& drawings) : segments_(chain.size()) {
  const std::vector<BeamPlace> places = follow_beam(chain);
  lay_out(chain, drawings, places);
  for (int link = 0; link < chain.size(); ++link)
    segments_[link].distance =
        places[link].distance - project(link, chain.instances[link].placement.origin).distance;
  choose_stretch(chain, drawings);
}

// The axis runs through each guide, and otherwise straight between whatever can turn the beam.
void BeamAxis::lay_out(const Chain& chain, const std::vector<Drawing>& drawings,
                       const std::vector<BeamPlace>& places) {
  const auto origin = [&](int link) { return chain.instances[link].placement.origin; };
  Vector start = origin(0), direction{0, 0, 1};
  int turning_link = -1;  // This link turns the beam at the start of the current leg.
  std::vector<int> on_leg;
  const auto end_leg = [&](const Vector& end) {
    const Vector arriving = direction;
    if (length(end - start) > kShortestLeg) direction = normalized(end - start);
    if (turning_link >= 0 && dot(arriving, direction) < kCosineOfACorner)
      segments_[turning_link].is_corner = true;
    for (const int link : std::exchange(on_leg, {})) segments_[link] = {{start, start + direction}};
    start = end;
    turning_link = -1;
  };

  Vector last = start;  // This is the place of the last component that has a shape.
  int previous = -1;    // This is the last component in the beam.
  for (int link = 0; link < chain.size(); ++link) {
    const Drawing& drawing = drawings[link];
    const Placement& frame = chain.instances[link].placement;
    const bool leads = leads_beam(chain, link);
    if (!chain.instances[link].type->leaves_rays_alone && !chain.instances[link].is_switched_off) {
      const int after = places[link].after;
      if (after != std::exchange(previous, link) && after >= 0) {  // A branch starts.
        end_leg(last);
        const Line& line = segments_[after].line;
        last = start = drawings[after].channel ? line.back() : origin(after);
        direction = normalized(line.back() - line[line.size() - 2]);
      }
    }
    if (leads && !drawing.outline.lines.empty() && !drawing.outline.surrounds &&
        !volumes::is_volume(*chain.instances[link].type))
      last = origin(link);
    if (leads && drawing.role == Role::kSource) {
      end_leg(last = origin(link));
      direction = frame.rotation.z;
    }
    if (drawing.channel) {
      const Line middle = middle_of(*drawing.channel, frame);
      if (leads) end_leg(middle.front());
      segments_[link] = {middle};
      if (!leads) continue;
      last = start = middle.back();
      direction = normalized(middle.back() - middle[middle.size() - 2]);
    } else if (leads && !volumes::is_volume(*chain.instances[link].type) &&
               (drawing.role == Role::kSample || drawing.role == Role::kReflector)) {
      end_leg(origin(link));
      segments_[turning_link = link] = {{start, start + direction}, 0, drawing.role == Role::kSample};
    } else {
      on_leg.push_back(link);
    }
  }
  end_leg(last);
}

void BeamAxis::choose_stretch(const Chain& chain, const std::vector<Drawing>& drawings) {
  constexpr double kWiderThanTheBeam = 3, kApertureToTheBeam = 2;
  constexpr double kLengthsToABeam = 16, kLengthsToAChopper = 4, kUsualBeam = 0.02;
  std::vector<double> widths(chain.size()), of_guides;  // Both are measured from the axis.
  double beam = 0, size = 0, widest_chopper = 0;
  std::optional<double> sample;  // The smallest sample counts, since others may be its cryostat.
  for (int link = 0; link < chain.size(); ++link) {
    const Drawing& drawing = drawings[link];
    for (const Line& line : drawing.outline.lines) {
      for (const Vector& point : line) {
        const Vector position = chain.instances[link].placement.to_absolute(point);
        widths[link] = std::max(widths[link], length(project(link, position).offset));
        if (!chain.links[link].switched_off())
          size = std::max(size, length(position - segments_[0].line.front()));
      }
    }
    if (!leads_beam(chain, link) || drawing.outline.lines.empty()) continue;
    if (drawing.role == Role::kChopper) widest_chopper = std::max(widest_chopper, widths[link]);
    if (const auto& channel = drawing.channel)
      of_guides.push_back(std::sqrt(channel->sides.half(0) * channel->lids.half(0)));
    if (drawing.channel || drawing.role == Role::kSource || drawing.role == Role::kReflector)
      beam = std::max(beam, widths[link]);
    if (drawing.role == Role::kSample) sample = std::min(sample.value_or(widths[link]), widths[link]);
  }
  beam = std::max(beam, sample.value_or(0));
  if (beam == 0) beam = kUsualBeam;
  widest_offset_ = kWiderThanTheBeam * beam;
  for (int link = 0; link < chain.size(); ++link) {
    const Role role = drawings[link].role;
    // A beamstop that dwarfs the beam would hide what stands near it.
    const double widest = role == Role::kAperture ? kApertureToTheBeam * beam : widest_offset_;
    const bool is_wide = widths[link] > widest && role != Role::kChopper && !drawings[link].channel;
    // Volumes, and the rays within them, must all keep their scale to fit each other.
    segments_[link].is_stretched = !is_wide && !drawings[link].outline.surrounds &&
                                   !volumes::is_union_type(chain.instances[link].type->name);
  }
  std::ranges::sort(of_guides);
  const double usual = of_guides.empty() ? beam : of_guides[of_guides.size() / 2];
  fitting_stretch_ =
      std::max(1.0, size / std::max(2 * usual * kLengthsToABeam, widest_chopper * kLengthsToAChopper));
  // A stretched crystal or sample must leave room for the next corner of the beam.
  for (int link = 0; link < chain.size(); ++link) {
    if (!segments_[link].is_corner || !segments_[link].is_stretched || !leads_beam(chain, link)) continue;
    for (int other = 0; other < chain.size(); ++other) {
      if (!segments_[other].is_corner || !leads_beam(chain, other) || widths[link] == 0) continue;
      const double gap =
          length(chain.instances[link].placement.origin - chain.instances[other].placement.origin);
      if (gap > widths[link] + kShortestLeg)
        fitting_stretch_ = std::clamp(gap / 2 / widths[link], 1.0, fitting_stretch_);
    }
  }
}

BeamAxis::Projection BeamAxis::project(int link, const Vector& position) const {
  const Segment& segment = segments_[link];
  Projection found{segment.distance, position - segment.line.front()};
  // Find the first piece that does not end before the position. The ends of the line go on for ever.
  for (std::size_t i = 0; !segment.is_corner; ++i) {
    const Vector piece = segment.line[i + 1] - segment.line[i], direction = normalized(piece);
    const double along = dot(position - segment.line[i], direction);
    if (along < length(piece) || i + 2 == segment.line.size()) {
      found = {found.distance + along, position - segment.line[i] - direction * along};
      break;
    }
    found.distance += length(piece);
  }
  if (!segment.is_stretched) found.offset = {0, 0, 0};
  return found;
}

}  // namespace psim::pages
