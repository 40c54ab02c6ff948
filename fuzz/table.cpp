#include "fuzz/table.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  psim::fuzz::try_table({bytes, size});
  return 0;
}
