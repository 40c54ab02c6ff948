#include "lib/components/samples/saving_rays.hpp"

namespace psim {

double forced_share(const Arguments& arguments, double asked) {
  if (asked < 1) return asked;
  if (!arguments.has_sample_nearby()) return 1;
  arguments.note_correction("a sample that is told to scatter every ray, with another beside it");
  arguments.correct_mcstas("where a sample that scatters every ray leaves none for the samples beside it");
  return 0.5;
}

double forced_share(const Arguments& arguments) {
  if (arguments.follows_mcstas()) return forced_share(arguments, 1);
  arguments.note_correction("the direct beam of Powder1 and Sans_spheres");
  return 0.9;
}

void note_attenuated_exit(const Arguments& arguments) {
  arguments.note_correction("the attenuation of a ray after its last order of scattering");
  arguments.correct_mcstas("which does not fully attenuate a ray after its last order of scattering");
}

void note_aimed_last_order(const Arguments& arguments) {
  arguments.note_correction("multiple scattering in a sample that aims its rays");
  arguments.correct_mcstas("which loses the multiple scattering of a sample that aims its rays");
}

}  // namespace psim
