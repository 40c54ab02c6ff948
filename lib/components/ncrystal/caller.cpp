#include "lib/components/ncrystal/caller.hpp"

#include <NCrystal/ncrystal.h>
#include <fmt/core.h>

#include <iostream>
#include <mutex>

namespace psim::ncrystal {
namespace {

thread_local const Random* callers_random = nullptr;

// NCrystal 3 has no handler for messages, and writes them to std::cout, where they would spoil --json.
class DivertedOutput : public std::streambuf {
 private:
  std::streambuf* target() const { return callers_random != nullptr ? std::cerr.rdbuf() : usual_; }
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
  ncrystal_setrandgen([] { return (*callers_random)(); });
  std::cout.rdbuf(new DivertedOutput);  // never deleted: std::cout outlives every static object
}

}  // namespace

Caller::Caller(Random random) : random_(std::move(random)) {
  static std::once_flag is_set_up;
  std::call_once(is_set_up, set_up_library);
  callers_random = &random_;
}

Caller::~Caller() { callers_random = nullptr; }

std::string last_error() {
  return fmt::format("NCrystal {} says: {}", ncrystal_version_str(), ncrystal_lasterror());
}

}  // namespace psim::ncrystal
