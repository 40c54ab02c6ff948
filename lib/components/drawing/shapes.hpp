// These functions serve as ComponentType::outline. They read McStas's usual parameters, such as xwidth and
// radius. A type with a shape of its own can define such a function beside its builder.
#pragma once

#include "kernels/geometry/mesh.hpp"
#include "lib/components/component_type.hpp"
#include "lib/components/drawing/outline.hpp"
#include "lib/data/pools.hpp"

namespace psim::draw {

using Shape = void(const Subject&, Drawing&);

// These are defined in guides.cpp.
Shape straight_guide, curved_guide, bender, elliptic_guide, tapering_guide, v_cavity;
// These are defined in rotors.cpp.
Shape disk_chopper, multi_disk_chopper, fermi_chopper, slotted_drum, v_selector, selector;
// These are defined in plates.cpp.
Shape face, round_face, butterfly, window, aperture, block, mirror, crystal, slab_array, multilayer;
// These are defined in bodies.cpp.
Shape body, round_body, radial_collimator, sphere_monitor, cylinder_monitor, monitor_nd, gas_detector;

// A mesh of too many triangles is drawn as its bounding box. One that is cut open lacks the quarter at -x,
// -z.
void draw_mesh(const kernel::Mesh<double>& mesh, const Pools& pools, Outline& outline, bool cut_open = false);

}  // namespace psim::draw
