#include "lib/script/types.hpp"

#include <algorithm>
#include <bit>

namespace psim::script {

Types::Types() {
  int bytes = 1;
  for (const std::string name : {"char", "short", "int", "long"}) {
    add_scalar(Type::kInteger, name, bytes);
    add_scalar(Type::kInteger, "unsigned " + name, bytes, true);
    bytes *= 2;
  }
  boolean_ = add_scalar(Type::kInteger, "bool", 1, true);
  float_ = add_scalar(Type::kReal, "float", 4);
  double_ = add_scalar(Type::kReal, "double", 8);
  none_ = &all_.emplace_back(Type{Type::kVoid, "void"});
}

Type* Types::add_scalar(Type::Kind kind, std::string name, int bytes, bool is_unsigned) {
  return &all_.emplace_back(Type{kind, std::move(name), bytes, bytes, 1, is_unsigned});
}

const Type* Types::integer(int bytes, bool is_unsigned) const {
  return &all_[2 * std::countr_zero(static_cast<unsigned>(bytes)) + (is_unsigned ? 1 : 0)];
}

const Type* Types::pointer_to(const Type* element) {
  const Type*& known = derived_[{element, -1}];
  if (known == nullptr) {
    Type* pointer = add_scalar(Type::kPointer, element->name + "*", 8);
    pointer->element = element;
    known = pointer;
  }
  return known;
}

const Type* Types::array_of(const Type* element, int count) {
  const Type*& known = derived_[{element, count}];
  if (known == nullptr) {
    std::string name = element->name;
    name.insert(std::min(name.find('['), name.size()), "[" + (count > 0 ? std::to_string(count) : "") + "]");
    known = &all_.emplace_back(Type{Type::kArray, name, element->bytes * count, element->alignment,
                                    element->cells * count, false, element, count});
  }
  return known;
}

Type* Types::new_struct(const std::string& tag) {
  return &all_.emplace_back(Type{Type::kStruct, tag.empty() ? "struct" : "struct " + tag});
}

void Types::complete(Type& record, std::vector<Member> members) {
  const auto pad_to = [&](int alignment) {
    record.bytes = (record.bytes + alignment - 1) / alignment * alignment;
  };
  for (Member& member : members) {
    member.cell = record.cells;
    pad_to(member.type->alignment);
    record.cells += member.type->cells;
    record.bytes += member.type->bytes;
    record.alignment = std::max(record.alignment, member.type->alignment);
  }
  pad_to(record.alignment);
  record.members = std::move(members);
}

const Type* Types::promoted(const Type* type) const {
  return type->kind == Type::kInteger && type->bytes < 4 ? integer() : type;
}

const Type* Types::common(const Type* a, const Type* b) const {
  a = promoted(a);
  b = promoted(b);
  if (a->kind != b->kind) return a->kind == Type::kReal ? a : b;
  if (a->bytes != b->bytes) return a->bytes > b->bytes ? a : b;
  return a->is_unsigned ? a : b;
}

}  // namespace psim::script
