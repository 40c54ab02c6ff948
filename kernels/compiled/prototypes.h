// The functions that components share with scripts call these, which functions.h defines after them.
PSIM_C_FN void norm_func(double* x, double* y, double* z);
PSIM_C_FN double __in_slab(int end, double place, double speed, double half);
PSIM_C_FN double __in_sphere(int end, double x, double y, double z, double vx, double vy, double vz,
                             double radius);
PSIM_C_FN double __aim_at_disc(int part, double x, double y, double z, double radius, double u, double v);
