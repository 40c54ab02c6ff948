// These functions write the C of one class of components.
#pragma once

#include <map>
#include <string>

#include "lib/components/compiled/unit.hpp"

namespace psim::compiled {

using Replacements = std::map<std::string, std::string>;

// Returns what the class's variables stand for, where `_comp` points to a component.
Replacements variables_of(const Class& one);

// Returns what the ray's names stand for, where `_particle` points to the ray.
Replacements variables_of_ray(Particle particle);

// Writes the class's struct, and what else its DECLARE has. Later classes of a type leave its types out.
std::string declarations_text(const Class& one);

// Writes a function of type psim_ray_code around the statements, which may `return`.
std::string ray_function_text(const std::string& name, const Class& one, const std::string& statements);

// Writes psim_trace_NUMBER. On a GPU, each ray has its own copy of the variables that TRACE sets.
// `extends` follow TRACE within its scope.
std::string trace_text(const Class& one, bool is_for_gpu, const std::string& extends = "");

// Writes the other sections' functions, and psim_class_NUMBER, which lists them all.
std::string sections_text(const Class& one, const std::string& extends);

}  // namespace psim::compiled
