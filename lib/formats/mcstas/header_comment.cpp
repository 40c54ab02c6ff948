#include "lib/formats/mcstas/header_comment.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <sstream>
#include <string_view>

#include "lib/base/units.hpp"

namespace psim::mcstas {
namespace {

std::string stripped(std::string_view text, std::string_view leading = " \t") {
  const std::size_t first = text.find_first_not_of(leading);
  if (first == std::string_view::npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(" \t\n") + 1 - first));
}

// Reads "[unit] doc" or "doc [unit]". Brackets also hold types and choices, as in [str] or [0/1], which a
// reader of NeXus would take for some unit. Those stay in the description.
HeaderComment::Entry entry_from(const std::string& text) {
  const std::size_t opening = text.starts_with('[') ? 0 : text.ends_with(']') ? text.rfind('[') : text.npos;
  const std::size_t closing = text.find(']', opening);
  if (closing == text.npos) return {"", text};
  HeaderComment::Entry entry{stripped(text.substr(opening + 1, closing - opening - 1)),
                             stripped(text.substr(0, opening) + text.substr(closing + 1))};
  if (!standard_unit(entry.unit)) return {"", text};
  const auto mentions = [&](const char* word) { return boost::icontains(entry.doc, word); };
  // McStas's authors mostly mean minutes of arc and angstroms by these.
  if (entry.unit == "min" && !mentions("time") && !mentions("duration")) entry.unit = "arcmin";
  if (entry.unit == "A" && !mentions("current")) entry.unit = "angstrom";
  return entry;
}

}  // namespace

HeaderComment read_header_comment(const std::string& file_text) {
  HeaderComment header;
  char section = 0;
  bool follows_blank = false;
  HeaderComment::Entry* entry = nullptr;  // Further lines continue this entry.
  std::istringstream lines(file_text);
  for (std::string written; std::getline(lines, written);) {
    const std::size_t comment_end = written.find("*/");
    const std::string line = stripped(written.substr(0, comment_end), " \t*");
    if (line.starts_with('%') && line.size() > 1) {
      section = line[1];
    } else if (section == 'I' && !line.empty() && line.find(':') == line.npos) {
      if (follows_blank) header.summary = line.substr(0, line.find_last_not_of('.') + 1);
    } else if (section == 'D') {
      header.description += line + '\n';
    } else if (section == 'P') {
      const std::size_t colon = line.find(':');
      const std::string name = stripped(line.substr(0, colon));
      if (colon != line.npos && name.find(' ') == name.npos) {
        entry = &(header.parameters[name] = entry_from(stripped(line.substr(colon + 1))));
      } else if (line.empty() || line.ends_with(':')) {
        entry = nullptr;
      } else if (entry != nullptr) {
        entry->doc += ' ' + line;
      }
    }
    follows_blank = line.empty();
    if (comment_end != written.npos && section != 0) break;
  }
  header.description = stripped(header.description, " \t\n");
  return header;
}

}  // namespace psim::mcstas
