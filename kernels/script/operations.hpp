// The constant folder, the interpreter and the GPU all do the arithmetic of scripts with these functions. An
// integer of any type is held in 64 bits, extended by its sign if it has one; a float is held as a double.
#pragma once

#ifndef __CUDACC__
#include <cmath>  // Not every compiler has the Bessel functions built in.
#endif

#include "kernels/script/memory.hpp"

namespace psim::kernel::operation {

// The GPU's compiler would fuse a product with a following sum, and round once where C rounds twice.
#ifdef __CUDACC__
PSIM_FN double sum(double a, double b) { return __dadd_rn(a, b); }
PSIM_FN double product(double a, double b) { return __dmul_rn(a, b); }
#else
PSIM_FN double sum(double a, double b) { return a + b; }
PSIM_FN double product(double a, double b) { return a * b; }
#endif

// C leaves the result undefined beyond the range of the integer, and processors differ there.
PSIM_FN I64 truncate(double x) { return x > -0x1p63 && x < 0x1p63 ? I64(x) : I64(1ULL << 63); }

// Each operation computes its result from the cells a and b. The caller has checked that a divisor is not 0.
#define PSIM_SCRIPT_OPERATIONS(X)                                                                 \
  X(Move, a)                                                                                      \
  X(Add, integer_cell(U64(a.integer) + U64(b.integer)))                                           \
  X(Subtract, integer_cell(U64(a.integer) - U64(b.integer)))                                      \
  X(Multiply, integer_cell(U64(a.integer) * U64(b.integer)))                                      \
  X(Divide, integer_cell(b.integer == -1 ? I64(0 - U64(a.integer)) : a.integer / b.integer))      \
  X(Remainder, integer_cell(b.integer == -1 ? 0 : a.integer % b.integer))                         \
  X(DivideUnsigned, integer_cell(U64(a.integer) / U64(b.integer)))                                \
  X(RemainderUnsigned, integer_cell(U64(a.integer) % U64(b.integer)))                             \
  X(And, integer_cell(a.integer& b.integer))                                                      \
  X(Or, integer_cell(a.integer | b.integer))                                                      \
  X(Xor, integer_cell(a.integer ^ b.integer))                                                     \
  X(ShiftLeft, integer_cell(U64(a.integer) << (b.integer & 63)))                                  \
  X(ShiftRight, integer_cell(a.integer >> (b.integer & 63)))                                      \
  X(ShiftRightUnsigned, integer_cell(U64(a.integer) >> (b.integer & 63)))                         \
  X(Equal, integer_cell(a.integer == b.integer))                                                  \
  X(NotEqual, integer_cell(a.integer != b.integer))                                               \
  X(Less, integer_cell(a.integer < b.integer))                                                    \
  X(AtMost, integer_cell(a.integer <= b.integer))                                                 \
  X(LessUnsigned, integer_cell(U64(a.integer) < U64(b.integer)))                                  \
  X(AtMostUnsigned, integer_cell(U64(a.integer) <= U64(b.integer)))                               \
  X(AddReal, real_cell(sum(a.real, b.real)))                                                      \
  X(SubtractReal, real_cell(sum(a.real, -b.real)))                                                \
  X(MultiplyReal, real_cell(product(a.real, b.real)))                                             \
  X(DivideReal, real_cell(a.real / b.real))                                                       \
  X(NegateReal, real_cell(-a.real))                                                               \
  X(EqualReal, integer_cell(a.real == b.real))                                                    \
  X(NotEqualReal, integer_cell(a.real != b.real))                                                 \
  X(LessReal, integer_cell(a.real < b.real))                                                      \
  X(AtMostReal, integer_cell(a.real <= b.real))                                                   \
  X(ToChar, integer_cell(((a.integer & 0xff) ^ 0x80) - 0x80))                                     \
  X(ToShort, integer_cell(short(a.integer)))                                                      \
  X(ToInt, integer_cell(int(a.integer)))                                                          \
  X(ToFloat, real_cell(float(a.real)))                                                            \
  X(IntegerToReal, real_cell(double(a.integer)))                                                  \
  X(UnsignedToReal, real_cell(double(U64(a.integer))))                                            \
  X(RealToInteger, integer_cell(truncate(a.real)))                                                \
  X(RealToUnsigned, integer_cell(a.real < 0x1p63 ? truncate(a.real) : truncate(a.real - 0x1p64))) \
  X(Advance, Pointer::from(a).advanced(b.integer).cell())                                         \
  X(Address, integer_cell(Pointer::from(a).address()))

// These lists name the functions of math.h with one argument and with two.
// clang-format off
#define PSIM_SCRIPT_UNARY_MATH(X)                                                                          \
  X(Sin, sin) X(Cos, cos) X(Tan, tan) X(Asin, asin) X(Acos, acos) X(Atan, atan) X(Sinh, sinh) X(Cosh, cosh) \
  X(Tanh, tanh) X(Asinh, asinh) X(Acosh, acosh) X(Atanh, atanh) X(Exp, exp) X(Exp2, exp2) X(Expm1, expm1)  \
  X(Log, log) X(Log2, log2) X(Log10, log10) X(Log1p, log1p) X(Sqrt, sqrt) X(Cbrt, cbrt) X(Fabs, fabs)      \
  X(Floor, floor) X(Ceil, ceil) X(Round, round) X(Trunc, trunc) X(Rint, rint) X(Nearbyint, nearbyint)      \
  X(Erf, erf) X(Erfc, erfc) X(Tgamma, tgamma) X(Lgamma, lgamma) X(J0, j0) X(J1, j1) X(Y0, y0) X(Y1, y1)
#define PSIM_SCRIPT_BINARY_MATH(X)                                                                         \
  X(Pow, pow) X(Atan2, atan2) X(Fmod, fmod) X(Hypot, hypot) X(Fmin, fmin) X(Fmax, fmax) X(Fdim, fdim)      \
  X(Copysign, copysign) X(RemainderReal, remainder)
// clang-format on

#define PSIM_DEFINE(Name, result) \
  PSIM_FN Cell Name([[maybe_unused]] Cell a, [[maybe_unused]] Cell b) { return result; }
#define PSIM_DEFINE_UNARY(Name, name) PSIM_DEFINE(Name, real_cell(::name(a.real)))
#define PSIM_DEFINE_BINARY(Name, name) PSIM_DEFINE(Name, real_cell(::name(a.real, b.real)))
PSIM_SCRIPT_OPERATIONS(PSIM_DEFINE)
PSIM_SCRIPT_UNARY_MATH(PSIM_DEFINE_UNARY)
PSIM_SCRIPT_BINARY_MATH(PSIM_DEFINE_BINARY)
#undef PSIM_DEFINE
#undef PSIM_DEFINE_UNARY
#undef PSIM_DEFINE_BINARY

#define PSIM_SCRIPT_PURE(X) PSIM_SCRIPT_OPERATIONS(X) PSIM_SCRIPT_UNARY_MATH(X) PSIM_SCRIPT_BINARY_MATH(X)

}  // namespace psim::kernel::operation
