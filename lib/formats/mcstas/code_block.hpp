// These functions read the C between %{ and %}, with the files that it includes.
#pragma once

#include <optional>
#include <vector>

#include "lib/formats/mcstas/token_stream.hpp"

namespace psim::mcstas {

bool includes_files(const script::Source& code);

// In DECLARE, each included file is a piece of its own. Pieces without code are left out.
std::vector<script::Source> declarations_in(const script::Source& block, SourceFiles& files);

// In the other sections, an included file takes the place of the one line that names it.
std::optional<script::Source> statements_in(const script::Source& block, SourceFiles& files);

// Returns C for a compiler, in which each included file is a piece of its own. A library is a name without an
// ending, and goes to `libraries` instead if that is given.
std::vector<script::Source> with_included_files(const script::Source& code, SourceFiles& files,
                                                std::vector<script::Source>* libraries = nullptr);

void warn_of_shell(const Word& command);

}  // namespace psim::mcstas
