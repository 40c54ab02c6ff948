// This part of the Compiler handles calls, of script functions and of those that are instructions.
#include <fmt/core.h>

#include <cstdlib>

#include "kernels/script/environment.hpp"
#include "lib/script/compiler.hpp"
#include "lib/script/library.hpp"

namespace psim::script {
namespace {

constexpr std::size_t kMostPrintArguments = 250;
// A printf costs many steps, so that an endless loop of them does not fill a disk.
constexpr int kStepsPerPrint = 1000;

kernel::PrintedKind printed_kind(const Type& type) {
  if (type.kind == Type::kReal) return kernel::kPrintedReal;
  if (type.holds_characters()) return kernel::kPrintedString;
  return type.is_unsigned ? kernel::kPrintedUnsigned : kernel::kPrintedInteger;
}

bool gives_pointer(const std::string& refused) {
  return refused.ends_with("open") || refused == "fgets" || refused == "tmpfile" || refused == "Open_File";
}

}  // namespace

Operand Compiler::call(const std::string& name) {
  // A variable does not hide a library function here: a parameter `energy` leaves energy() usable.
  const Symbol* symbol = find_symbol(name);
  const bool is_declared = symbol != nullptr && symbol->kind == Symbol::kFunction;
  const Function* callee = is_declared ? &contents_.functions[symbol->function] : nullptr;
  // A prototype that no definition follows is the library's.
  if (is_declared && !callee->is_defined && !defined_here_.contains(name) && is_library_call(name)) {
    if (!callee->is_library) contents_.called_in_library.insert(name);
    callee = nullptr;
  }
  // The library's own functions call the plain ones.
  if (callee == nullptr && contents_.options.particle == Particle::kXray && !vocabulary_.is_library) {
    const std::string for_photons = std::string(kPhotonPrefix) + name;
    if (find_library_function(for_photons)) callee = &library_function(contents_, for_photons);
  }
  if (callee == nullptr && find_library_function(name)) callee = &library_function(contents_, name);
  if (callee != nullptr) {
    const std::vector<Operand> values = arguments(name, callee->parameters.size(), callee->parameters.size());
    if (out().is_strict && callee->is_library && name.ends_with("abs") &&
        values[0].type->kind == Type::kReal) {
      throw SuspiciousValueError(
          out().here(),
          fmt::format("{0}() drops the fraction, so {0}(0.5) is 0; write fabs() to keep it", name));
    }
    return out().call(*callee, values);
  }
  for (const auto kind : {&Compiler::call_math, &Compiler::call_native, &Compiler::call_print,
                          &Compiler::call_file, &Compiler::call_system}) {
    if (const std::optional<Operand> result = (this->*kind)(name)) return *result;
  }
  if (symbol != nullptr || find_binding(name) || library_constant(name)) {
    fail(fmt::format("'{}' is not a function; a product needs a *", name));
  }
  if (const std::string refusal = why_refused(name); !refusal.empty()) return refused_call(name, refusal);
  fail_unknown(name);
}

// Under McStas's rules the call fails only if it is reached, since many instruments use files on request.
Operand Compiler::refused_call(const std::string& name, const std::string& message) {
  if (!contents_.options.mcstas_rules) fail(message);
  const Type* result = gives_pointer(name) ? types_.pointer_to(types_.none()) : types_.integer();
  const Operand nothing = out().emit_value(result, Op::kRefuse, contents_.refusal(message));
  for (int depth = 1; depth > 0; take()) {
    if (at_end()) fail_expecting("')'");
    depth += at("(") ? 1 : at(")") ? -1 : 0;
  }
  return nothing;
}

std::vector<Operand> Compiler::arguments(const std::string& name, std::size_t least, std::size_t most) {
  const int line = line_;
  std::vector<Operand> values;
  if (!at(")")) {
    do {
      const Operand value = assignment();
      values.push_back(value.kind == Operand::kAllocation ? value : out().load(value));
    } while (accept(","));
  }
  expect(")");
  line_ = line;
  if (values.size() < least || values.size() > most) {
    const bool too_few = values.size() < least;
    const std::string_view bound = least == most ? "" : too_few ? "at least " : "at most ";
    fail(fmt::format("'{}' takes {}{} argument(s), not {}", name, bound, too_few ? least : most,
                     values.size()));
  }
  return values;
}

std::optional<Operand> Compiler::call_math(const std::string& name) {
  const std::optional<MathFunction> math = find_math_function(name);
  if (!math) return std::nullopt;
  const Type* type = types_.real(math->is_single ? 4 : 8);
  std::vector<Operand> values = arguments(name, math->arguments, math->arguments);
  if (name.starts_with("floor") || name.starts_with("trunc"))
    values[0].remainder.reset();  // The author means to drop it.
  for (Operand& value : values) value = out().convert(value, type);
  return out().convert(out().compute(types_.real(), math->op, values.front(), values.back()), type);
}

std::optional<Operand> Compiler::call_native(const std::string& name) {
  const std::string for_photons = std::string(kPhotonPrefix) + name;
  const bool is_replaced = contents_.options.particle == Particle::kXray && is_library_call(for_photons);
  for (std::size_t number = 0; number < natives().size(); ++number) {
    const Native& native = natives()[number];
    if (native.script_name != (is_replaced ? for_photons : name)) continue;
    if (native.reads != 0 && !is_per_ray()) {
      if (name.starts_with("__")) fail_unknown("__fate");
      fail(fmt::format("{}() needs a ray, so it can stand only in a when or an extend", name));
    }
    std::vector<int> list = {static_cast<int>(number)};
    for (const Operand& value : arguments(name, native.arguments, native.arguments)) {
      list.push_back(out().slot_of(out().convert(value, types_.real())));
    }
    return out().emit_list(types_.real(), Op::kNative, list);
  }
  return std::nullopt;
}

std::optional<Operand> Compiler::call_print(const std::string& name) {
  const bool formats = name == "sprintf" || name == "snprintf";
  if (!formats && name != "printf" && name != "fprintf") return std::nullopt;
  const bool to_file = name == "fprintf" && !accept("stderr") && !accept("stdout");
  if (to_file && !contents_.options.mcstas_rules) fail("fprintf can write only to stderr or stdout");
  if (name == "fprintf" && !to_file) expect(",");
  const std::size_t least = name == "snprintf" ? 3 : formats || to_file ? 2 : 1;
  std::vector<Operand> values = arguments(name, least, kMostPrintArguments);
  if (to_file) values[0] = out().convert(values[0], types_.pointer_to(types_.none()));
  if (name == "sprintf") values.insert(values.begin() + 1, out().integer(-1, 8));
  if (formats) {
    values[0] = out().convert(values[0], types_.string());
    values[1] = out().convert(values[1], types_.integer(8, true));
  }
  Operand& format = values[formats ? 2 : to_file ? 1 : 0];
  format = out().convert(format, types_.string());
  std::vector<int> list;
  for (const Operand& value : values) {
    if (!value.type->is_scalar())
      fail(fmt::format("{} cannot print a value of type {}", name, value.type->name));
    list.insert(list.end(), {printed_kind(*value.type), out().slot_of(value)});
  }
  out().emit(Op::kSpend, 0, kStepsPerPrint);
  return out().emit_list(types_.integer(),
                         formats   ? Op::kFormat
                         : to_file ? Op::kPrintToFile
                                   : Op::kPrint,
                         list);
}

// McStas instruments write logs, and tables for their own components. Such files stay in memory.
std::optional<Operand> Compiler::call_file(const std::string& name) {
  if (!contents_.options.mcstas_rules) return std::nullopt;
  if (name == "fclose") {
    arguments(name, 1, 1);
    return out().integer(0, 4);
  }
  if (name != "fopen") return std::nullopt;
  std::vector<int> list;
  for (const Operand& text : arguments(name, 2, 2))
    list.push_back(out().slot_of(out().convert(text, types_.string())));
  return out().emit_list(types_.pointer_to(types_.none()), Op::kOpenFile, list);
}

// Scripts see an empty environment, so that a result follows from the instrument and its parameters.
Operand Compiler::environment_variable() {
  if (peek().kind != Token::kString) fail_expecting("a name in double quotes");
  const std::string name = joined_strings();
  expect(")");
  if (std::getenv(name.c_str()) != nullptr) {
    warn(out().here(),
         fmt::format("{} is set, but a script's getenv always gives NULL; use a parameter", name));
  }
  return Operand::constant(types_.string(), {});
}

// Reads an element and a byte. Memory has no bytes, so only characters can be set to other than zero.
Operand Compiler::memset_value() {
  const std::size_t start = out().mark();
  const Type* element = assignment().type;
  out().cut(start);
  expect(",");
  const Operand byte = arguments("memset", 1, 1)[0];
  if (element->bytes == element->cells) return out().convert(byte, types_.integer(1));
  if (byte.kind != Operand::kConstant || byte.value->integer != 0) {
    fail(fmt::format("memset can set {} only to 0; use a loop", element->name));
  }
  return byte;
}

Operand Compiler::unset_uservar() {
  const Operand variable = assignment();
  expect(")");
  if (!variable.is_variable || variable.home != Operand::kRay ||
      !contents_.watched_uservars.contains(variable.cell()))
    fail("__unset is psim's own; assign a value instead");
  out().store(variable, out().integer(kernel::kUnsetValue, 8));
  return Operand::constant(types_.none(), {});
}

std::optional<Operand> Compiler::call_system(const std::string& name) {
  const Type* any_pointer = types_.pointer_to(types_.none());
  const Type* wide = types_.integer(8);
  const auto only_argument = [&](const Type* type) {
    return out().slot_of(out().convert(arguments(name, 1, 1)[0], type));
  };
  if (name == "malloc")
    return Operand{Operand::kAllocation, any_pointer, Operand::kFrame, only_argument(wide)};
  if (name == "atof") return out().emit_value(types_.real(), Op::kParseReal, only_argument(types_.string()));
  if (name == "getenv") return environment_variable();
  if (name == "__component_value") return component_value();
  if (name == "__memset_value") return memset_value();
  if (name == "__read_table") {
    const std::vector<Operand> values = arguments(name, 2, 2);
    const int file = out().slot_of(out().convert(values[0], types_.string()));
    return out().emit_value(types_.pointer_to(types_.real()), Op::kReadTable, file,
                            out().slot_of(out().convert(values[1], wide)));
  }
  if (name == "__unset") return unset_uservar();
  if (name == "free") {
    out().emit(Op::kFree, only_argument(any_pointer));
  } else if (name == "exit") {
    out().emit(Op::kExit, only_argument(types_.integer()));
  } else if (name == "mcset_ncount") {
    out().emit(Op::kSetNcount, only_argument(wide));
  } else {
    return std::nullopt;
  }
  return Operand::constant(types_.none(), {});
}

}  // namespace psim::script
