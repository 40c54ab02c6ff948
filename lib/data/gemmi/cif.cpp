#include "lib/data/gemmi/cif.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <gemmi/cif.hpp>

#include "lib/base/error.hpp"
#include "lib/base/utf8.hpp"

namespace psim {
namespace {

// gemmi wants a block's heading first, ASCII outside quotes, and line feeds. Lines keep their numbers.
std::string strict_cif_text(const std::string& path, std::string_view text) {
  if (text.find('\0') != std::string_view::npos)
    throw InputError({path}, "this is UTF-16 or a binary file. Save it as plain text, in UTF-8.");
  if (text.substr(0, kByteOrderMark.size()) == kByteOrderMark) text.remove_prefix(kByteOrderMark.size());
  std::string strict = fmt::format("global_ {}\n", text);
  for (std::size_t i = 0; i + 1 < strict.size(); ++i) {
    if (strict[i] == '\r' && strict[i + 1] != '\n') strict[i] = '\n';
    if (static_cast<unsigned char>(strict[i]) > '~') strict[i] = '~';
  }
  // A field of text is closed in the first column, unless the whole file is indented.
  if (strict.find("\n;") != std::string::npos) return strict;
  for (std::size_t at = strict.find(';'); at != std::string::npos; at = strict.find(';', at + 1)) {
    const std::size_t before = strict.find_last_not_of(" \t", at - 1);
    if (strict[before] == '\n') std::swap(strict[before + 1], strict[at]);
  }
  return strict;
}

gemmi::cif::Document parse_cif(const std::string& path, const std::string& text) {
  gemmi::cif::Document document;
  try {
    gemmi::cif::parse_input(document, tao::pegtl::memory_input<>(text.data(), text.size(), ""));
  } catch (const tao::pegtl::parse_error& error) {
    // The message is ":LINE:COLUMN: reason".
    const std::string message = error.what();
    throw InputError({path, static_cast<int>(std::strtol(message.c_str() + 1, nullptr, 10))},
                     fmt::format("this breaks the syntax of CIF ({}). Give each tag its value and each loop "
                                 "whole rows, with closed quotes around any value that has a space.",
                                 message.substr(message.find(' ') + 1)));
  }
  return document;
}

std::string plain_tag(const std::string& tag) {
  std::string plain = gemmi::to_lower(tag);
  std::replace(plain.begin(), plain.end(), '.', '_');
  return plain;
}

CifValue cif_value(const std::string& raw, int line) {
  return {gemmi::cif::is_null(raw) ? raw : gemmi::trim_str(gemmi::cif::as_string(raw)), line};
}

}  // namespace

std::vector<CifBlock> read_cif_blocks(const std::string& path, const std::string& text) {
  const gemmi::cif::Document document = parse_cif(path, strict_cif_text(path, text));
  std::vector<CifBlock> blocks;
  for (const gemmi::cif::Block& parsed : document.blocks) {
    CifBlock& block = blocks.emplace_back();
    for (const gemmi::cif::Item& item : parsed.items) {
      if (item.type == gemmi::cif::ItemType::Pair) {
        if (item.pair[1].empty()) {
          throw InputError({path, item.line_number},
                           fmt::format("{} has no value. Give it one, or a question mark.", item.pair[0]));
        }
        block[plain_tag(item.pair[0])].push_back(cif_value(item.pair[1], item.line_number));
      } else if (item.type == gemmi::cif::ItemType::Loop) {
        const gemmi::cif::Loop& loop = item.loop;
        for (std::size_t column = 0; column < loop.width(); ++column) {
          std::vector<CifValue>& values = block[plain_tag(loop.tags[column])];
          for (std::size_t row = 0; row < loop.length(); ++row)
            values.push_back(cif_value(loop.val(row, column), item.line_number));
        }
      }
    }
  }
  return blocks;
}

}  // namespace psim
