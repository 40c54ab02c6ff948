#include "lib/base/temporary_name.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <iterator>
#include <utility>

namespace psim {
namespace {

// A signal handler can take no mutex, and another thread may free a string while it reads. So the names are
// copied to a fixed table. A file that finds no room there is left to the next command on its output.
struct NameSlot {
  std::atomic<bool> is_taken, is_filled;
  std::array<char, PATH_MAX> path;
};
std::array<NameSlot, 32> name_slots;

}  // namespace

TemporaryName::TemporaryName(std::string path) : path_(std::move(path)) {
  for (int i = 0; i < std::ssize(name_slots) && path_.size() < PATH_MAX; ++i) {
    NameSlot& slot = name_slots[i];
    if (slot.is_taken.exchange(true)) continue;
    slot.path[path_.copy(slot.path.data(), path_.size())] = '\0';
    slot.is_filled = true;
    slot_ = i;
    return;
  }
}

TemporaryName::~TemporaryName() {
  if (slot_ >= 0) {
    name_slots[slot_].is_filled = false;
    name_slots[slot_].is_taken = false;
  }
  unlink(path_.c_str());
}

void remove_temporary_names() {
  for (NameSlot& slot : name_slots) {
    if (slot.is_filled.exchange(false)) unlink(slot.path.data());
  }
}

}  // namespace psim
