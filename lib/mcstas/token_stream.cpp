#include "lib/mcstas/token_stream.hpp"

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
  for (std::size_t end = text.find("%}", 2); end != kNowhere; end = text.find("%}", end + 2)) {
    const std::size_t line = text.rfind('\n', end) + 1;  // 0 if there is none
    const std::string_view before = text.substr(line, end - line);
    const std::size_t after = text.find_first_not_of(" \t", end + 2);
    const bool ends_line = after == kNowhere || text[after] == '\n';
    if (before.find_first_not_of(" \t") == kNowhere) return end;
    if ((ends_line || line == 0) && before.find("//") == kNowhere) return end;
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

// Gives the word's length too.
std::pair<Word, std::size_t> scan_word(std::string_view text) {
  if (text.starts_with("%{")) {
    const std::size_t end = end_of_block(text);
    if (end == kNowhere) return {{Word::kUnclosed, "this %{ has no closing %}"}, text.size()};
    return {{Word::kBlock, std::string(text.substr(2, end - 2))}, end + 2};
  }
  if (text.starts_with(kInclude)) return {{Word::kInclude, std::string(kInclude)}, kInclude.size()};
  const script::Lexeme lexeme = script::scan(text);
  const std::string spelling(text.substr(0, lexeme.length));
  if (spelling == "/*") return {{Word::kUnclosed, "this comment has no closing */"}, text.size()};
  if (spelling == "\"") return {{Word::kUnclosed, "this quotation does not end on its line"}, text.size()};
  switch (lexeme.kind) {
    case script::Token::kName: return {{Word::kName, spelling}, lexeme.length};
    case script::Token::kNumber: return {{Word::kNumber, spelling}, lexeme.length};
    case script::Token::kString: return {{Word::kString, spelling}, lexeme.length};
    default: return {{Word::kSign, spelling}, lexeme.length};
  }
}

std::vector<Word> words_of(const script::Source& file) {
  std::vector<Word> words;
  Location where = file.where;
  bool follows_space = false;
  for (std::string_view text = file.text; !text.empty();) {
    std::size_t length = gap_length(text);
    if (length > 0) {
      follows_space = true;
    } else {
      std::tie(words.emplace_back(), length) = scan_word(text);
      words.back().where = where;
      words.back().follows_space = follows_space;
      follows_space = false;
    }
    where.line += static_cast<int>(std::count(text.begin(), text.begin() + length, '\n'));
    text.remove_prefix(length);
  }
  if (file.text.ends_with('\n')) --where.line;
  words.push_back({Word::kEnd, "", where});
  return words;
}

}  // namespace

bool Word::is(std::string_view keyword_or_sign) const {
  return (kind == kName || kind == kSign) &&
         std::equal(text.begin(), text.end(), keyword_or_sign.begin(), keyword_or_sign.end(),
                    [](unsigned char own, char capital) { return std::toupper(own) == capital; });
}

std::string Word::unquoted() const { return script::unquoted({script::Token::kString, text}); }

TokenStream::TokenStream(const script::Source& file, SourceFiles& files) : files_(files) {
  open_.push_back({words_of(file)});
}

const Word& TokenStream::peek() {
  for (;;) {
    OpenFile& file = open_.back();
    Word& word = file.words[file.next];
    word.where.component = component_;
    if (word.kind == Word::kUnclosed) throw InputError(word.where, word.text + '.');
    if (word.kind == Word::kEnd && open_.size() > 1) {
      open_.pop_back();
    } else if (word.kind == Word::kInclude) {
      const Word name = file.words[file.next + 1];
      if (name.kind != Word::kString) throw InputError(word.where, "%include needs a file's name in quotes.");
      file.next += 2;
      include(name);
    } else {
      return word;
    }
  }
}

void TokenStream::include(const Word& directive) {
  const std::string path = files_.find_instrument(directive.unquoted(), directive.where);
  std::string cycle;
  for (const OpenFile& file : open_) {
    const std::string& including = file.words.back().where.file;
    if (!cycle.empty() || is_same_file(including, path)) cycle += including + " -> ";
  }
  if (!cycle.empty()) {
    throw InputError(directive.where,
                     fmt::format("the files include each other: {}{}. Remove one %include.", cycle, path));
  }
  open_.push_back({words_of(files_.load(path, directive.where))});
}

Word TokenStream::take() {
  Word word = peek();
  if (word.kind != Word::kEnd) ++open_.back().next;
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
  if (peek().kind != kind) fail_expecting(wanted);
  return take();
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
