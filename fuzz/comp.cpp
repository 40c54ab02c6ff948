#include "fuzz/comp.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  psim::fuzz::try_comp({bytes, size});
  return 0;
}
