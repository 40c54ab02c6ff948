// This is the interface of McStas's ref-lib, with the curve of kernels/guides/coating.hpp. The momentum
// transfer q is in 1/angstrom, and a coating is R0, Qc, alpha, m and W.
#define REF_LIB_H

// With alpha and W at 0, the curve is H. Jacobsen's fit to measured supermirrors. McStas 3.7 has a later form
// of that fit in StdReflecFunc than in its other functions.
PSIM_C_FN double psim_supermirror(double q, const double* coating, double curvature, int has_later_fit) {
  const double critical = coating[1];
  double slope = coating[2], m = coating[3], width = coating[4];
  if (m == 0) return 0;
  if (width == 0 && slope == 0) {
    m = 0.9853 * m + 0.1978;
    const double grade = has_later_fit ? 0.9853 * m - 0.7875 : m;
    width = 0.0022 - 0.0002 * grade;
    slope = 5.0944 + 0.2304 * grade;
    curvature = 68.1137 - 7.6251 * grade;
    if (!has_later_fit && m <= 3) slope = m, curvature = 0;
  }
  const double excess = fabs(q) - MIN(m, 1) * critical;
  if (excess <= 0) return coating[0];
  const double beyond = 2 * (fabs(q) - m * critical) / MAX(width, 1e-12);
  return beyond > 20 ? 0 : coating[0] * (1 - excess * (slope - excess * curvature)) / (1 + exp(beyond));
}

PSIM_C_FN void StdReflecFunc(double q, const double* coating, double* reflectivity) {
  *reflectivity = psim_supermirror(q, coating, 0, 1);
}

// A wafer is coated on both faces, and reflects what either of them does.
PSIM_C_FN void StdDoubleReflecFunc(double q, const double* coating, double* reflectivity) {
  *reflectivity = 1 - SQR(1 - psim_supermirror(q, coating, 0, 0));
}

// The coating has a sixth number, for the curvature of the slope.
PSIM_C_FN void ExtendedReflecFunc(double q, const double* coating, double* reflectivity) {
  *reflectivity = psim_supermirror(q, coating, coating[5], 0);
}

PSIM_C_FN void TableReflecFunc(double q, const t_Table* table, double* reflectivity) {
  *reflectivity = MIN(psim_table_value(table, q, 1), 1);
}
