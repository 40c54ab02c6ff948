#include "fuzz/script.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  psim::fuzz::try_script({bytes, size});
  return 0;
}
