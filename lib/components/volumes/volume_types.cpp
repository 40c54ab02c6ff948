// A volume is a shape with a material and a priority, or else a mask for earlier volumes.
#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>

#include "lib/components/drawing/subject.hpp"
#include "lib/components/samples/aim.hpp"
#include "lib/components/volumes/cutaway.hpp"
#include "lib/components/volumes/history.hpp"
#include "lib/components/volumes/materials.hpp"

namespace psim {
namespace volumes {
namespace {

// Each pair has a face and the parameter that names its mirrors.
using FaceParameters = std::vector<std::pair<kernel::Face, std::string_view>>;

struct VolumeForm {
  ReadSolid* read_solid;
  FaceParameters faces;
  std::string_view all_faces;  // This parameter names mirrors for every face but the cuts.
};

kernel::Aim<double> read_volume_focus(const Arguments& arguments) {
  const bool band = arguments.flag("focus_aw") && arguments.flag("focus_ah");
  const bool rectangle = arguments.flag("focus_xw") && arguments.flag("focus_xh");
  const bool disc = arguments.flag("focus_r");
  if (band ? rectangle || disc : rectangle && disc)
    arguments.refuse("the focus is given in several ways. Keep the angles, the rectangle or the radius.");
  if (arguments.flag("focus_aw") != arguments.flag("focus_ah"))
    arguments.object_to("focus_aw", "it and focus_ah have no effect without each other. Give both.");
  if (arguments.flag("focus_xw") != arguments.flag("focus_xh"))
    arguments.object_to("focus_xw", "it and focus_xh have no effect without each other. Give both.");
  const Vector vertical = arguments.placement().rotation(Vector{0, 1, 0});
  if (!band && !rectangle && !disc) return {.vertical = vertical};
  Vector target = arguments.vector("target_");
  if (length(target) == 0) target = arguments.target_by_index("target_index");
  if (length(target) < 1e-12) target = {0, 0, 1};
  if (band) {
    return {kernel::AimShape::kBand, target, vertical, read_focus_angle(arguments, "focus_aw", 360),
            std::sin(read_focus_angle(arguments, "focus_ah", 180) / 2)};
  }
  if (disc) return {kernel::AimShape::kDisc, target, vertical, arguments.number("focus_r"), 0};
  return {kernel::AimShape::kRectangle, target, vertical, arguments.number("focus_xw"),
          arguments.number("focus_xh")};
}

void read_mirrors(const Arguments& arguments, const VolumeForm& form, DeclaredVolume& volume) {
  const std::vector<DeclaredMirror>& declared = declarations_of(arguments).mirrors;
  for (int face = 0; face < kernel::kFaces; ++face) {
    // A face's own mirrors replace those for all faces.
    std::string_view parameter = face == kernel::kCut ? "cut_surface" : form.all_faces;
    for (const auto& [its_face, own] : form.faces) {
      if (its_face == face && !arguments.text(own).empty()) parameter = own;
    }
    std::vector<kernel::SurfaceMirror<double>> mirrors;
    for (const std::string& name : listed_names(arguments, parameter))
      mirrors.push_back(declared[find_declared(declared, name, arguments, parameter, "surface")].mirror);
    if (mirrors.empty()) continue;
    volume.skin.mirrors[face] = add_records(arguments.pools(), mirrors);
    volume.skin.has_mirrors = true;
    volume.features |= kernel::kInterfaces;
  }
}

void read_filling(Arguments& arguments, DeclaredVolume& volume) {
  // With every ray forced to interact, none would be left for what lies behind.
  constexpr double kMostForced = 0.99;
  const std::string name = arguments.text("material_string");
  if (name.empty()) {
    arguments.refuse("material_string",
                     "the volume has no material. Name one, or one of NCrystal's such as "
                     "Al_sg225.ncmat, or Vacuum.");
  }
  volume.filling = {.material = kernel::kVacuum,
                    .is_exit = boost::iequals(name, "exit"),
                    .forced = std::min(arguments.number("p_interact"), kMostForced),
                    .focus = read_volume_focus(arguments),
                    .history = history_of_volume(arguments)};
  volume.skin.refracts = true;
  if (is_empty_material(name)) return;
  volume.filling.material = material_named_by(arguments, "material_string");
  const DeclaredMaterial& material = declarations_of(arguments).materials[volume.filling.material];
  volume.skin.refracts = material.material.refracts;
  volume.skin.critical_speed2 = material.material.critical_speed2;
  volume.features |= material.features | (material.material.refracts ? kernel::kInterfaces : 0U) |
                     (volume.filling.focus.shape != kernel::AimShape::kAnywhere ? kernel::kFocusing : 0U);
}

// As in McStas, one mask that says Any decides for all the masks of a volume.
void mask_earlier_volumes(const Arguments& arguments, const DeclaredVolume& mask) {
  const std::string setting = arguments.text("mask_setting");
  const bool any = boost::iequals(setting, "any");
  if (!any && !setting.empty() && !boost::iequals(setting, "all"))
    arguments.refuse("mask_setting", "there is no such setting. Give All or Any.");
  if (mask.solids.size() > 1) arguments.refuse("thickness", "a mask cannot be hollow. Leave that out.");
  std::vector<DeclaredVolume>& all = declarations_of(arguments).volumes;
  for (const std::string& name : listed_names(arguments, "mask_string")) {
    DeclaredVolume& masked = all[find_declared(all, name, arguments, "mask_string", "volume")];
    if (mask.activations <= 0) continue;
    masked.masks.push_back(static_cast<int>(all.size()));
    masked.in_any_mask = masked.in_any_mask || any;
    masked.features |= mask.features;
  }
}

void declare_volume(Arguments& arguments, const VolumeForm& form) {
  require_master(arguments);
  DeclaredVolume volume{
      .name = arguments.name(),
      .instance = arguments.index(),
      .placement = arguments.placement(),
      .solids = with_cavity(arguments, form.read_solid(arguments)),
      .priority = arguments.number("priority"),
      .filling = {.material = kernel::kVacuum},
      .is_mask = !arguments.text("mask_string").empty(),
      .activations = is_taken_out(arguments) ? 0 : arguments.integer("number_of_activations")};
  add_hull(volume, arguments.pools());
  const kernel::SolidForm shape = volume.solids.front().form;
  if (shape == kernel::SolidForm::kMesh) volume.features |= kernel::kMeshSolids;
  if (shape == kernel::SolidForm::kCone || shape == kernel::SolidForm::kTaperedBox)
    volume.features |= kernel::kTaperedSolids;
  if (volume.is_mask) {
    mask_earlier_volumes(arguments, volume);
  } else {
    read_filling(arguments, volume);
    read_mirrors(arguments, form, volume);
  }
  declarations_of(arguments).volumes.push_back(std::move(volume));
}

// A mask or an empty volume is drawn as lines alone.
void draw_volume(const draw::Subject& of, const VolumeForm& form, draw::Drawing& drawing) {
  if (!of.arguments.flag("visualize") || of.arguments.integer("number_of_activations") <= 0) return;
  for (const auto& solid : with_cavity(of.arguments, form.read_solid(of.arguments)))
    draw_cut_open(solid, of.arguments.pools(), drawing.outline);
  if (!of.arguments.text("mask_string").empty() || is_empty_material(of.arguments.text("material_string")))
    drawing.outline.sheets.clear();
}

constexpr ParameterType kWallParameter =
    not_in_mcstas({"thickness", "m", 0.0, kNonNegative,
                   "Wall of a hollow volume, on all sides of a closed cavity; 0 for a solid one"});

constexpr ParameterType mirrors_parameter(std::string_view name, std::string_view doc) {
  return {name, "", "", kText, doc};
}

ComponentType volume_type(ComponentType type, const VolumeForm& form) {
  const ParameterTypes filling = {
      {"material_string", "", "", kText,
       "A material's name, one of NCrystal's such as Al_sg225.ncmat;temp=20K, Vacuum or Exit"},
      required_by_mcstas({"priority", "1", 0.0, kAny, "Where volumes overlap, the highest counts"}),
      not_in_mcstas(
          {"part", "", "", kText, "The part that it belongs to in a ray's history; by default its own name"}),
      {"p_interact", "1", 0.0, kFraction,
       "Share of the rays that is made to interact on crossing it, at most 0.99; 0 for the natural share"},
      {"mask_string", "", "", kText,
       "Names of earlier volumes that then exist only within this one, with commas"},
      {"mask_setting", "", "", kText, "All or Any: within how many of its masks a volume exists"},
      {"number_of_activations", "1", 1.0, kInteger, "So many of the following masters take the volume"},
      {"visualize", "1", 1.0, kFlag, "Whether `psim view` draws it"},
      {"target_x", "m", 0.0, kAny, "x of the point at which incoherent and phonon scattering are aimed"},
      {"target_y", "m", 0.0, kAny, "y of that point"},
      {"target_z", "m", 0.0, kAny, "z of that point"},
      {"target_index", "1", 0.0, kInteger,
       "Without that point: aim at the component so many places further on"},
      {"focus_r", "m", 0.0, kNonNegative,
       "Radius of a disc at the target; without any focus, rays go everywhere"},
      {"focus_xw", "m", 0.0, kNonNegative, "Width of an upright rectangle at the target"},
      {"focus_xh", "m", 0.0, kNonNegative, "Height of that rectangle"},
      {"focus_aw", "deg", 0.0, kNonNegative, "Full horizontal angle about the target"},
      {"focus_ah", "deg", 0.0, kNonNegative, "Full vertical angle about the target"},
      mirrors_parameter(form.all_faces, "Names of the mirrors on all its faces, with commas"),
      mirrors_parameter("cut_surface", "Those where another volume, a mask or its cavity cuts it"),
  };
  type.parameters = type.parameters + filling;
  for (const auto& face : form.faces)
    type.parameters.push_back(
        mirrors_parameter(face.second, "Those on that face, in place of the ones for all"));
  type.role = Role::kSample;
  type.outline = [form](const draw::Subject& of, draw::Drawing& drawing) { draw_volume(of, form, drawing); };
  return declaring_type(std::move(type), [form](Arguments& arguments) { declare_volume(arguments, form); });
}

FaceParameters faces_of_cylinder() {
  return {{kernel::kSide, "curved_surface"},
          {kernel::kPlusY, "top_surface"},
          {kernel::kMinusY, "bottom_surface"}};
}

}  // namespace
}  // namespace volumes

ComponentType union_box_type() {
  return volumes::volume_type(
      {.name = "Union_box",
       .summary = "A volume in the shape of a box, which may taper along z",
       .parameters = {{"xwidth", "m", kRequired, kPositive, "Width"},
                      {"yheight", "m", kRequired, kPositive, "Height"},
                      {"zdepth", "m", kRequired, kPositive, "Depth"},
                      {"xwidth2", "m", -1.0, kAny, "Width of the face at +z; negative for xwidth"},
                      {"yheight2", "m", -1.0, kAny, "Height of that face; negative for yheight"},
                      volumes::kWallParameter},
       .example = "xwidth = 0.02\nyheight = 0.03\nzdepth = 0.005\nmaterial_string = \"V_sg229.ncmat\"\n"},
      {volumes::read_box,
       {{kernel::kPlusX, "plus_x_surface"},
        {kernel::kMinusX, "minus_x_surface"},
        {kernel::kPlusY, "plus_y_surface"},
        {kernel::kMinusY, "minus_y_surface"},
        {kernel::kPlusZ, "plus_z_surface"},
        {kernel::kMinusZ, "minus_z_surface"}},
       "all_face_surface"});
}

ComponentType union_cylinder_type() {
  return volumes::volume_type(
      {.name = "Union_cylinder",
       .summary = "A volume in the shape of a cylinder along y",
       .parameters = {{"radius", "m", kRequired, kPositive, "Outer radius"},
                      {"yheight", "m", kRequired, kPositive, "Height"},
                      volumes::kWallParameter},
       .example =
           "radius = 0.006\nyheight = 0.04\nthickness = 0.0005\nmaterial_string = \"Al_sg225.ncmat\"\n"},
      {volumes::read_cylinder, volumes::faces_of_cylinder(), "all_face_surface"});
}

ComponentType union_sphere_type() {
  return volumes::volume_type(
      {.name = "Union_sphere",
       .summary = "A volume in the shape of a sphere",
       .parameters = {{"radius", "m", kRequired, kPositive, "Outer radius"}, volumes::kWallParameter},
       .example = "radius = 0.005\nmaterial_string = \"V_sg229.ncmat\"\n"},
      {volumes::read_sphere, {}, "surface"});
}

ComponentType union_cone_type() {
  return volumes::volume_type(
      {.name = "Union_cone",
       .summary = "A volume in the shape of a cone along y, whose tip may be cut off",
       .parameters = {{"radius_top", "m", 0.0, kNonNegative, "Radius at the top"},
                      {"radius_bottom", "m", 0.0, kNonNegative, "Radius at the bottom"},
                      {"radius", "m", 0.0, kNonNegative, "Radius at both ends, in place of those"},
                      {"yheight", "m", kRequired, kPositive, "Height"},
                      volumes::kWallParameter},
       .example = "radius_bottom = 0.01\nyheight = 0.02\nmaterial_string = \"V_sg229.ncmat\"\n"},
      {volumes::read_cone, volumes::faces_of_cylinder(), "all_face_surface"});
}

ComponentType union_mesh_type() {
  return volumes::volume_type(
      {.name = "Union_mesh",
       .summary = "A volume within a closed surface from a file",
       .parameters = {{"filename", "", kRequired, kFile,
                       "OFF, PLY or STL file, whose origin is the component's"},
                      {"coordinate_scale", "m", 1e-3, kPositive, "Length of the file's unit"},
                      {"skip_convex_check", "1", 0.0, kFlag, "No effect: the surface may have any shape"}},
       .example = "filename = \"holder.stl\"\nmaterial_string = \"Al_sg225.ncmat\"\n"},
      {volumes::read_mesh, {}, "all_surfaces"});
}

}  // namespace psim
