// The Compiler turns one source into code, in a single pass.
#pragma once

#include <optional>

#include "lib/script/emitter.hpp"

namespace psim::script {

// A Vocabulary holds the names that a source has besides the shared ones.
struct Vocabulary {
  const Bindings* bindings = nullptr;
  const std::vector<std::string>* outputs = nullptr;  // This is null unless the script runs for each ray.
  bool is_library = false;                            // The library sees none of the user's names.
  std::vector<OpenCondition>* carried_conditions = nullptr;  // An #if may span the pieces of a setup.
};

class Compiler {
 public:
  Compiler(Contents& contents, const Source& source, const Vocabulary& vocabulary);

  // Each of these compiles the whole source. What a setup declares goes into `scope`.
  Function compile_setup(Scope& scope);
  Function compile_expression(bool wants_whole_number);
  Function compile_condition();
  Function compile_statements();
  void compile_uservars();

  // Lists the bindings that a per-ray script reads, in the order of its kLoadBinding numbers.
  const std::vector<int>& bindings_read() const { return bindings_read_; }

 private:
  struct Specifiers {
    const Type* type = nullptr;
    bool is_const = false, is_static = false, is_extern = false, is_typedef = false;
  };

  struct Declarator {
    std::string name;
    const Type* type = nullptr;  // For a function, this is the type of its result.
    bool is_const = false;
    bool is_function = false;
    std::vector<Declarator> parameters;
  };

  struct Initial {
    int cell;
    Operand value;
  };

  struct Switch {
    const Type* type;
    std::map<std::int64_t, int> labels;
    std::optional<int> default_label;
  };

  // A Body holds the state that starts afresh in each function.
  struct Body {
    Body(Contents& contents, Function& function, const int& line) : emitter(contents, function, line) {}
    Emitter emitter;
    std::vector<Scope> scopes;
    std::optional<int> break_label, continue_label;
    Switch* cases = nullptr;
  };

  // Counts the depth of the parser's recursion, to keep it within the stack.
  class Nesting {
   public:
    explicit Nesting(Compiler& compiler);
    ~Nesting() { --depth_; }

   private:
    int& depth_;
  };

  Compiler(Contents& contents, const Location& where, Tokens tokens);

  // compiler.cpp handles tokens.
  Emitter& out() { return body_->emitter; }
  [[noreturn]] void fail(std::string_view message) { out().fail(message); }
  [[noreturn]] void fail_expecting(std::string_view wanted);
  const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  const Token& take();
  bool at(std::string_view text) const { return peek().text == text; }
  bool at_end() const { return peek().kind == Token::kEnd; }
  bool accept(std::string_view text);
  void expect(std::string_view text);
  const std::string& expect_name();
  void set_tokens(Tokens tokens);
  const Macro* inherited_macro(const std::string& name) const;
  Operand whole_expression();
  Function finish(const Operand& result);

  // names.cpp looks up names.
  bool is_per_ray() const { return vocabulary_.outputs != nullptr; }
  bool is_top_level() const { return body_->scopes.empty(); }
  Scope& innermost_scope() { return is_top_level() ? *top_scope_ : body_->scopes.back(); }
  std::vector<const Scope*> visible_scopes() const;
  const Symbol* find_symbol(const std::string& name) const;
  std::optional<int> find_binding(const std::string& name) const;
  const Type* find_type(const std::string& name) const;
  void declare(const std::string& name, const Symbol& symbol);
  Operand named_value(const std::string& name);
  std::optional<Operand> ray_value(const std::string& name);
  Operand binding_value(int index);
  Operand component_value();
  std::string explain_unknown(const std::string& name);
  [[noreturn]] void fail_unknown(const std::string& name) { fail(explain_unknown(name)); }

  // expressions.cpp compiles expressions.
  Operand expression();
  Operand assignment();
  Operand assign(const Operand& target, const Operand& value);
  Operand conditional();
  Operand binary(int least_precedence);
  Operand logical(bool is_or, const Operand& left, int precedence);
  Operand unary();
  Operand size_of(bool in_cells);
  Operand postfix();
  Operand member(const Operand& record);
  Operand primary();
  std::int64_t constant_integer(std::string_view purpose);

  // literals.cpp compiles literals.
  Operand number(const std::string& text);
  Operand character(const Token& token);
  std::string joined_strings();
  Operand string_literal();

  // calls.cpp compiles calls.
  Operand call(const std::string& name);
  std::vector<Operand> arguments(const std::string& name, std::size_t least, std::size_t most);
  std::optional<Operand> call_math(const std::string& name);
  std::optional<Operand> call_native(const std::string& name);
  std::optional<Operand> call_print(const std::string& name);
  std::optional<Operand> call_file(const std::string& name);
  Operand refused_call(const std::string& name, const std::string& message);
  Operand environment_variable();
  Operand memset_value();
  Operand unset_uservar();
  std::optional<Operand> call_system(const std::string& name);

  // statements.cpp compiles statements.
  void statement();
  void block();
  void case_labels();
  void if_statement();
  void loop(const Code& step, std::size_t start, int top, int end);
  void loop_body(int end);
  void while_statement();
  void do_statement();
  void for_statement();
  void switch_statement();
  void return_statement();
  void end_statement();

  // declarators.cpp reads types.
  bool starts_type(const Token& token) const;
  Specifiers specifiers();
  const Type* basic_type(const std::vector<std::string>& words);
  const Type* struct_type();
  std::vector<Member> struct_members();
  const Type* enum_type();
  Declarator declarator(const Specifiers& base);
  const Type* array_suffixes(const Type* element);
  const Type* checked_array(const Type* element, std::int64_t count);
  std::vector<Declarator> parameters();
  const Type* type_name();

  // declarations.cpp compiles declarations.
  void find_definitions();
  void declaration();
  Function& declare_function(const Declarator& declared);
  void define_function(const Declarator& declared);
  void define_variable(const Specifiers& base, const Declarator& declared);
  void define_static(const Declarator& declared);
  void initialise(const Declarator& declared, bool is_shared);
  Operand allocate(const Declarator& declared, const Type* type, bool is_shared);
  int initial_value(const Type* type, int cell, std::vector<Initial>& values);
  int initial_parts(const Type* type, int cell, bool is_braced, std::vector<Initial>& values);
  int designated_index(const Type* type);

  Contents& contents_;
  Types& types_;
  Vocabulary vocabulary_;
  Tokens tokens_;
  MacroChanges macro_changes_;
  std::size_t next_ = 0;
  int line_ = 0;
  int depth_ = 0;
  Function script_;
  Body script_body_{contents_, script_, line_};
  Body* body_ = &script_body_;
  Scope* top_scope_ = nullptr;          // A setup declares its top-level names here.
  std::set<std::string> defined_here_;  // The setup defines these functions, perhaps further on.
  bool runs_once_ = false;              // The source is an expression, whose strings need not outlive it.
  std::vector<int> bindings_read_;
  std::optional<Operand> pending_initial_;  // This value was read ahead, for a part of the current aggregate.
};

// Returns a function of library.cpp, which is compiled when it is first asked for.
const Function& library_function(Contents& contents, const std::string& name);

}  // namespace psim::script
