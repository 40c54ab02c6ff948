#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lib/cli/pages/drawing.hpp"

namespace psim::pages {

struct RayPath {
  struct Corner {
    int link;
    Vector position;  // The position is absolute.
    double time;
    bool turns;  // If false, the ray only passes here.
  };
  struct Passage {
    int link;
    double time;
  };

  std::uint64_t source = 0;
  double wavelength = 0;  // This is the wavelength at the source, in angstrom.
  std::vector<Corner> corners;
  std::vector<Passage> choppers;     // The ray got through these.
  std::vector<int> straight_guides;  // The ray's reflections in these could not be found.
};

// A PathFinder makes a path from the states in which the links leave one ray.
class PathFinder {
 public:
  PathFinder(const Chain& chain, const std::vector<Drawing>& drawings, std::uint64_t source)
      : chain_(chain), drawings_(drawings), path_{source} {}

  // A ray has turned at this place in the link's frame, on its way through.
  struct Turn {
    Vector position;
    double time;
  };

  void see(int link, const kernel::Ray<double>& ray, const std::vector<Turn>& within = {});
  RayPath finish();

 private:
  kernel::State<double> last_state_in(int link) const;
  bool follow_guide(int link, const kernel::Ray<double>& ray);
  void follow_clock(const kernel::State<double>& now);
  void add_corner(int link, const Vector& local, double time, bool turns);

  const Chain& chain_;
  const std::vector<Drawing>& drawings_;
  RayPath path_;
  std::optional<kernel::State<double>> last_;  // This state is in the absolute frame.
  std::vector<int> monitors_ahead_;            // These have seen the ray since it last moved.
};

}  // namespace psim::pages
