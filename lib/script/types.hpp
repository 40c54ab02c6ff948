#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

namespace psim::script {

struct Type;

struct Member {
  std::string name;
  const Type* type;
  int cell;  // Cells count from the start of the struct.
};

// Each type exists once in its Types, so equal types have equal addresses.
struct Type {
  enum Kind { kVoid, kInteger, kReal, kPointer, kArray, kStruct };

  Kind kind;
  std::string name;
  int bytes = 0;  // sizeof gives this, as on 64-bit Linux.
  int alignment = 1;
  int cells = 0;  // Each scalar takes one cell. An incomplete type has none.
  bool is_unsigned = false;
  const Type* element = nullptr;  // Only a pointer or an array has an element type.
  int count = 0;
  std::vector<Member> members;

  bool is_number() const { return kind == kInteger || kind == kReal; }
  bool is_scalar() const { return is_number() || kind == kPointer; }
  bool holds_characters() const {
    return element != nullptr && element->kind == kInteger && element->bytes == 1;
  }
};

class Types {
 public:
  Types();

  const Type* none() const { return none_; }
  const Type* boolean() const { return boolean_; }
  const Type* integer(int bytes = 4, bool is_unsigned = false) const;
  const Type* real(int bytes = 8) const { return bytes == 4 ? float_ : double_; }
  const Type* string() { return pointer_to(integer(1)); }

  const Type* pointer_to(const Type* element);
  // A count of 0 leaves the size open.
  const Type* array_of(const Type* element, int count);
  Type* new_struct(const std::string& tag);
  static void complete(Type& record, std::vector<Member> members);

  // These apply C's integer promotion and its usual arithmetic conversions.
  const Type* promoted(const Type* type) const;
  const Type* common(const Type* a, const Type* b) const;

 private:
  Type* add_scalar(Type::Kind kind, std::string name, int bytes, bool is_unsigned = false);

  std::deque<Type> all_;  // The eight integer types come first.
  const Type *none_, *boolean_, *float_, *double_;
  // The key is the element and the count, which is -1 for a pointer.
  std::map<std::pair<const Type*, int>, const Type*> derived_;
};

}  // namespace psim::script
