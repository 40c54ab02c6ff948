// Lets clang-tidy read the headers that otherwise only NVRTC sees, by declaring what they use of CUDA.
#define __shared__

struct Index {
  unsigned x;
};
extern const Index threadIdx, blockIdx, blockDim, gridDim;

int min(int, int);
int max(int, int);
int __popc(unsigned);
int __ffs(unsigned);
void __syncthreads();
void __syncwarp();
int __syncthreads_or(int);
unsigned long __cvta_generic_to_global(const void*);
bool __any_sync(unsigned, bool);
unsigned __ballot_sync(unsigned, bool);
unsigned __match_any_sync(unsigned, unsigned long long);
template <class T>
T __shfl_sync(unsigned, T, int);
template <class T>
T __shfl_xor_sync(unsigned, T, int);
template <class T>
T __ldcg(const T*);
unsigned atomicAdd(unsigned*, unsigned);
template <class T>
T atomicAdd(T*, T);
template <class T>
T atomicOr(T*, T);
template <class T>
T atomicMax(T*, T);
template <class T>
T atomicCAS(T*, T, T);

#include "kernels/gpu/thread.hpp"
#include "kernels/script/device.hpp"
