#pragma once

#include "kernels/crystals/mosaic.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

// Returns mosaich, mosaicv, Q and DM, with the defaults of pyrolytic graphite.
ParameterTypes mosaic_parameters();

kernel::Mosaic<double> read_mosaic(const Arguments& arguments, std::string_view horizontal_name = "mosaich",
                                   std::string_view vertical_name = "mosaicv");

}  // namespace psim
