// The Emitter writes one function's code for C's operators and conversions. It knows nothing of syntax.
#pragma once

#include <string_view>

#include "lib/script/contents.hpp"

namespace psim::script {

class Emitter {
 public:
  // `line` is the compiler's current line, for instructions and errors.
  Emitter(Contents& contents, Function& function, const int& line)
      : is_strict(!contents.options.plain_c),
        contents_(contents),
        types_(contents.types),
        function_(function),
        line_(line) {}

  Function& function() { return function_; }
  Location here() const { return below(function_.where, line_); }
  [[noreturn]] void fail(std::string_view message) const { throw UnsupportedError(here(), message); }

  // emitter.cpp appends code.
  void emit(Op op, int a = 0, int b = 0, int c = 0) { function_.code.push_back({op, a, b, c, line_}); }
  Operand emit_value(const Type* type, Op op, int b = 0, int c = 0);
  Operand emit_list(const Type* type, Op op, const std::vector<int>& list);
  int new_label() { return labels_++; }
  void place(int label) { emit(Op::kLabel, 0, label); }
  void jump(int label) { emit(Op::kJump, 0, label); }
  void jump_if(bool wanted, const Operand& condition, int label);
  std::size_t mark() const { return function_.code.size(); }
  // Takes out the code since a mark, to be dropped or pasted elsewhere.
  Code cut(std::size_t mark);
  void paste(const Code& code);
  // Charges the code since a mark to the script's steps.
  void spend_since(std::size_t mark);
  void finish();

  // emitter.cpp also handles the places of values.
  Operand temporary(const Type* type);
  Operand integer(std::int64_t value, int bytes = 4) const;
  // Returns the value of a scalar, or the address of an array's first element. A struct stays where it is.
  Operand load(const Operand& operand);
  int slot_of(const Operand& operand);
  // The value must have the target's type.
  void store(const Operand& target, const Operand& value);
  void clear(const Operand& target);
  Operand address_of(const Operand& object);
  Operand dereference(const Operand& pointer);
  // Returns the object that lies `cell` cells into an array or struct.
  Operand part_of(const Operand& whole, const Type* type, int cell);
  Operand call(const Function& callee, const std::vector<Operand>& arguments);

  // arithmetic.cpp handles operators and conversions.
  Operand compute(const Type* type, Op op, const Operand& a, const Operand& b);
  Operand compute(const Type* type, Op op, const Operand& a) { return compute(type, op, a, a); }
  // Converts as an assignment or a cast does.
  Operand convert(const Operand& operand, const Type* type);
  // Returns an int that is 0 or 1.
  Operand truth(const Operand& operand);
  Operand unary(char sign, const Operand& operand);
  Operand binary(std::string_view sign, const Operand& left, const Operand& right);
  // Returns the type of `condition ? a : b`.
  const Type* either_type(const Operand& a, const Operand& b);

  // If this is set, doubts.cpp refuses valid C that is seldom what its author means.
  bool is_strict;
  // Refuses a whole number that has lost a remainder, and is about to serve as a real one.
  void refuse_remainder(const Operand& number);
  // Refuses a `^` that could be meant as a power.
  void refuse_power(const Operand& left, const Operand& right);

 private:
  Operand advance(const Operand& pointer, const Operand& cells);
  int slot_of_address(const Operand& address);
  void copy(const Operand& target, const Operand& source);
  Operand wrap(const Operand& result);
  Operand convert_number(const Operand& number, const Type* type);
  Operand convert_pointer(const Operand& operand, const Type* type);
  Operand pointer_arithmetic(std::string_view sign, const Operand& left, const Operand& right);
  Operand compare(std::string_view sign, const Operand& left, const Operand& right);
  Operand divide(bool wants_remainder, const Operand& left, const Operand& right);
  Operand binary_numbers(std::string_view sign, Operand a, Operand b);
  std::optional<int> remainder_of(std::string_view sign, const Operand& left, const Operand& right);
  Operand load_from_ray(const Operand& variable);
  [[noreturn]] void refuse(std::string_view sign, const Operand& left, const Operand& right) const;

  Contents& contents_;
  Types& types_;
  Function& function_;
  const int& line_;
  int labels_ = 0;
};

}  // namespace psim::script
