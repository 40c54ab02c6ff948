#pragma once

#include "fuzz/property.hpp"
#include "lib/components/compiled/analysis.hpp"
#include "lib/formats/comp/reader.hpp"

namespace psim::fuzz {

inline bool try_comp(const std::string& text) {
  const bool may_name_other_folders = text.find("\"/") != text.npos || text.find("../") != text.npos;
  return !may_name_other_folders && is_accepted([&] {
    Instrument instrument;
    mcstas::SourceFiles files(instrument);
    const compiled::Definition base{.name = "Base"};
    const compiled::Analysis type(mcstas::read_component_definition(
        files.add("fuzz/seeds/comp/input.comp", text), files,
        [&](const std::string&, const Location&) -> const compiled::Definition& { return base; }));
    require(!type.definition.name.empty(), "a type has a name");
    for (const script::Source& piece : type.definition.trace) {
      require(compiled::joined(compiled::words_of(piece.text)) == piece.text, "words make up their text");
      compiled::with_variables(piece.text, {{"x", "ray->x"}});
    }
    for (const script::Source& piece : type.definition.share)
      compiled::items_in(compiled::words_of(piece.text));
  });
}

}  // namespace psim::fuzz
