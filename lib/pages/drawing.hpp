// What `psim view` knows of a component.
#pragma once

#include <boost/core/demangle.hpp>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "lib/chain/chain.hpp"
#include "lib/pages/channel.hpp"
#include "lib/pages/outline.hpp"

namespace psim::pages {

// web/view/model.js has a name and a colour for each, in this order.
enum class Role { kSource, kGuide, kAperture, kChopper, kReflector, kSample, kMonitor, kOther, kMarker };

// When a chopper is open at its origin. In seconds.
struct Gate {
  struct Opening {
    double centre, width;
  };

  double period;
  std::vector<Opening> openings;  // each comes again a period later
  // Of a disc: the y of its axis, and the time of a turn, negative if its top moves towards -x.
  double hub_y = 0, turn = 0;
  double z = 0;  // at which a ray's time counts

  // The same at another place on the chopper.
  Gate at(const Vector& place) const;
  // To the nearest open time; 0 if it is open.
  double time_off(double time) const;
};

struct Drawing {
  Role role = Role::kMarker;
  Outline outline;  // without lines, the component is shown as a point
  std::optional<Channel> channel;
  std::optional<Gate> gate;
};

// One for each link. A type that the table in drawing.cpp lacks is a marker.
std::vector<Drawing> draw_components(const Chain& chain);

// Whether the type leaves rays alone, so that its place says nothing of the beam's.
bool may_stand_anywhere(std::string_view type);

// The component that is being drawn.
struct Subject {
  const Chain& chain;
  int link;
  const Arguments& arguments;

  // The first of these parameters that the type has and that is not 0; or else 0.
  template <class... Others>
  double operator()(std::string_view name, Others... others) const {
    const double value = number_or_zero(name);
    if constexpr (sizeof...(others) > 0) return value != 0 ? value : (*this)(others...);
    return value;
  }

  double number_or_zero(std::string_view name) const;

  // For what a builder has worked out. None if the kernel is of another type.
  template <class Component>
  std::optional<Component> kernel_as() const {
    const KernelForm<double>& form = chain.links[link].kernel.in_double;
    if (form.type != boost::core::demangle(typeid(Component).name())) return std::nullopt;
    Component component;
    std::memcpy(&component, form.data.data(), sizeof component);
    return component;
  }

  // Of an array in its kernel.
  template <class Element>
  std::span<const Element> elements(const kernel::Pooled<Element>& array) const {
    return {reinterpret_cast<const Element*>(chain.pools.numbers<double>().data() + array.offset),
            static_cast<std::size_t>(array.size)};
  }
};

using Draw = void(const Subject&, Drawing&);

// In draw_guides.cpp.
Draw draw_straight_guide, draw_curved_guide, draw_bender, draw_elliptic_guide, draw_tapering_guide,
    draw_v_cavity;
// In draw_rotors.cpp.
Draw draw_disk_chopper, draw_multi_disk_chopper, draw_fermi_chopper, draw_slotted_drum, draw_v_selector,
    draw_selector;
// In draw_plates.cpp.
Draw draw_face, draw_round_face, draw_butterfly, draw_window, draw_aperture, draw_block, draw_mirror,
    draw_crystal, draw_slab_array, draw_multilayer;
// In draw_bodies.cpp.
Draw draw_body, draw_round_body, draw_radial_collimator, draw_sphere_monitor, draw_cylinder_monitor,
    draw_monitor_nd, draw_gas_detector;

}  // namespace psim::pages
