// These are the functions that McStas's components expect, beyond those that scripts have too. The CPU and
// the GPU both compile them.

PSIM_C_FN double psim_normal(void) {
  const double radius = sqrt(-2 * log(rand01()));
  return radius * cos(2 * PI * rand01());
}

PSIM_C_FN void norm_func(double* x, double* y, double* z) {
  const double length = sqrt(*x * *x + *y * *y + *z * *z);
  if (length != 0) coords_get(coords_set(*x / length, *y / length, *z / length), x, y, z);
}

PSIM_C_FN void coords_norm(Coords* v) { NORM(v->x, v->y, v->z); }

PSIM_C_FN void coords_print(Coords v) { printf("(%g, %g, %g)\n", v.x, v.y, v.z); }

PSIM_C_FN void vec_prod_func(double* x, double* y, double* z, double x1, double y1, double z1, double x2,
                             double y2, double z2) {
  coords_get(coords_xp(coords_set(x1, y1, z1), coords_set(x2, y2, z2)), x, y, z);
}

PSIM_C_FN Coords coords_mirror(Coords v, Coords normal) {
  return coords_sub(v, coords_scale(normal, 2 * coords_sp(v, normal) / coords_sp(normal, normal)));
}

// Finds a unit vector at right angles to the given one, and to the axis that lies least along it.
PSIM_C_FN void normal_vec(double* nx, double* ny, double* nz, double x, double y, double z) {
  const int axis = fabs(x) < fabs(y) && fabs(x) < fabs(z)    ? 0
                   : fabs(y) <= fabs(x) && fabs(y) < fabs(z) ? 1
                                                             : 2;
  vec_prod_func(nx, ny, nz, x, y, z, axis == 0, -(axis == 1), axis == 2);
  norm_func(nx, ny, nz);
}

PSIM_C_FN int rot_test_identity(Rotation rows) { return rows[0][0] + rows[1][1] + rows[2][2] == 3; }

PSIM_C_FN void mccoordschange_polarisation(Rotation rows, double* x, double* y, double* z) {
  coords_get(rot_apply(rows, coords_set(*x, *y, *z)), x, y, z);
}

// Turns the ray, and then shifts it.
PSIM_C_FN void mccoordschange(Coords shift, Rotation rows, _class_particle* ray) {
  coords_get(coords_add(rot_apply(rows, coords_set(ray->x, ray->y, ray->z)), shift), &ray->x, &ray->y,
             &ray->z);
  mccoordschange_polarisation(rows, &ray->vx, &ray->vy, &ray->vz);
  mccoordschange_polarisation(rows, &ray->sx, &ray->sy, &ray->sz);
}

// Returns a ray as it is before any source has emitted it.
PSIM_C_FN _class_particle mcgenstate(void) {
  _class_particle ray;
  memset(&ray, 0, sizeof ray);
  ray.vz = ray.p = 1;
  return ray;
}

PSIM_C_FN void SCATTER_func(_class_particle* ray) { ++ray->_scattered; }

PSIM_C_FN int inside_rectangle(double x, double y, double width, double height) {
  return fabs(x) < width / 2 && fabs(y) < height / 2;
}

// Finds when a line meets the plane with normal n through w. Returns 1 if that lies ahead, -1 if it lies
// behind, and 0 if the two are parallel.
PSIM_C_FN int plane_intersect(double* time, double x, double y, double z, double vx, double vy, double vz,
                              double nx, double ny, double nz, double wx, double wy, double wz) {
  const double speed = scalar_prod(nx, ny, nz, vx, vy, vz);
  if (speed == 0) return 0;
  *time = scalar_prod(nx, ny, nz, wx - x, wy - y, wz - z) / speed;
  return *time < 0 ? -1 : 1;
}

// The next three are the solids and the aim of kernels/geometry. `end` is 0 for the entry and 1 for the exit.
PSIM_C_FN double psim_unless_parallel(int end, int is_inside) { return end == is_inside ? 1e30 : -1e30; }

PSIM_C_FN double __in_slab(int end, double place, double speed, double half) {
  if (speed == 0) return psim_unless_parallel(end, fabs(place) < half);
  return (end ? half : -half) / fabs(speed) - place / speed;
}

PSIM_C_FN double __in_sphere(int end, double x, double y, double z, double vx, double vy, double vz,
                             double radius) {
  const Coords place = coords_set(x, y, z), velocity = coords_set(vx, vy, vz);
  const double speed2 = coords_sp(velocity, velocity);
  if (speed2 == 0) return psim_unless_parallel(end, coords_len(place) < radius);
  const double middle = -coords_sp(place, velocity) / speed2;
  const Coords closest = coords_add(place, coords_scale(velocity, middle));
  const double reach = sqrt(MAX(radius * radius - coords_sp(closest, closest), 0) / speed2);
  return end ? middle + reach : middle - reach;
}

PSIM_C_FN double __aim_at_disc(int part, double x, double y, double z, double radius, double u, double v) {
  const double distance = coords_len(coords_set(x, y, z)),
               slant = sqrt(distance * distance + radius * radius);
  // The cap on the unit sphere is so high. A negative radius asks for all but the disc.
  const double cap = radius * radius / (slant * (slant + distance));
  const double height = radius > 0 ? cap : 2 - cap;
  if (part == 3) return 2 * PI * height;
  Coords ahead = coords_scale(coords_set(x, y, z), (radius < 0 ? -1 : 1) / distance), side;
  normal_vec(&side.x, &side.y, &side.z, x, y, z);
  const double drop = u * height, across = sqrt(drop * (2 - drop));
  side =
      coords_add(coords_scale(side, cos(2 * PI * v)), coords_scale(coords_xp(ahead, side), sin(2 * PI * v)));
  ahead = coords_add(coords_scale(ahead, 1 - drop), coords_scale(side, across));
  return part == 0 ? ahead.x : part == 1 ? ahead.y : ahead.z;
}

PSIM_C_FN void psim_allow_backprop(_class_particle* ray, int allows) { ray->allow_backprop = allows; }

PSIM_C_FN int psim_is_in_magnet(const _class_particle* ray) { return ray->mcMagnet != 0; }

PSIM_C_FN Coords psim_gravity(const _class_particle* ray) {
  return ray->mcgravitation ? ray->_gravity : coords_set(0, 0, 0);
}

PSIM_C_FN double psim_along(Coords v, int axis) { return axis == 0 ? v.x : axis == 1 ? v.y : v.z; }

// A component may not fly backwards in time without ALLOW_BACKPROP.
PSIM_C_FN int psim_may_fly(_class_particle* ray, double duration, int is_restored) {
  if (!(duration < 0) || ray->allow_backprop) return 1;
  ray->_absorbed = 1;
  if (is_restored) ray->_restore = 1;
  return 0;
}

PSIM_C_FN void psim_fly(_class_particle* ray, double duration, Coords acceleration) {
  const Coords gain = coords_scale(acceleration, duration);
  ray->x += (ray->vx + gain.x / 2) * duration;
  ray->y += (ray->vy + gain.y / 2) * duration;
  ray->z += (ray->vz + gain.z / 2) * duration;
  coords_get(coords_add(coords_set(ray->vx, ray->vy, ray->vz), gain), &ray->vx, &ray->vy, &ray->vz);
  ray->t += duration;
  ray->allow_backprop = 0;
  psim_apply_field(ray);
}

// This follows time_to_zero of kernels/core/flight.hpp, in which a ray falls back on a plane within 10 s.
PSIM_C_FN double psim_time_to_plane(const _class_particle* ray, int axis) {
  const double place = psim_along(coords_set(ray->x, ray->y, ray->z), axis);
  const double speed = psim_along(coords_set(ray->vx, ray->vy, ray->vz), axis);
  const double acceleration = psim_along(psim_gravity(ray), axis);
  if (acceleration == 0) return -place / speed;
  const double sum = speed + copysign(sqrt(speed * speed - 2 * place * acceleration), speed);
  const double direct = -2 * place / sum, returning = -sum / acceleration;
  return direct < 0 && !ray->allow_backprop && returning > 0 && returning < 10 ? returning : direct;
}

// A ray that has crossed the plane along its axis is lost to an overlap, which every run reports.
PSIM_C_FN int psim_may_reach_plane(_class_particle* ray, int axis, double duration) {
  if (isfinite(duration) && (duration >= 0 || ray->allow_backprop)) return 1;
  ray->_absorbed = duration < 0 && psim_along(coords_set(ray->vx, ray->vy, ray->vz), axis) > 0 ? 2 : 1;
  return 0;
}

PSIM_C_FN void psim_put_on_plane(_class_particle* ray, int axis) {
  if (axis == 0) ray->x = 0;
  if (axis == 1) ray->y = 0;
  if (axis == 2) ray->z = 0;
}

// PSIM_NUMBERS and PSIM_OTHER_USERVARS list the ray's variables. A function sets `failed` for an unknown
// name.
PSIM_C_FN void* psim_find_variable(_class_particle* ray, const char* name, double* value, int* bytes) {
#define PSIM_FIND(field) \
  if (strcmp(name, #field) == 0) return *bytes = sizeof ray->field, (void*)&ray->field;
#define PSIM_FIND_NUMBER(field) \
  *value = ray->field;          \
  PSIM_FIND(field)
  PSIM_NUMBERS(PSIM_FIND_NUMBER)
  *value = 0;
  PSIM_OTHER_USERVARS(PSIM_FIND)
  return 0;
}

PSIM_C_FN void* particle_getvar_void(_class_particle* ray, const char* name, int* failed) {
  double value;
  int bytes;
  void* found = psim_find_variable(ray, name, &value, &bytes);
  if (failed) *failed = found == 0;
  return found;
}

PSIM_C_FN double particle_getvar(_class_particle* ray, const char* name, int* failed) {
  double value;
  int bytes;
  const void* found = psim_find_variable(ray, name, &value, &bytes);
  if (failed) *failed = found == 0;
  return value;
}

PSIM_C_FN int particle_setvar_void(_class_particle* ray, const char* name, const void* source) {
  double value;
  int bytes;
  void* found = psim_find_variable(ray, name, &value, &bytes);
  if (found) memcpy(found, source, bytes);
  return found == 0;
}

PSIM_C_FN double particle_getuservar_byid(_class_particle* ray, int number, int* failed) {
  if (failed) *failed = 0;
#define PSIM_COUNT_DOWN(field) \
  if (number-- == 0) return ray->field;
  PSIM_USER_NUMBERS(PSIM_COUNT_DOWN)
  if (failed) *failed = 1;
  return 0;
}

// Returns the error of a sum of so many weights, from that sum and the sum of their squares.
PSIM_C_FN double mcestimate_error(double rays, double sum, double squares) {
  return rays <= 1 ? sum : sqrt(fabs(squares - SQR(sum / rays)) * rays / (rays - 1));
}
