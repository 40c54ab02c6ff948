#include "lib/components/ncrystal/caller.hpp"

#include <NCrystal/ncrystal.h>
#include <fmt/core.h>

#include <iostream>
#include <mutex>

namespace psim::ncrystal {
namespace {

thread_local const Random* current_random = nullptr;

// NCrystal 3 has no handler for messages, and writes them to std::cout, where they would spoil --json.
class DivertedOutput : public std::streambuf {
 private:
  std::streambuf* target() const { return current_random != nullptr ? std::cerr.rdbuf() : usual_; }
  std::streamsize xsputn(const char* text, std::streamsize size) override {
    return target()->sputn(text, size);
  }
  int overflow(int character) override {
    return character == EOF ? 0 : target()->sputc(static_cast<char>(character));
  }
  int sync() override { return target()->pubsync(); }

  std::streambuf* usual_ = std::cout.rdbuf();
};

void set_up_library() {
  ncrystal_sethaltonerror(0);
  ncrystal_setquietonerror(1);
  ncrystal_setrandgen([] { return (*current_random)(); });
  // The buffer is never deleted, since std::cout outlives every static object.
  std::cout.rdbuf(new DivertedOutput);
}

}  // namespace

CallScope::CallScope(Random random) : random_(std::move(random)) {
  static std::once_flag is_set_up;
  std::call_once(is_set_up, set_up_library);
  current_random = &random_;
}

CallScope::~CallScope() { current_random = nullptr; }

std::string last_error() {
  return fmt::format("NCrystal {} says: {}", ncrystal_version_str(), ncrystal_lasterror());
}

}  // namespace psim::ncrystal
