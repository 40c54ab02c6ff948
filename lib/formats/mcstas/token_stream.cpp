#include "lib/formats/mcstas/token_stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "lib/script/lexer.hpp"

namespace psim::mcstas {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::string_view kInclude = "%include";

// McStas wants %} on a line of its own. Here it may also begin or end one, outside a // comment.
std::size_t end_of_block(std::string_view text) {
  bool is_first_line = true, follows_code = true, is_comment = false;
  for (std::size_t at = 2; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("%}")) {
      const std::size_t after = rest.find_first_not_of(" \t", 2);
      const bool ends_line = after == kNowhere || rest[after] == '\n';
      if (!follows_code || (!is_comment && (ends_line || is_first_line))) return at;
    }
    is_comment = is_comment || rest.starts_with("//");
    follows_code = follows_code || (rest[0] != ' ' && rest[0] != '\t');
    if (rest[0] == '\n') is_first_line = follows_code = is_comment = false;
  }
  return kNowhere;
}

// In McStas, % and a space start a comment too.
std::size_t gap_length(std::string_view text) {
  if (text[0] == '\n') return 1;
  if (text[0] == '%' && (text.size() == 1 || std::isspace(static_cast<unsigned char>(text[1])) != 0))
    return std::min(text.find('\n'), text.size());
  return script::space_length(text);
}

// Returns the word and its length.
std::pair<Word, std::size_t> scan_word(std::string_view text) {
  if (text.starts_with("%{")) {
    const std::size_t end = end_of_block(text);
    if (end == kNowhere) return {{Word::kInvalid, "this %{ has no closing %}"}, text.size()};
    return {{Word::kBlock, std::string(text.substr(2, end - 2))}, end + 2};
  }
  if (text.starts_with(kInclude)) return {{Word::kInclude, std::string(kInclude)}, kInclude.size()};
  const script::Lexeme lexeme = script::scan(text);
  const std::string spelling(text.substr(0, lexeme.length));
  switch (lexeme.kind) {
    case script::Token::kName: return {{Word::kName, spelling}, lexeme.length};
    case script::Token::kNumber: return {{Word::kNumber, spelling}, lexeme.length};
    case script::Token::kString: return {{Word::kString, spelling}, lexeme.length};
    case script::Token::kInvalid: return {{Word::kInvalid, script::fault_in(spelling)}, lexeme.length};
    default: return {{Word::kSign, spelling}, lexeme.length};
  }
}

}  // namespace

bool Word::is(std::string_view keyword_or_sign) const {
  return (kind == kName || kind == kSign) &&
         std::ranges::equal(text, keyword_or_sign,
                            [](unsigned char own, char capital) { return std::toupper(own) == capital; });
}

std::string Word::unquoted() const { return script::unquoted({script::Token::kString, text}); }

void TokenStream::OpenFile::advance() {
  const auto text = [&] { return std::string_view(rest.text).substr(offset); };
  const auto pass = [&](std::size_t length) {
    rest.where.line += static_cast<int>(std::count(text().begin(), text().begin() + length, '\n'));
    offset += length;
  };
  const std::size_t start = offset;
  for (std::size_t length = 0; !text().empty() && (length = gap_length(text())) > 0;) pass(length);
  if (text().empty()) {
    word = {Word::kEnd, "", rest.where};
    if (rest.text.ends_with('\n')) --word.where.line;
    return;
  }
  std::size_t length = 0;
  std::tie(word, length) = scan_word(text());
  word.where = rest.where;
  word.follows_space = offset > start;
  pass(length);
}

TokenStream::TokenStream(const script::Source& file, SourceFiles& files) : files_(files) {
  open_.emplace_back(file);
}

std::optional<Location> TokenStream::remainder() const {
  const auto unfinished = std::find_if(open_.rbegin(), open_.rend(),
                                       [](const auto& file) { return file.word.kind != Word::kEnd; });
  if (unfinished == open_.rend()) return std::nullopt;
  return unfinished->word.where;
}

const Word& TokenStream::peek() {
  for (;;) {
    OpenFile& file = open_.back();
    Word& word = file.word;
    word.where.component = component_;
    if (word.kind == Word::kInvalid)
      throw InputError(word.where, word.text + (word.text.ends_with('.') ? "" : "."));
    if (word.kind == Word::kEnd && open_.size() > 1) {
      open_.pop_back();
    } else if (word.kind == Word::kInclude) {
      const Location where = word.where;
      file.advance();
      const Word name = file.word;
      if (name.kind == Word::kInvalid) continue;  // The next pass refuses the invalid word.
      if (name.kind != Word::kString) throw InputError(where, "%include needs a file's name in quotes.");
      file.advance();
      include(name);
    } else {
      return word;
    }
  }
}

void TokenStream::include(const Word& directive) {
  files_.count_inclusion(directive.where);
  const std::string path = files_.find_instrument(directive.unquoted(), directive.where);
  std::string cycle;
  for (const OpenFile& file : open_) {
    const std::string& including = file.rest.where.file;
    if (!cycle.empty() || is_same_file(including, path)) cycle += including + " -> ";
  }
  if (!cycle.empty()) {
    throw InputError(directive.where,
                     fmt::format("the files include each other: {}{}. Remove one %include.", cycle, path));
  }
  open_.emplace_back(files_.load(path, directive.where));
}

Word TokenStream::take() {
  Word word = peek();
  if (word.kind != Word::kEnd) open_.back().advance();
  return word;
}

bool TokenStream::accept(std::string_view keyword_or_sign) {
  if (!at(keyword_or_sign)) return false;
  take();
  return true;
}

void TokenStream::expect(std::string_view keyword_or_sign) {
  if (!accept(keyword_or_sign))
    fail_expecting(fmt::format("'{}'", keyword_or_sign), {std::string(keyword_or_sign)});
}

Word TokenStream::expect(Word::Kind kind, std::string_view wanted) {
  // A name may begin with a digit, as 2nd_detector does.
  const std::string& text = peek().text;
  const bool is_name = peek().kind == Word::kNumber && text.find_first_of(".+-") == kNowhere &&
                       text.find_first_not_of("0123456789") != kNowhere;
  if (peek().kind != kind && !(kind == Word::kName && is_name)) fail_expecting(wanted);
  return take();
}

script::Source TokenStream::expect_code() {
  const Word block = expect(Word::kBlock, "%{");
  return {block.text, block.where};
}

std::string TokenStream::expect_label(std::string_view wanted) {
  return peek().kind == Word::kString ? take().unquoted() : expect(Word::kName, wanted).text;
}

void TokenStream::fail_expecting(std::string_view wanted, const std::vector<std::string>& keywords) {
  const Word& found = peek();
  if (found.kind == Word::kEnd) {
    throw InputError(found.where, fmt::format("expected {}, but the file ends. Is it cut short?", wanted));
  }
  throw InputError(
      found.where,
      fmt::format("expected {} before '{}'.{}", wanted, found.kind == Word::kBlock ? "%{" : found.text,
                  found.kind == Word::kName ? did_you_mean(found.text, keywords) : ""));
}

}  // namespace psim::mcstas
