// The middle of the beam, through guides and round corners. The page stretches distances from it, which keeps
// the lengths and angles of the instrument true.
#pragma once

#include <vector>

#include "lib/cli/pages/drawing.hpp"

namespace psim::pages {

class BeamAxis {
 public:
  BeamAxis(const Chain& chain, const std::vector<Drawing>& drawings);

  struct Bearing {
    double distance;  // along the axis, from the source
    Vector offset;    // from it: the part of a position that is stretched
  };
  // Of an absolute position in a component.
  Bearing bearing(int link, const Vector& position) const;

  // Not so what is far wider than the beam, or stands around a sample. Its offsets are 0.
  bool is_stretched(int link) const { return reaches_[link].is_stretched; }
  // Beyond this, an offset is no part of the beam.
  double widest_offset() const { return widest_offset_; }
  // Makes the beam plain to see in a picture of the whole instrument.
  double fitting_stretch() const { return fitting_stretch_; }

 private:
  // The stretch of the axis that a component is measured from.
  struct Reach {
    Line line;
    double distance = 0;     // of its first point
    bool is_corner = false;  // so that the component grows about its origin, in all directions
    bool is_stretched = true;
  };

  void lay_out(const Chain& chain, const std::vector<Drawing>& drawings);
  void choose_stretch(const Chain& chain, const std::vector<Drawing>& drawings);

  std::vector<Reach> reaches_;
  double widest_offset_ = 0, fitting_stretch_ = 1;
};

}  // namespace psim::pages
