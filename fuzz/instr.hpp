#pragma once

#include "fuzz/property.hpp"
#include "lib/formats/mcstas/block_text.hpp"
#include "lib/formats/mcstas/reader.hpp"

namespace psim::fuzz {

// The files that an input includes are sought among the seeds.
inline constexpr const char* kInstrPath = "fuzz/seeds/instr/input.instr";

inline bool try_instr(const std::string& text) {
  require(mcstas::unescaped_text(mcstas::escaped_text(text)) == text, "metadata comes back as it was");
  require(mcstas::escaped_code(text).find("%}") == text.npos, "code cannot end its block");
  const bool may_name_other_folders = text.find("\"/") != text.npos || text.find("../") != text.npos;
  return !may_name_other_folders && is_accepted([&] {
    const Instrument instrument = parse_mcstas_instrument(text, kInstrPath);
    require(!instrument.components.empty() && instrument.sources.at(0).text == text,
            "an instrument is whole");
    for (const ComponentSpec& spec : instrument.components)
      require(!spec.name.empty() && spec.where.line > 0, "each component has a name and a line");
  });
}

}  // namespace psim::fuzz
