// These functions read the C between %{ and %}, with the files that it includes.
#pragma once

#include <optional>
#include <vector>

#include "lib/formats/mcstas/token_stream.hpp"

namespace psim::mcstas {

// In DECLARE, each included file is a piece of its own. Pieces without code are left out.
std::vector<script::Source> declarations_in(const Word& block, SourceFiles& files);

// In the other sections, an included file takes the place of the one line that names it.
std::optional<script::Source> statements_in(const Word& block, SourceFiles& files);

}  // namespace psim::mcstas
