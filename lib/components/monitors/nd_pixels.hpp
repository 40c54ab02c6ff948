#pragma once

#include <memory>
#include <span>

#include "lib/components/monitors/nd_axis.hpp"
#include "lib/results/pixels.hpp"

namespace psim::nd {

// The bins of the axes are the pixels. Returns null if they are not pieces of the monitor's surface, or if
// their ids do not fit the 32 bits that other programs have for them.
std::shared_ptr<const Pixels> pixels_of(const Arguments& arguments, const Options& options,
                                        const Geometry& geometry, std::span<const Axis> axes,
                                        std::int64_t first_id);

}  // namespace psim::nd
