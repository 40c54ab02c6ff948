#include "fuzz/instr.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  psim::fuzz::try_instr({bytes, size});
  return 0;
}
