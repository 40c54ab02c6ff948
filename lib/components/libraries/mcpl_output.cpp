#include "kernels/particles/particle_writer.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/results/mcpl/columns.hpp"

namespace psim {
namespace {

std::string output_file_name(const Arguments& arguments) {
  std::string name = arguments.text("filename").empty() ? arguments.name() : arguments.text("filename");
  return name.ends_with(".mcpl") || name.ends_with(".mcpl.gz") ? name : name + ".mcpl.gz";
}

Kernel build_mcpl_output(Arguments& arguments) {
  const int weight_mode = arguments.integer("weight_mode");
  if (weight_mode != -1 && weight_mode != 1 && weight_mode != 2)
    arguments.refuse("weight_mode", "there is no such mode. Give 1 or 2.");
  const std::string flags_comment = arguments.text("userflagcomment");
  const bool names_flags = !arguments.text("userflag").empty();
  if (names_flags && flags_comment.empty())
    arguments.object_to("userflag", "the flags are stored only with a userflagcomment. Give one.");
  if (!names_flags && !flags_comment.empty())
    arguments.object_to("userflagcomment", "there are no flags to store. Name a uservar in userflag.");

  kernel::ParticleWriter<double> writer{.with_spin = arguments.flag("polarisationuse"),
                                        .with_flags = names_flags && !flags_comment.empty()};
  if (writer.with_flags) writer.flags = arguments.uservar("userflag");
  MonitorLayout layout;
  layout.columns = mcpl::particle_columns(arguments.particle(), writer.with_spin, writer.with_flags);
  layout.particle_file = {output_file_name(arguments), arguments.flag("doubleprec"), weight_mode != 1,
                          flags_comment};
  if (writer.with_flags) layout.particle_file->flags_uservar = arguments.text("userflag");
  layout.title = "Particles in " + layout.particle_file->name;
  const Arguments::Output output = arguments.add_monitor(layout);
  writer.totals = output.histogram;
  writer.list = output.event_list;
  return make_kernel(writer);
}

}  // namespace

ComponentType mcpl_output_type() {
  return {.name = "MCPL_output",
          .summary = "Writes the rays, in its own frame and wherever they are, to an MCPL file",
          .parameters = {{"filename", "", "", kText,
                          "Beside the NeXus file; by default the component's name. Unless it ends in .mcpl, "
                          "it is NAME.mcpl.gz"},
                         {"weight_mode", "", -1.0, kInteger,
                          "1 stores the ncount for readers to divide by; 2 and -1 store intensities"},
                         {"verbose", "", 0.0, kAny, "No effect"},
                         {"polarisationuse", "", 0.0, kFlag, "Whether to store the spin"},
                         {"doubleprec", "", 0.0, kFlag, "Whether to store 64-bit numbers"},
                         {"userflag", "", "", kText, "A uservar to store, as a 32-bit integer"},
                         {"userflagcomment", "", "", kText, "What userflag means; needed with it"},
                         {"buffermax", "", 0.0, kAny, "No effect: every ray is stored"}},
          .example = "filename = \"guide_exit\"",
          .build = build_mcpl_output};
}

}  // namespace psim
