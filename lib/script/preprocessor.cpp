#include "lib/script/preprocessor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>

#include "lib/script/library.hpp"

namespace psim::script {
namespace {

constexpr std::size_t kMostExpandedTokens = 1000000;
constexpr int kDeepestExpansion = 200;
constexpr std::size_t kMostMacroParameters = 256;

template <class Names>
bool has_name(const Names& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

std::string spelling_of(std::span<const Token> tokens) {
  std::string text;
  for (const Token& token : tokens) text += (token.follows_space && !text.empty() ? " " : "") + token.text;
  return text;
}

Token as_string_literal(const Tokens& tokens) {
  std::string text = "\"";
  for (const char c : spelling_of(tokens)) {
    if (c == '"' || c == '\\') text += '\\';
    text += c;
  }
  return {Token::kString, text + '"'};
}

class Preprocessor {
 public:
  Preprocessor(const Source& source, const MacroContext& context, MacroChanges& changes)
      : where_(source.where), context_(context), changes_(changes), text_(tokenize(source.text)) {}

  Tokens run() {
    Input input{{}, true};
    Tokens tokens = expand(input);
    require_closed(own_conditions_);
    return tokens;
  }

 private:
  struct Input {
    Tokens pending;  // The next token is at the back. A kEnd marks the end of an expansion.
    bool continues_in_text;
  };

  [[noreturn]] void fail(int line, const std::string& message) const {
    throw UnsupportedError(below(where_, line), message);
  }

  bool is_active() const { return conditions_.empty() || conditions_.back().is_active; }

  const Macro* find(const std::string& name) const {
    if (const auto own = changes_.defined.find(name); own != changes_.defined.end()) return &own->second;
    return changes_.undefined.contains(name) ? nullptr : context_.inherited(name);
  }

  bool is_defined(const std::string& name) const { return find(name) != nullptr || library_constant(name); }

  std::optional<Token> take(Input& input) {
    while (!input.pending.empty()) {
      Token token = std::move(input.pending.back());
      input.pending.pop_back();
      if (token.kind != Token::kEnd) return token;
      expanding_.pop_back();
    }
    while (input.continues_in_text && next_ < text_.size()) {
      Token& token = text_[next_++];
      if (token.starts_line && token.text == "#") {
        const std::size_t first = next_;
        while (next_ < text_.size() && !text_[next_].starts_line) ++next_;
        if (next_ > first)
          handle_directive(text_[first], std::span(text_).subspan(first + 1, next_ - first - 1));
      } else if (is_active()) {
        return std::move(token);
      }
    }
    return std::nullopt;
  }

  Tokens expand(Input& input) {
    Tokens output;
    while (std::optional<Token> token = take(input)) {
      const Macro* macro = token->kind == Token::kName && !token->is_final ? find(token->text) : nullptr;
      if (macro != nullptr && has_name(expanding_, token->text)) token->is_final = true;
      if (macro != nullptr && !token->is_final) {
        count_expanded(macro->body, token->line);
        // The macro is copied, because a directive among its arguments may remove it.
        if (replace(*token, Macro(*macro), input)) continue;
      }
      output.push_back(std::move(*token));
    }
    return output;
  }

  Tokens expand_alone(const Tokens& tokens) {
    if (tokens.empty()) return {};
    if (++depth_ > kDeepestExpansion) fail(tokens[0].line, "macros are nested too deeply");
    count_expanded(tokens, tokens[0].line);
    Input input{{tokens.rbegin(), tokens.rend()}, false};
    Tokens output = expand(input);
    --depth_;
    return output;
  }

  // A long token counts as several.
  void count_expanded(std::span<const Token> tokens, int line) {
    for (const Token& token : tokens) changes_.expanded_tokens += 1 + token.text.size() / sizeof(Token);
    if (changes_.expanded_tokens > kMostExpandedTokens) fail(line, "macros expand to too much text");
  }

  // Returns false if the macro takes arguments and none follow.
  bool replace(const Token& name, const Macro& macro, Input& input) {
    std::vector<Tokens> arguments;
    if (macro.takes_arguments) {
      std::optional<Token> opening = take(input);
      if (!opening || opening->text != "(") {
        if (opening) input.pending.push_back(std::move(*opening));
        return false;
      }
      arguments = take_arguments(name, macro, input);
    }
    const Tokens replacement = substitute(name, macro, arguments);
    input.pending.emplace_back();
    input.pending.insert(input.pending.end(), replacement.rbegin(), replacement.rend());
    expanding_.push_back(name.text);
    if (std::ssize(expanding_) > kDeepestExpansion) fail(name.line, "macros are nested too deeply");
    return true;
  }

  std::vector<Tokens> take_arguments(const Token& name, const Macro& macro, Input& input) {
    const std::size_t wanted = macro.parameters.size();
    const bool is_variadic = has_name(macro.parameters, "__VA_ARGS__");
    std::vector<Tokens> arguments(1);
    for (int depth = 0;;) {
      std::optional<Token> token = take(input);
      if (!token) fail(name.line, fmt::format("the arguments of '{}' have no closing ')'", name.text));
      if (token->text == "(") ++depth;
      if (token->text == ")" && depth-- == 0) break;
      if (token->text == "," && depth == 0 && !(is_variadic && arguments.size() == wanted)) {
        arguments.emplace_back();
      } else {
        arguments.back().push_back(std::move(*token));
      }
    }
    if (is_variadic && arguments.size() + 1 == wanted) arguments.emplace_back();
    if (wanted == 0 && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
    if (arguments.size() != wanted) {
      fail(name.line, fmt::format("'{}' takes {} argument(s), not {}", name.text, wanted, arguments.size()));
    }
    return arguments;
  }

  Tokens substitute(const Token& name, const Macro& macro, const std::vector<Tokens>& arguments) {
    const Tokens& body = macro.body;
    const auto argument_at = [&](std::size_t i) -> const Tokens* {
      if (i >= body.size()) return nullptr;
      const auto found = std::ranges::find(macro.parameters, body[i].text);
      return found == macro.parameters.end() ? nullptr : &arguments[found - macro.parameters.begin()];
    };
    Tokens result;
    bool last_was_empty = true;
    for (std::size_t i = 0; i < body.size(); ++i) {
      if (body[i].text == "##") continue;
      const bool is_pasted = i > 0 && body[i - 1].text == "##";
      Tokens piece;
      if (const Tokens* argument = argument_at(i)) {
        const bool as_written = is_pasted || (i + 1 < body.size() && body[i + 1].text == "##");
        piece = as_written ? *argument : expand_alone(*argument);
        count_expanded(piece, name.line);
      } else {
        const Tokens* quoted = body[i].text == "#" ? argument_at(i + 1) : nullptr;
        piece = {quoted != nullptr ? as_string_literal(*quoted) : body[i]};
        piece[0].line = name.line;
        if (quoted != nullptr) {
          count_expanded(piece, name.line);
          ++i;
        }
      }
      const bool joins = is_pasted && !last_was_empty && !piece.empty();
      last_was_empty = piece.empty() && (last_was_empty || !is_pasted);
      if (joins) paste(result, piece[0]);
      result.insert(result.end(), piece.begin() + (joins ? 1 : 0), piece.end());
    }
    return result;
  }

  void paste(Tokens& tokens, const Token& right) {
    const std::string text = tokens.back().text + right.text;
    Tokens joined = tokenize(text);
    if (joined.empty()) fail(right.line, fmt::format("## cannot make the comment '{}'", text));
    count_expanded(joined, right.line);
    tokens.pop_back();
    for (Token& token : joined) {
      token.line = right.line;
      tokens.push_back(std::move(token));
    }
  }

  void handle_directive(const Token& directive, std::span<const Token> rest) {
    const std::string& word = directive.text;
    const int line = directive.line;
    if (word == "if" || word == "ifdef" || word == "ifndef") {
      const bool holds =
          is_active() && (word == "if" ? evaluate(line, rest)
                                       : is_defined(name_after(directive, rest)) == (word == "ifdef"));
      conditions_.push_back({below(where_, line), holds, holds || !is_active()});
    } else if (word == "elif" || word == "else" || word == "endif") {
      if (conditions_.empty()) fail(line, fmt::format("this #{} has no #if", word));
      OpenCondition& condition = conditions_.back();
      condition.is_active = !condition.is_settled && (word != "elif" || evaluate(line, rest));
      condition.is_settled = condition.is_settled || condition.is_active;
      if (word == "endif") conditions_.pop_back();
    } else if (is_active()) {
      handle_unconditional(directive, rest);
    }
  }

  void handle_unconditional(const Token& directive, std::span<const Token> rest) {
    const std::string& word = directive.text;
    if (word == "define") {
      const std::string& name = name_after(directive, rest);
      changes_.defined[name] = read_macro(directive.line, rest.subspan(1));
    } else if (word == "undef") {
      changes_.defined.erase(*changes_.undefined.insert(name_after(directive, rest)).first);
    } else if (word == "include") {
      if (!rest.empty() && rest[0].text == "<") return;
      fail(directive.line,
           fmt::format("scripts cannot #include {}; put its text in the setup", spelling_of(rest)));
    } else if (word == "error") {
      fail(directive.line, "#error " + spelling_of(rest));
    } else if (word == "warning") {
      warn(below(where_, directive.line), spelling_of(rest));
    } else if (word != "pragma") {
      fail(directive.line, fmt::format("unknown directive '#{}'. A comment starts with //.{}", word,
                                       did_you_mean(word, {"define", "undef", "ifdef", "ifndef", "endif"})));
    }
  }

  const std::string& name_after(const Token& directive, std::span<const Token> rest) const {
    if (rest.empty() || rest[0].kind != Token::kName) {
      fail(directive.line, fmt::format("#{} needs a name", directive.text));
    }
    return rest[0].text;
  }

  Macro read_macro(int line, std::span<const Token> rest) const {
    Macro macro;
    macro.takes_arguments = !rest.empty() && rest[0].text == "(" && !rest[0].follows_space;
    std::size_t i = 0;
    if (macro.takes_arguments) {
      for (i = 1; i < rest.size() && rest[i].text != ")"; ++i) {
        if (rest[i].text != ",")
          macro.parameters.push_back(rest[i].text == "..." ? "__VA_ARGS__" : rest[i].text);
      }
      if (i++ == rest.size()) fail(line, "the macro's parameters have no closing ')'");
      if (macro.parameters.size() > kMostMacroParameters)
        fail(line, fmt::format("a macro takes at most {} arguments", kMostMacroParameters));
    }
    macro.body.assign(rest.begin() + static_cast<std::ptrdiff_t>(i), rest.end());
    return macro;
  }

  bool evaluate(int line, std::span<const Token> condition) {
    if (condition.empty()) fail(line, "#if needs a condition");
    Tokens tokens;
    for (std::size_t i = 0; i < condition.size(); ++i) {
      if (condition[i].text != "defined") {
        tokens.push_back(condition[i]);
        continue;
      }
      const bool is_enclosed = i + 1 < condition.size() && condition[i + 1].text == "(";
      const std::string& name = name_after(condition[i], condition.subspan(i + (is_enclosed ? 2 : 1)));
      tokens.push_back({Token::kNumber, is_defined(name) ? "1" : "0", line});
      i += is_enclosed ? 3 : 1;
    }
    tokens = expand_alone(tokens);
    for (Token& token : tokens) {
      if (token.kind == Token::kName) token = {Token::kNumber, "0", line};
    }
    return context_.holds(std::move(tokens));
  }

  const Location& where_;
  const MacroContext& context_;
  MacroChanges& changes_;
  Tokens text_;
  std::size_t next_ = 0;
  std::vector<OpenCondition> own_conditions_;
  std::vector<OpenCondition>& conditions_ = context_.carried != nullptr ? *context_.carried : own_conditions_;
  std::vector<std::string> expanding_;
  int depth_ = 0;
};

}  // namespace

void require_closed(const std::vector<OpenCondition>& conditions) {
  if (!conditions.empty()) throw InputError(conditions.back().where, "this #if has no #endif");
}

Tokens preprocess(const Source& source, const MacroContext& context, MacroChanges& changes) {
  return Preprocessor(source, context, changes).run();
}

}  // namespace psim::script
