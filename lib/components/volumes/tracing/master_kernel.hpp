#pragma once

#include "lib/components/kernel.hpp"
#include "lib/components/volumes/declarations.hpp"

namespace psim::volumes {

// The CPU's code has every feature.
using Master = kernel::Master<double, kernel::Fixed<kernel::kAllVolumeFeatures>>;

// A GPU's kernel gets only these features. With kLibraryProcess among them, the master runs on the CPU.
Kernel make_master_kernel(const Master& master, unsigned features, const Media& media);

}  // namespace psim::volumes
