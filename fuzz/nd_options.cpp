#include "fuzz/nd_options.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  psim::fuzz::try_nd_options({bytes, size});
  return 0;
}
