#include "fuzz/mesh.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  psim::fuzz::try_mesh({bytes, size});
  return 0;
}
