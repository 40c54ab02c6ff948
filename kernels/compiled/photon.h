// McXtrace's components expect these, in place of what macros.h and functions.h have for neutrons. A photon
// flies a distance where a neutron flies for a time.

#undef MCCODE_NAME
#undef FLAVOR_UPPER
#undef MCCODE_PARTICLE
#undef MCCODE_PARTICLE_CODE
#define MCCODE_NAME "mcxtrace"
#define FLAVOR_UPPER "MCXTRACE"
#define MCCODE_PARTICLE "photon"
#define MCCODE_PARTICLE_CODE 22
#define MCXTRACE "."
#define MCXTRACE_R_H
#define STORE_XRAY(...)
#define RESTORE_XRAY RESTORE_NEUTRON
#define SCATTER0 SCATTER
#define mcallowbackprop allow_backprop

PSIM_C_FN double psim_wavenumber(const _class_particle* ray) {
  return coords_len(coords_set(ray->kx, ray->ky, ray->kz));
}

PSIM_C_FN void psim_fly_photon(_class_particle* ray, double distance) {
  const double wavenumber = psim_wavenumber(ray), step = distance / wavenumber;
  ray->x += ray->kx * step;
  ray->y += ray->ky * step;
  ray->z += ray->kz * step;
  ray->phi += 1e10 * wavenumber * distance;
  ray->t += distance / M_C;
  ray->allow_backprop = 0;
}

PSIM_C_FN int __photon_plane_intersect(double* distance, double x, double y, double z, double kx, double ky,
                                       double kz, double nx, double ny, double nz, double wx, double wy,
                                       double wz) {
  NORM(kx, ky, kz);
  return plane_intersect(distance, x, y, z, kx, ky, kz, nx, ny, nz, wx, wy, wz);
}

#define plane_intersect __photon_plane_intersect
#define solve_2nd_order __photon_solve_2nd_order
#define sphere_intersect __photon_sphere_intersect
#define cylinder_intersect __photon_cylinder_intersect
#define box_intersect __photon_box_intersect
#define ellipsoid_intersect __photon_ellipsoid_intersect
#define paraboloid_intersect __photon_paraboloid_intersect
#define paraboloid_normal __photon_paraboloid_normal

#undef PSIM_FLY
#undef PSIM_FLY_TO_PLANE
#undef PROP_DT
#undef mcPROP_DT
#undef PROP_GRAV_DT
#define PSIM_FLY(distance, is_allowed)         \
  do {                                         \
    const double psim_distance = (distance);   \
    PSIM_END_IF(!(is_allowed));                \
    psim_fly_photon(_particle, psim_distance); \
  } while (0)
#define PROP_DL(distance) PSIM_FLY(distance, psim_may_fly(_particle, psim_distance, 1))
#define mcPROP_DL(distance) PSIM_FLY(distance, 1)
#define PROP_DT(duration) PROP_DL(M_C*(duration))
#define mcPROP_DT(duration) mcPROP_DL(M_C*(duration))
#define PSIM_FLY_TO_PLANE(axis)                                                \
  do {                                                                         \
    PSIM_FLY(psim_time_to_plane(_particle, axis) * psim_wavenumber(_particle), \
             psim_may_reach_plane(_particle, axis, psim_distance));            \
    psim_put_on_plane(_particle, axis);                                        \
  } while (0)
