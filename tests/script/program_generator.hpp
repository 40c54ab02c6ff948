// Random C programs without undefined behaviour (given -fwrapv), for comparing ways of running them.
#pragma once

#include <string>

namespace psim::script {

inline constexpr int kGeneratedIntegers = 4;
inline constexpr int kGeneratedReals = 2;
// The uservars that every program stores its results in, the integers first.
inline constexpr const char* kGeneratedUservars = "long whole[4]; double real[2];";

struct GeneratedProgram {
  std::string setup;       // types, tables and functions. Their names hold the seed, so setups can be joined
  std::string statements;  // an extend. It reads nothing of the ray, and uses only exactly rounded arithmetic
};

GeneratedProgram generate_program(unsigned seed);

}  // namespace psim::script
