// These data files and this instrument test the samples that are given by their S(q, w).
#pragma once

#include <cmath>

#include "tests/components/samples/probes.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {

struct SqwAxis {
  double first, step;
  int count;

  double operator[](int i) const { return first + i * step; }
};

inline std::string sqw_text(const std::string& header, const SqwAxis& q, const SqwAxis& energy,
                            const std::function<double(double, double)>& structure) {
  std::string text = header;
  for (const SqwAxis& axis : {q, energy}) {
    for (int i = 0; i < axis.count; ++i) text += fmt::format("{:.6g} ", axis[i]);
    text += "\n# next\n";
  }
  for (int row = 0; row < q.count; ++row) {
    for (int column = 0; column < energy.count; ++column)
      text += fmt::format("{:.6g} ", structure(q[row], energy[column]));
    text += '\n';
  }
  return text;
}

inline double gaussian(double x, double deviation) {
  return std::exp(-x * x / (2 * deviation * deviation)) / (deviation * std::sqrt(2 * M_PI));
}

}  // namespace psim::test
