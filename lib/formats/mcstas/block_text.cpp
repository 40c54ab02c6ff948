#include "lib/formats/mcstas/block_text.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "lib/script/lexer.hpp"

namespace psim::mcstas {
namespace {

// Returns whether the text starts with `%`, any number of backslashes, and then `}` or `include`.
bool starts_with_mark(std::string_view text) {
  if (!text.starts_with('%')) return false;
  text.remove_prefix(std::min(text.find_first_not_of('\\', 1), text.size()));
  return text.starts_with('}') || text.starts_with("include");
}

}  // namespace

std::string escaped_code(std::string_view code) {
  std::string escaped;
  while (!code.empty()) {
    const std::size_t gap = code[0] == '\n' ? 1 : script::space_length(code);
    const script::Lexeme lexeme = gap > 0 ? script::Lexeme{script::Token::kEnd, gap} : script::scan(code);
    std::string piece(code.substr(0, lexeme.length));
    if (lexeme.kind == script::Token::kString) {
      boost::replace_all(piece, "%}", "%\\175");
      boost::replace_all(piece, "%include", "%\\151nclude");
    }
    escaped += piece;
    code.remove_prefix(lexeme.length);
  }
  boost::replace_all(escaped, "%}", "% }");
  boost::replace_all(escaped, "%include", "% include");
  return escaped;
}

std::string escaped_text(std::string_view text) {
  std::string escaped;
  for (; !text.empty(); text.remove_prefix(1)) {
    escaped += text[0];
    if (starts_with_mark(text)) escaped += '\\';
  }
  return escaped;
}

std::string unescaped_text(std::string_view text) {
  std::string plain;
  for (; !text.empty(); text.remove_prefix(starts_with_mark(text) && text[1] == '\\' ? 2 : 1))
    plain += text[0];
  return plain;
}

}  // namespace psim::mcstas
