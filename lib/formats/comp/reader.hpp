#pragma once

#include <functional>
#include <string>

#include "lib/components/compiled/definition.hpp"
#include "lib/formats/mcstas/source_files.hpp"

namespace psim::mcstas {

// Returns the type from which another inherits, or throws an InputError.
using FindType =
    std::function<const compiled::Definition&(const std::string& name, const Location& named_at)>;

// Reads the text of a .comp file. The files that it includes are added to `files`.
compiled::Definition read_component_definition(const script::Source& text, SourceFiles& files,
                                               const FindType& find_type);

}  // namespace psim::mcstas
