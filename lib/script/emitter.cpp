#include "lib/script/emitter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/script/compiler.hpp"

namespace psim::script {
namespace {

// Larger objects are copied and cleared by a loop.
constexpr int kMostUnrolledCells = 32;

}  // namespace

Operand Emitter::emit_value(const Type* type, Op op, int b, int c) {
  const Operand result = temporary(type);
  emit(op, result.cell(), b, c);
  return result;
}

Operand Emitter::emit_list(const Type* type, Op op, const std::vector<int>& list) {
  const auto first = static_cast<int>(function_.lists.size());
  function_.lists.insert(function_.lists.end(), list.begin(), list.end());
  return emit_value(type, op, first, static_cast<int>(list.size()));
}

void Emitter::jump_if(bool wanted, const Operand& condition, int label) {
  Operand value = load(condition);
  if (value.type->kind != Type::kInteger) value = truth(value);
  if (value.kind != Operand::kConstant) {
    emit(wanted ? Op::kJumpIf : Op::kJumpUnless, slot_of(value), label);
  } else if ((value.value->integer != 0) == wanted) {
    jump(label);
  }
}

Code Emitter::cut(std::size_t mark) {
  Code tail(function_.code.begin() + static_cast<std::ptrdiff_t>(mark), function_.code.end());
  function_.code.resize(mark);
  return tail;
}

void Emitter::paste(const Code& code) {
  function_.code.insert(function_.code.end(), code.begin(), code.end());
}

void Emitter::spend_since(std::size_t mark) {
  const std::size_t steps = 4 + function_.code.size() - mark;
  emit(Op::kSpend, 0, static_cast<int>(std::min<std::size_t>(steps, 1000000)));
}

void Emitter::finish() {
  emit(Op::kReturn);
  Code& code = function_.code;
  std::vector<int> targets(labels_);
  int kept = 0;
  for (const Instruction& instruction : code) {
    if (instruction.op == Op::kLabel) {
      targets[instruction.b] = kept;
    } else {
      code[kept++] = instruction;
    }
  }
  code.resize(kept);
  for (Instruction& instruction : code) {
    if (instruction.is_jump()) instruction.b = targets[instruction.b];
  }
  function_.is_defined = true;
}

Operand Emitter::temporary(const Type* type) {
  Operand result = Operand::variable(type, Operand::kFrame, function_.slots);
  result.is_variable = false;
  function_.slots += type->cells;
  if (function_.slots > kernel::kObjectCells) {
    fail(fmt::format("local variables hold more than {} values", kernel::kObjectCells));
  }
  return result;
}

Operand Emitter::integer(std::int64_t value, int bytes) const {
  return Operand::constant(types_.integer(bytes), kernel::integer_cell(value));
}

Operand Emitter::load(const Operand& operand) {
  const Type* type = operand.type;
  if (type->kind == Type::kVoid) fail("a value is needed here, but the expression gives none");
  if (operand.kind == Operand::kAllocation) return convert_pointer(operand, type);
  if (operand.kind == Operand::kConstant) return operand;
  if (operand.value) return Operand::constant(type, *operand.value);
  if (type->kind == Type::kArray) {
    Operand first = operand;
    if (operand.kind == Operand::kIndirect) {
      first = emit_value(types_.string(), Op::kNarrow, operand.begin, type->cells);
      first.static_root = operand.static_root;
    } else {
      first = {Operand::kAddress, type, operand.home, operand.cell(), type->cells};
    }
    first.type = types_.pointer_to(type->element);
    return first;
  }
  if (type->kind == Type::kStruct && type->cells == 0) fail(fmt::format("{} is not defined", type->name));
  if (type->kind == Type::kStruct || operand.kind == Operand::kAddress || !operand.is_variable)
    return operand;
  if (operand.kind == Operand::kIndirect) return emit_value(type, Op::kLoad, operand.begin);
  if (operand.home == Operand::kRay) return load_from_ray(operand);
  if (operand.home == Operand::kStatics) return emit_value(type, Op::kLoadStatic, operand.cell());
  Operand value = operand;
  value.is_variable = false;
  return value;
}

int Emitter::slot_of(const Operand& operand) {
  const Operand value = load(operand);
  if (value.kind == Operand::kAddress) return slot_of_address(value);
  if (value.kind != Operand::kConstant) return value.cell();
  const std::int64_t bits = value.value->integer;
  return emit_value(value.type, Op::kConstant, static_cast<int>(bits), static_cast<int>(bits >> 32)).cell();
}

int Emitter::slot_of_address(const Operand& address) {
  if (address.home == Operand::kStatics || address.home == Operand::kHeap) {
    const int space = address.home == Operand::kHeap ? kernel::kHeapSpace : kernel::kStaticSpace;
    const kernel::Pointer pointer{space, address.begin, address.size, address.offset};
    return slot_of(Operand::constant(address.type, pointer.cell()));
  }
  const Op op = address.home == Operand::kRay ? Op::kRayAddress : Op::kFrameAddress;
  const Operand first = emit_value(address.type, op, address.begin, address.size);
  return advance(first, integer(address.offset)).cell();
}

void Emitter::store(const Operand& target, const Operand& value) {
  if (!target.type->is_scalar()) return copy(target, value);
  const int slot = slot_of(value);
  if (target.kind == Operand::kIndirect) {
    emit(Op::kStore, slot, target.begin, target.static_root);
  } else if (target.home == Operand::kFrame) {
    emit(Op::kMove, target.cell(), slot, slot);
  } else {
    emit(target.home == Operand::kRay ? Op::kStoreRay : Op::kStoreStatic, slot, target.cell());
  }
}

void Emitter::copy(const Operand& target, const Operand& source) {
  const int cells = source.type->cells;
  if (cells > kMostUnrolledCells) {
    call(library_function(contents_, "__copy"), {address_of(target), address_of(source), integer(cells)});
    return;
  }
  const Type* bits = types_.integer(8);
  for (int i = 0; i < cells; ++i) store(part_of(target, bits, i), part_of(source, bits, i));
}

void Emitter::clear(const Operand& target) {
  const int cells = target.type->cells;
  if (cells > kMostUnrolledCells) {
    call(library_function(contents_, "__fill"), {address_of(target), integer(0), integer(cells)});
    return;
  }
  for (int i = 0; i < cells; ++i) store(part_of(target, types_.integer(8), i), integer(0, 8));
}

Operand Emitter::address_of(const Operand& object) {
  const Type* type = types_.pointer_to(object.type);
  if (object.kind != Operand::kIndirect) {
    return {Operand::kAddress, type, object.home, object.begin, object.size, object.offset};
  }
  Operand pointer{Operand::kObject, type, Operand::kFrame, object.begin, 1};
  pointer.static_root = object.static_root;
  return pointer;
}

Operand Emitter::dereference(const Operand& pointer) {
  Operand object = load(pointer);
  if (object.type->kind != Type::kPointer) {
    fail(fmt::format("a pointer or an array is needed here, not a value of type {}", object.type->name));
  }
  const Type* type = object.type->element;
  if (type->cells == 0) fail(fmt::format("cannot read through a pointer to {}", type->name));
  const bool is_address = object.kind == Operand::kAddress;
  if (is_address && object.home != Operand::kHeap && object.offset >= 0 &&
      object.offset + type->cells <= object.size) {
    object.kind = Operand::kObject;
  } else {
    const int root = is_address && object.home == Operand::kStatics ? object.begin : object.static_root;
    int slot = slot_of(object);
    // A struct is copied cell by cell, and the pointer may be one of those that change: n = *n.next.
    if (type->kind == Type::kStruct) slot = emit_value(object.type, Op::kMove, slot, slot).cell();
    object = {Operand::kIndirect, type, Operand::kFrame, slot};
    object.static_root = root;
  }
  object.type = type;
  object.is_variable = true;
  object.is_const = false;
  return object;
}

Operand Emitter::part_of(const Operand& whole, const Type* type, int cell) {
  Operand part = whole;
  part.type = type;
  part.value.reset();
  if (whole.kind == Operand::kIndirect) {
    part.begin = advance(address_of(whole), integer(cell)).cell();
  } else {
    part.begin = whole.cell();
    part.size = whole.type->cells;
    part.offset = cell;
  }
  return part;
}

Operand Emitter::advance(const Operand& pointer, const Operand& cells) {
  const bool is_address = pointer.kind == Operand::kAddress;
  if (cells.kind == Operand::kConstant) {
    const std::int64_t distance = cells.value->integer;
    if (distance == 0) return pointer;
    if (is_address && distance >= -pointer.offset && distance <= pointer.size - pointer.offset) {
      Operand moved = pointer;
      moved.offset += static_cast<int>(distance);
      return moved;
    }
  }
  Operand moved = compute(pointer.type, Op::kAdvance, pointer, cells);
  moved.static_root = is_address && pointer.home == Operand::kStatics ? pointer.begin : pointer.static_root;
  return moved;
}

Operand Emitter::call(const Function& callee, const std::vector<Operand>& arguments) {
  std::vector<int> list = {callee.number};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Operand value = convert(arguments[i], callee.parameters[i]);
    if (value.type->is_scalar()) {
      list.push_back(slot_of(value));
      continue;
    }
    const Operand passed = temporary(value.type);
    copy(passed, value);
    for (int cell = 0; cell < value.type->cells; ++cell) list.push_back(passed.cell() + cell);
  }
  return emit_list(callee.result, Op::kCall, list);
}

}  // namespace psim::script
