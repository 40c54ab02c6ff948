// This makes random C programs without undefined behaviour (given -fwrapv), to compare ways of running them.
#pragma once

#include <string>

namespace psim::script {

inline constexpr int kGeneratedIntegers = 4;
inline constexpr int kGeneratedReals = 2;
// Every program stores its results in these uservars, the integers first.
inline constexpr const char* kGeneratedUservars = "long whole[4]; double real[2];";

struct GeneratedProgram {
  // The setup has types, tables and functions. Their names hold the seed, so setups can be joined.
  std::string setup;
  // The statements are an extend, which reads nothing of the ray and uses only exactly rounded arithmetic.
  std::string statements;
};

GeneratedProgram generate_program(unsigned seed);

}  // namespace psim::script
