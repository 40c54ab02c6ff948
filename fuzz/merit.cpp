#include "fuzz/merit.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  psim::fuzz::try_merit({bytes, size});
  return 0;
}
