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
  int cell;  // from the start of the struct
};

// Each type exists once in its Types, so equal types have equal addresses.
struct Type {
  enum Kind { kVoid, kInteger, kReal, kPointer, kArray, kStruct };

  Kind kind;
  std::string name;
  int bytes = 0;  // what sizeof gives, as on 64-bit Linux
  int alignment = 1;
  int cells = 0;  // what it takes here: one for each scalar. 0 for an incomplete type
  bool is_unsigned = false;
  const Type* element = nullptr;  // of a pointer or an array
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

  // C's integer promotion, and its usual arithmetic conversions.
  const Type* promoted(const Type* type) const;
  const Type* common(const Type* a, const Type* b) const;

 private:
  Type* add_scalar(Type::Kind kind, std::string name, int bytes, bool is_unsigned = false);

  std::deque<Type> all_;  // the eight integer types first
  const Type *none_, *boolean_, *float_, *double_;
  std::map<std::pair<const Type*, int>, const Type*> derived_;  // by element and count; -1 for a pointer
};

}  // namespace psim::script
