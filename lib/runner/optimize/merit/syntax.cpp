#include "lib/runner/optimize/merit/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "lib/script/lexer.hpp"

namespace psim::optimize {
namespace {

using script::Token;
using TokenSpan = std::span<const Token>;

script::Tokens tokens_in(const script::Source& source) {
  constexpr int kMostDepth = 100;
  script::Tokens tokens = script::tokenize(source.text);
  std::erase_if(tokens, [](const Token& token) { return token.kind == Token::kEnd; });
  if (tokens.empty()) throw InputError(source.where, "it is empty. Give an expression.");
  int depth = 0;
  for (const Token& token : tokens) {
    if (token.kind == Token::kInvalid) throw InputError(source.where, script::fault_in(token.text));
    if (token.text == ";" || token.text == "{" || token.text == "}" || token.text == "#")
      throw InputError(source.where,
                       fmt::format("'{}' has no place in an expression. Remove it.", token.text));
    depth += token.text == "(" ? 1 : token.text == ")" ? -1 : 0;
    if (depth < 0) throw InputError(source.where, "a ')' has no '(' before it. Remove it, or add one.");
    if (depth > kMostDepth)
      throw InputError(source.where, fmt::format("it has brackets {} deep. Use fewer.", kMostDepth));
  }
  if (depth > 0) throw InputError(source.where, "a '(' is never closed. Add a ')'.");
  return tokens;
}

std::string text_of(TokenSpan tokens) {
  std::string text;
  for (const Token& token : tokens) text += (!text.empty() && token.follows_space ? " " : "") + token.text;
  return text;
}

// Returns the place of the ')' that closes the first token.
std::size_t end_of_brackets(TokenSpan tokens) {
  std::size_t end = 0;
  for (int depth = 1; depth > 0;) {
    ++end;
    depth += tokens[end].text == "(" ? 1 : tokens[end].text == ")" ? -1 : 0;
  }
  return end;
}

// Cuts the tokens wherever one of the words stands outside all brackets.
std::vector<TokenSpan> cut_at(TokenSpan tokens, std::initializer_list<std::string_view> words) {
  std::vector<TokenSpan> pieces;
  std::size_t first = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].text == "(") {
      i += end_of_brackets(tokens.subspan(i));
    } else if (std::ranges::count(words, tokens[i].text) > 0) {
      pieces.push_back(tokens.subspan(first, i - first));
      first = i + 1;
    }
  }
  pieces.push_back(tokens.subspan(first));
  return pieces;
}

class CallFinder {
 public:
  explicit CallFinder(Location where) : where_(std::move(where)) {}

  std::string without_calls(TokenSpan tokens) {
    static const std::map<std::string, BinFunction::Kind> kKinds = {{"bins_sum", BinFunction::Kind::kSum},
                                                                    {"bins_min", BinFunction::Kind::kMin},
                                                                    {"bins_max", BinFunction::Kind::kMax},
                                                                    {"chi2", BinFunction::Kind::kChi2}};
    script::Tokens kept;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      kept.push_back(tokens[i]);
      const auto kind = kKinds.find(tokens[i].text);
      if (kind == kKinds.end() || i + 1 == tokens.size() || tokens[i + 1].text != "(") continue;
      const std::size_t length = end_of_brackets(tokens.subspan(i + 1));
      kept.back().text =
          add_call(kind->first, kind->second, cut_at(tokens.subspan(i + 2, length - 1), {","}));
      i += length + 1;
    }
    return text_of(kept);
  }

  std::vector<BinFunction> calls;

 private:
  // Returns the call's name, and a space that keeps it apart from what follows.
  std::string add_call(const std::string& function, BinFunction::Kind kind,
                       std::vector<TokenSpan> arguments) {
    BinFunction call{.kind = kind};
    if (kind == BinFunction::Kind::kChi2) {
      if (arguments.size() < 2 || arguments[1].size() != 1 || arguments[1][0].kind != Token::kString)
        refuse_arguments(function, kind);
      call.file = script::unquoted(arguments[1][0]);
      arguments.erase(arguments.begin() + 1);
    }
    if (arguments.size() % 2 == 0 || arguments.size() > 5 ||
        std::ranges::any_of(arguments, &TokenSpan::empty))
      refuse_arguments(function, kind);
    call.expression = without_calls(arguments[0]);
    for (const TokenSpan limit : std::span(arguments).subspan(1)) call.limits.push_back(without_calls(limit));
    call.name = fmt::format("__{}_{}", function, calls.size());
    calls.push_back(call);
    return call.name + ' ';
  }

  [[noreturn]] void refuse_arguments(const std::string& function, BinFunction::Kind kind) const {
    throw InputError(
        where_,
        fmt::format("{0} has the wrong arguments. Write {0}(spectrum{1}), or {0}(spectrum{1}, low, high) "
                    "for a range. An image may have a second range.",
                    function, kind == BinFunction::Kind::kChi2 ? ", \"data.txt\"" : ""));
  }

  Location where_;
};

void add_comparisons(TokenSpan tokens, const Location& where, std::vector<Comparison>& comparisons) {
  const auto require_something = [&](TokenSpan side) {
    if (side.empty()) throw InputError(where, "an operator has nothing on one side. Complete the condition.");
  };
  const auto has = [&](std::initializer_list<std::string_view> words) {
    return cut_at(tokens, words).size() > 1;
  };
  require_something(tokens);
  if (tokens[0].text == "(" && end_of_brackets(tokens) + 1 == tokens.size())
    return add_comparisons(tokens.subspan(1, tokens.size() - 2), where, comparisons);
  if (has({"="}))
    throw InputError(where,
                     "'=' compares nothing. Use <= or >=, or let a variable follow the free parameters.");
  if (has({"&&"}) && !has({"||", "?", ","})) {
    for (const TokenSpan part : cut_at(tokens, {"&&"})) add_comparisons(part, where, comparisons);
    return;
  }
  const std::vector<TokenSpan> sides = cut_at(tokens, {"<", "<=", ">", ">="});
  if (sides.size() == 1 || has({"||", "?", ",", "==", "!=", "&", "|", "^"}))
    return comparisons.push_back({text_of(tokens), fmt::format("({}) ? 1 : -1", text_of(tokens)), false});
  // Unlike C, this takes a < b < c to mean both comparisons.
  std::ranges::for_each(sides, require_something);
  for (std::size_t i = 1; i < sides.size(); ++i) {
    const TokenSpan both(sides[i - 1].begin(), sides[i].end());
    const std::string& sign = both[sides[i - 1].size()].text;
    const bool is_less = sign[0] == '<';
    comparisons.push_back(
        {text_of(both),
         fmt::format("({}) - ({})", text_of(sides[is_less ? i : i - 1]), text_of(sides[is_less ? i - 1 : i])),
         sign.size() == 1});
  }
}

}  // namespace

ParsedFormula parse_formula(const script::Source& source) {
  CallFinder finder(source.where);
  std::string text = finder.without_calls(tokens_in(source));
  return {{std::move(text), source.where}, std::move(finder.calls)};
}

std::vector<Comparison> comparisons_in(const script::Source& condition) {
  std::vector<Comparison> comparisons;
  add_comparisons(tokens_in(condition), condition.where, comparisons);
  return comparisons;
}

}  // namespace psim::optimize
