// This file has guide.toml and direct.toml, each written by hand as one CUDA kernel that does nothing else.
// It is the yardstick for psim's generated kernels: run both on the same card, one after the other.
//   nvcc -std=c++20 -O3 -arch=native ceiling.cu -o ceiling && ./ceiling
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kSegments = 60, kSpectrumBins = 100, kPixels = 128;
constexpr int kSlots = 3 * (kSpectrumBins + kPixels * kPixels);  // A bin sums hits, p and p^2.
constexpr double kSpeedToWavenumber = 1.58825361e-3, kSpeedTimesWavelength = 3956.034;
constexpr double kSourceStrength = 1e12 * 1e4 * 0.06 * 0.06 * 8;

template <class T>
struct Segment {
  T cos, sin, offset, half_width, half_height, length, r0, qc, slope, edge, sharpness;
};
template <class T>
struct Ray {
  T x, y, z, vx, vy, vz, t, p;
};
template <class T>
__constant__ Segment<T> segments[kSegments];

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__device__ uint4 philox(uint64_t ray, uint32_t draw) {
  uint4 c{uint32_t(ray), uint32_t(ray >> 32), draw, 0};
  uint32_t k0 = 1, k1 = 2;
#pragma unroll
  for (int round = 0; round < 10; ++round, k0 += 0x9E3779B9, k1 += 0xBB67AE85)
    c = {__umulhi(0xCD9E8D57, c.z) ^ c.y ^ k0, 0xCD9E8D57 * c.z, __umulhi(0xD2511F53, c.x) ^ c.w ^ k1,
         0xD2511F53 * c.x};
  return c;
}

template <class T>
__device__ T uniform(uint32_t bits) {
  if constexpr (sizeof(T) == 8)
    return (bits + 0.5) * 0x1p-32;
  else
    return (T(bits >> 9) + T(0.5)) * T(0x1p-23);
}

template <class T>
__device__ Ray<T> emit(uint64_t id) {
  const uint4 a = philox(id, 0), b = philox(id, 1);
  const T x = T(0.06) * (uniform<T>(a.x) - T(0.5)), y = T(0.06) * (uniform<T>(a.y) - T(0.5));
  const T dx = T(0.03) * (uniform<T>(a.z) - T(0.5)) - x, dy = T(0.06) * (uniform<T>(a.w) - T(0.5)) - y;
  const T inverse = rsqrt(dx * dx + dy * dy + 4),
          v = T(kSpeedTimesWavelength) / (1 + 8 * uniform<T>(b.x)) * inverse;
  return {x, y, 0, v * dx, v * dy, v * 2, 0, T(0.03 * 0.06 * 4) * inverse * inverse * inverse * inverse};
}

template <class T>
__device__ void fly(Ray<T>& r, T dt) {
  r.x += r.vx * dt, r.y += r.vy * dt, r.z += r.vz * dt, r.t += dt;
}

template <class T>
__device__ bool pass(Ray<T>& r, const Segment<T>& g) {
  const T z = r.z - g.offset;
  r = {g.cos * r.x - g.sin * z,
       r.y,
       g.sin * r.x + g.cos * z,
       g.cos * r.vx - g.sin * r.vz,
       r.vy,
       g.sin * r.vx + g.cos * r.vz,
       r.t,
       r.p};
  const T slowness = 1 / r.vz;
  fly(r, -r.z * slowness);
  if (fabs(r.x) >= g.half_width || fabs(r.y) >= g.half_height) return false;
  for (;;) {
    // Only the walls ahead are tested: testing the one just left can loop for ever through rounding.
    const T exit = (g.length - r.z) * slowness, sx = copysign(T(1), r.vx), sy = copysign(T(1), r.vy);
    if (sx * (r.x + r.vx * exit) <= g.half_width && sy * (r.y + r.vy * exit) <= g.half_height) return true;
    const T tx = (g.half_width - sx * r.x) / fabs(r.vx), ty = (g.half_height - sy * r.y) / fabs(r.vy);
    const bool side = tx < ty;
    fly(r, side ? tx : ty);
    const T q = T(2 * kSpeedToWavenumber) * fabs(side ? r.vx : r.vy), beyond = (q - g.edge) * g.sharpness;
    if (side)
      r.vx = -r.vx;
    else
      r.vy = -r.vy;
    if (beyond > 10) return false;
    r.p *= q <= g.qc ? g.r0 : g.r0 / (1 + exp(2 * beyond)) * (1 - g.slope * (q - g.qc));
  }
}

__device__ void score(double* slots, int bin, double p) {
  atomicAdd(slots + 3 * bin, 1.0), atomicAdd(slots + 3 * bin + 1, p), atomicAdd(slots + 3 * bin + 2, p * p);
}

template <class T>
__device__ bool on_monitor(const Ray<T>& r) {
  return fabs(r.x) < T(0.025) && fabs(r.y) < T(0.04);
}

template <class T, int Count>
__global__ void trace(uint64_t ncount, double* slots) {
  __shared__ double spectrum[3 * kSpectrumBins];
  for (int i = threadIdx.x; i < 3 * kSpectrumBins; i += blockDim.x) spectrum[i] = 0;
  __syncthreads();
  for (uint64_t id = blockIdx.x * uint64_t(blockDim.x) + threadIdx.x; id < ncount;
       id += uint64_t(gridDim.x) * blockDim.x) {
    Ray<T> r = emit<T>(id);
    bool alive = true;
#pragma unroll 1
    for (int i = 0; i < Count && alive; ++i) alive = pass(r, segments<T>[i]);
    if (!alive) continue;
    fly(r, (T(Count ? 1.1 : 2) - r.z) / r.vz);
    if (!on_monitor(r)) continue;
    const int bin = (T(kSpeedTimesWavelength) * rsqrt(r.vx * r.vx + r.vy * r.vy + r.vz * r.vz) - 1) * T(12.5);
    if (bin >= 0 && bin < kSpectrumBins) score(spectrum, bin, r.p);
    fly(r, T(0.01) / r.vz);
    const int column = min(kPixels - 1, int((r.x + T(0.025)) * 2560)),
              row = min(kPixels - 1, int((r.y + T(0.04)) * 1600));
    if (on_monitor(r)) score(slots, kSpectrumBins + column * kPixels + row, r.p);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 3 * kSpectrumBins; i += blockDim.x) atomicAdd(slots + i, spectrum[i]);
}

template <class T, int Count>
void measure(const char* name) {
  Segment<T> table[kSegments];
  for (int i = 0; i < kSegments; ++i) {
    const double kink = i >= 1 && i <= 40 ? 1 / 2500.0 : 0;
    table[i] = {T(cos(kink)), T(sin(kink)), T(i ? 1.0005 : 2), T(0.015),  T(0.03),     1,
                T(0.99),      T(0.0219),    T(6.07),           T(0.0438), T(1 / 0.003)};
  }
  check(cudaMemcpyToSymbol(segments<T>, table, sizeof table));
  constexpr uint64_t ncount = 1 << 28;
  double* slots;
  cudaEvent_t start, stop;
  check(cudaMalloc(&slots, kSlots * sizeof(double))), check(cudaEventCreate(&start)),
      check(cudaEventCreate(&stop));
  float ms[5];
  for (float& time : ms) {
    check(cudaMemset(slots, 0, kSlots * sizeof(double))), check(cudaEventRecord(start));
    trace<T, Count><<<132 * 64, 128>>>(ncount, slots);
    check(cudaGetLastError()), check(cudaEventRecord(stop)), check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&time, start, stop));
  }
  std::sort(ms, ms + 5);
  std::vector<double> host(kSlots);
  check(cudaMemcpy(host.data(), slots, kSlots * sizeof(double), cudaMemcpyDeviceToHost)),
      check(cudaFree(slots));
  double weight = 0;
  for (int i = 3 * kSpectrumBins + 1; i < kSlots; i += 3) weight += host[i];
  std::printf("%-14s %.3g rays/s  psd %.5e n/s\n", name, ncount / ms[2] * 1e3,
              weight * kSourceStrength / ncount);
}

int main() {
  measure<double, kSegments>("guide double");
  measure<float, kSegments>("guide single");
  measure<double, 0>("direct double");
  measure<float, 0>("direct single");
}
