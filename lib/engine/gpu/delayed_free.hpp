// NVRTC 13.0 has a use after free. One of its passes goes through a hash table while it adds to it, and so
// reads the old table after that has been freed. The result is right if that memory is left as it was.
// Otherwise the process dies, which befell one in five compilations of some kernels.
#pragma once

namespace psim::gpu {

// From now on, blocks that this library frees stay untouched for a while. `handle` comes from dlopen.
void delay_frees_of(void* handle);

}  // namespace psim::gpu
