// The beam's axis runs along its middle, through guides and round corners. The page stretches distances from
// the axis, which keeps the lengths and angles of the instrument true.
#pragma once

#include <vector>

#include "lib/cli/pages/drawing.hpp"
#include "lib/components/beam_path.hpp"

namespace psim::pages {

class BeamAxis {
 public:
  BeamAxis(const Chain& chain, const std::vector<Drawing>& drawings);

  struct Projection {
    double distance;  // This is measured along the axis, from the source.
    Vector offset;    // The offset from the axis is the part of a position that is stretched.
  };
  // `position` is absolute, and belongs to the component `link`.
  Projection project(int link, const Vector& position) const;

  // A component far wider than the beam, or around a sample, is not stretched. Its offsets are 0.
  bool is_stretched(int link) const { return segments_[link].is_stretched; }
  // An offset beyond this is not part of the beam.
  double widest_offset() const { return widest_offset_; }
  // This factor makes the beam plain to see in a picture of the whole instrument.
  double fitting_stretch() const { return fitting_stretch_; }

 private:
  // A Segment is the part of the axis that a component is measured from.
  struct Segment {
    Line line;
    double distance = 0;     // The line's first point lies at this distance along the axis.
    bool is_corner = false;  // At a corner, the component grows about its origin in all directions.
    bool is_stretched = true;
  };

  void lay_out(const Chain& chain, const std::vector<Drawing>& drawings,
               const std::vector<BeamPlace>& places);
  void choose_stretch(const Chain& chain, const std::vector<Drawing>& drawings);

  std::vector<Segment> segments_;
  double widest_offset_ = 0, fitting_stretch_ = 1;
};

}  // namespace psim::pages
