#pragma once

#include "lib/components/arguments.hpp"
#include "lib/data/table.hpp"

namespace psim {

// A builder calls this if a table's title puts its columns in an unusual order.
inline void note_named_columns(const Arguments& arguments) {
  arguments.note_correction("the columns that a table's title names");
  arguments.correct_mcstas("which reads a table's columns in their order, whatever their names");
}

// Returns `value` against `place`, from the file that a parameter names.
inline TabulatedFunction read_function(const Arguments& arguments, std::string_view name, Column place,
                                       Column value) {
  const auto& table = arguments.read<Table>(name);
  try {
    TabulatedFunction function(table, place, value);
    if (function.columns != CurveColumns{}) note_named_columns(arguments);
    return function;
  } catch (const InputError& error) {
    arguments.refuse(name, error.what());
  }
}

}  // namespace psim
