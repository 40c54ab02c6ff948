// This file lists psim's own component types.
#include "lib/components/catalogue.hpp"

namespace psim {

// Each line names a function, in the type's builder, that returns its entry.
// clang-format off
#define PSIM_COMPONENT_TYPES(X) \
  /* Steady sources */ \
  X(source_simple_type) \
  X(source_div_type) \
  X(source_gen_type) \
  X(source_maxwell_3_type) \
  X(source_4pi_type) \
  \
  /* Pulsed sources */ \
  X(moderator_type) \
  X(isis_moderator_type) \
  X(view_mod_isis_type) \
  X(commodus_i3_type) \
  X(sns_source_type) \
  X(ess_butterfly_type) \
  X(brilliance_monitor_type) \
  \
  /* Files of particles */ \
  X(mcpl_input_type) \
  X(mcpl_input_once_type) \
  X(mcpl_output_type) \
  \
  /* Frames and apertures */ \
  X(arm_type) \
  X(progress_bar_type) \
  X(slit_type) \
  X(diaphragm_type) \
  X(beamstop_type) \
  \
  /* Guides and mirrors */ \
  X(guide_type) \
  X(guide_simple_type) \
  X(guide_channeled_type) \
  X(guide_gravity_type) \
  X(guide_tapering_type) \
  X(elliptic_guide_gravity_type) \
  X(guide_curved_type) \
  X(bender_type) \
  X(mirror_type) \
  \
  /* Collimators, choppers and selectors */ \
  X(collimator_linear_type) \
  X(collimator_radial_type) \
  X(exact_radial_coll_type) \
  X(disk_chopper_type) \
  X(multi_disk_chopper_type) \
  X(fermi_chopper_type) \
  X(fermi_chop2a_type) \
  X(vertical_t0a_type) \
  X(v_selector_type) \
  X(selector_type) \
  \
  /* Monochromators */ \
  X(monochromator_flat_type) \
  X(monochromator_curved_type) \
  X(monochromator_2foc_type) \
  \
  /* Windows and filters */ \
  X(al_window_type) \
  X(filter_gen_type) \
  X(filter_graphite_type) \
  X(shape_type) \
  \
  /* Incoherent samples */ \
  X(incoherent_type) \
  X(v_sample_type) \
  \
  /* Powders and crystals */ \
  X(powder_n_type) \
  X(powder1_type) \
  X(single_crystal_type) \
  \
  /* Inelastic samples and resolution */ \
  X(isotropic_sqw_type) \
  X(phonon_simple_type) \
  X(spot_sample_type) \
  X(res_sample_type) \
  X(res_monitor_type) \
  \
  /* Small-angle and reflecting samples */ \
  X(sans_spheres_type) \
  X(sans_spheres2_type) \
  X(multilayer_sample_type) \
  \
  /* NCrystal's materials */ \
  X(ncrystal_sample_type) \
  \
  /* Nested volumes */ \
  X(union_master_type) \
  X(union_box_type) \
  X(union_cylinder_type) \
  X(union_sphere_type) \
  X(union_cone_type) \
  X(union_mesh_type) \
  X(union_make_material_type) \
  X(incoherent_process_type) \
  X(powder_process_type) \
  X(single_crystal_process_type) \
  X(ncrystal_process_type) \
  X(isotropic_sqw_process_type) \
  X(phonon_simple_process_type) \
  X(non_process_type) \
  X(mirror_surface_type) \
  X(union_logger_1d_type) \
  X(union_logger_2d_space_type) \
  X(union_logger_2d_space_time_type) \
  X(union_logger_3d_space_type) \
  X(union_logger_2dq_type) \
  X(union_logger_2d_kf_type) \
  X(union_logger_2d_kf_time_type) \
  X(union_abs_logger_1d_space_type) \
  X(union_abs_logger_1d_time_type) \
  X(union_abs_logger_1d_space_tof_type) \
  X(union_abs_logger_2d_space_type) \
  X(union_abs_logger_1d_space_tof_to_lambda_type) \
  X(union_abs_logger_1d_space_event_type) \
  X(union_abs_logger_event_type) \
  X(union_abs_logger_nd_type) \
  X(union_conditional_standard_type) \
  X(union_conditional_psd_type) \
  X(union_init_type) \
  X(union_stop_type) \
  X(union_master_gpu_type) \
  \
  /* Monitors and detectors */ \
  X(monitor_type) \
  X(l_monitor_type) \
  X(e_monitor_type) \
  X(tof_monitor_type) \
  X(psd_monitor_type) \
  X(psd_monitor_4pi_type) \
  X(toflambda_monitor_type) \
  X(psdlin_monitor_type) \
  X(psd_monitor_rad_type) \
  X(cyl_monitor_type) \
  X(sqw_monitor_type) \
  X(divergence_monitor_type) \
  X(div1d_monitor_type) \
  X(divlambda_monitor_type) \
  X(divpos_monitor_type) \
  X(monitor_nd_type) \
  X(psd_detector_type) \
  \
  /* Polarisation */ \
  X(set_pol_type) \
  X(pol_analyser_ideal_type) \
  X(pol_sf_ideal_type) \
  X(pol_mirror_type) \
  X(pol_guide_vmirror_type) \
  X(monochromator_pol_type) \
  X(pol_bfield_type) \
  X(pol_bfield_stop_type) \
  X(pol_monitor_type) \
  X(pol_lambda_monitor_type) \
  X(mean_pol_lambda_monitor_type) \
  \
  /* The end */

#define PSIM_XRAY_TYPES(X) \
  /* Sources */ \
  X(source_pt_type) \
  X(source_flat_type) \
  X(source_div_type) \
  X(source_gaussian_type) \
  X(source_lab_type) \
  X(bending_magnet_type) \
  X(wiggler_type) \
  X(undulator_type) \
  X(mcpl_input_type) \
  X(mcpl_output_type) \
  \
  /* Optics */ \
  X(slit_type) \
  X(beamstop_type) \
  X(filter_type) \
  X(mirror_type) \
  X(mirror_curved_type) \
  X(mirror_toroid_type) \
  X(mirror_elliptic_type) \
  X(mirror_parabolic_type) \
  X(multilayer_elliptic_type) \
  X(bragg_crystal_type) \
  X(grating_reflect_type) \
  X(lens_simple_type) \
  X(lens_parab_type) \
  X(lens_parab_cyl_type) \
  \
  /* Samples */ \
  X(absorption_sample_type) \
  X(fluorescence_type) \
  X(powder_n_type) \
  X(single_crystal_type) \
  \
  /* Monitors */ \
  X(monitor_type) \
  X(e_monitor_type) \
  X(l_monitor_type) \
  X(tof_monitor_type) \
  X(psd_monitor_type) \
  X(psd_monitor_4pi_type) \
  X(psd_monitor_coh_type) \
  X(divergence_monitor_type) \
  X(dive_monitor_type) \
  X(divpos_monitor_type) \
  X(monitor_nd_type) \
  \
  /* The end */
// clang-format on

#define PSIM_DECLARE(entry) ComponentType entry();
PSIM_COMPONENT_TYPES(PSIM_DECLARE)
namespace xray {
PSIM_XRAY_TYPES(PSIM_DECLARE)
}

Catalogue Catalogue::for_neutrons() {
  Catalogue types(Particle::kNeutron);
#define PSIM_ADD(entry) types.add(entry());
  PSIM_COMPONENT_TYPES(PSIM_ADD)
  return types;
}

Catalogue Catalogue::for_photons() {
  // The types that leave rays alone are the same entries for both particles.
  Catalogue types = built_in();
  types.particle_ = Particle::kXray;
  std::erase_if(types.types_, [](const auto& type) {
    return type->name != "Arm" && type->name != "Progress_bar" && type->name != "Shape";
  });
#define PSIM_ADD_XRAY(entry) types.add(xray::entry());
  PSIM_XRAY_TYPES(PSIM_ADD_XRAY)
  return types;
}

const Catalogue& Catalogue::built_in(Particle particle) {
  if (particle == Particle::kXray) {
    static const Catalogue catalogue = for_photons();
    return catalogue;
  }
  static const Catalogue catalogue = for_neutrons();
  return catalogue;
}

}  // namespace psim
