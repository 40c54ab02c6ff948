#include <fmt/core.h>

#include <filesystem>
#include <iostream>

#include "apps/commands.hpp"
#include "lib/base/paths.hpp"
#include "lib/base/sha256.hpp"
#include "lib/base/stop.hpp"
#include "lib/cli/report/results.hpp"
#include "lib/cli/report/text_table.hpp"
#include "lib/results/export/csv.hpp"
#include "lib/results/export/mccode_folder.hpp"
#include "lib/results/export/measurement.hpp"
#include "lib/results/nexus/output_file.hpp"
#include "lib/results/nexus/particle_files.hpp"
#include "lib/results/nexus/reader.hpp"

namespace psim {
namespace {

using Format = ExportRequest::Format;

Options export_options() {
  return {{"to", "mccode|mccode-h5|csv", "McStas's text files, its mccode.h5, or a table for each monitor",
           [](const OptionValue& v, Request& r) {
             r.exported.format = static_cast<Format>(1 + v.index_among({"mccode", "mccode-h5", "csv"}));
           }},
          {"counts", "TIME", "Draw the counts of a measurement of this length, such as 10min",
           [](const OptionValue& v, Request& r) {
             if ((r.exported.counting_seconds = v.seconds()) <= 0) v.refuse("expected a time above 0.");
           }},
          {"monitor", "NAME", "With --counts, count only in this monitor; may be repeated",
           [](const OptionValue& v, Request& r) { r.page.monitors.push_back(v.text); }, 0, "", true},
          run_option("seed", "Fixes the random numbers of --counts (default 1)"),
          run_option(
              "output",
              "The folder to write (default: OUT), or the file for --counts alone (default: OUT_counts.nxs)"),
          run_option("force", "Replace the file, or the files of the same names in the folder")};
}

// Each MCPL file gets the name that its component asks for.
void copy_particle_files(const ResultFile& file, const ParticleChecksums& checksums, std::size_t point,
                         const std::string& folder, bool force) {
  namespace fs = std::filesystem;
  const Overview& overview = file.overview();
  for (const MonitorResult& list : nexus::particle_lists(overview, point)) {
    const std::string path = nexus::particle_file_path(file.path(), list);
    const std::string& name =
        overview.heading.monitors[overview.index_of(list.layout.name)].layout.particle_file->name;
    const auto own = checksums.find(list.layout.particle_file->name);
    if (own == checksums.end() || !fs::is_regular_file(path) || own->second != sha256_of_file(path)) {
      warn({path}, "this file is missing, or another run has replaced it, so it is not copied.");
      continue;
    }
    fs::create_directories(folder);
    AtomicFile copy(fs::path(folder) / fs::path(name).filename());
    fs::copy_file(path, copy.temporary_path(), fs::copy_options::overwrite_existing);
    copy.commit(force);
  }
}

void export_to_folder(const ResultSource& source, const ResultFile* stored, const Request& request) {
  const Overview& overview = source.overview;
  std::filesystem::create_directories(request.output);
  if (request.exported.format == Format::kCsv) return write_csv(request.output, request.force, source);
  mccode::Folder::Options options{request.output, request.exported.format == Format::kMcCodeH5,
                                  request.force};
  for (const SweptParameter& parameter : overview.sweep.parameters) options.scanned.push_back(parameter.name);
  mccode::Folder folder(options);
  const ParticleChecksums checksums =
      stored != nullptr ? nexus::particle_checksums_of(stored->path(), overview) : ParticleChecksums{};
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    if (!overview.points[point].has_result()) continue;
    std::vector<std::string> values;
    for (const script::Value& value : overview.sweep.values_at(point)) values.push_back(plain_text(value));
    if (stored != nullptr)
      copy_particle_files(*stored, checksums, point, folder.path_of_next_run(), request.force);
    folder.add(source, point, values);
  }
  folder.close();
}

void choose_output(const std::string& input, Request& request) {
  const bool writes_folder = request.exported.format != Format::kNexus;
  const std::string stem =
      std::filesystem::path(input).stem().string() + (request.exported.counting_seconds ? "_counts" : "");
  if (request.output.empty()) request.output = writes_folder ? stem : stem + ".nxs";
  if (real_path(request.output) == real_path(input))
    throw InputError({request.output}, "the export would replace the result. Choose another name with -o.");
  if (!writes_folder || !name_is_taken(request.output)) return;
  if (!std::filesystem::is_directory(request.output))
    throw InputError({request.output}, "this is not a folder. Choose another name with -o.");
  if (!request.force && !std::filesystem::is_empty(request.output))
    throw InputError({request.output},
                     "this folder exists. Choose another with -o, or write into it with --force.");
}

void export_result(const CommandLine& line) {
  Request request;
  apply_options(export_options(), line.options, request);
  const auto& [format, seconds] = request.exported;
  if (line.operands.size() != 1) throw InputError("give one .nxs file that psim wrote.");
  if (format == Format::kNexus && !seconds) throw InputError("say what to export, with --to or --counts.");
  if (!seconds && !request.page.monitors.empty())
    throw InputError("--monitor goes with --counts. Remove it.");
  const ResultFile file(line.operands.front());
  const Overview& overview = file.overview();
  const auto lacking =
      overview.points.size() - std::ranges::count_if(overview.points, &PointSummary::has_result);
  if (lacking == overview.points.size())
    throw InputError({file.path()}, "this file holds no result yet. Finish it with --resume.");
  if (lacking > 0)
    warn({file.path()},
         fmt::format("{} of {} points have no result, and are left out.", lacking, overview.points.size()));
  choose_output(file.path(), request);
  clean_up_on_signals();

  if (!seconds) {
    export_to_folder(ResultSource(file), &file, request);
  } else {
    const bool is_kept = format == Format::kNexus;
    OutputFile counts(is_kept ? std::make_shared<Destination>(request.output, request.force)
                              : std::make_shared<Destination>(request.output, false,
                                                              std::filesystem::temp_directory_path()),
                      overview.sweep);
    measure(ResultSource(file), {*seconds, request.run.seed, request.page.monitors}, counts);
    counts.overview().command = line.text;
    counts.write();
    if (is_kept) return print_written(std::cout, counts, false, false);
    export_to_folder(ResultSource(counts), nullptr, request);
  }
  std::cout << "Wrote " << printable(request.output) << '\n';
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .operands = "OUT.nxs",
          .summary = "Write a result for other programs, or as the counts of a measurement",
          .example = "guide.nxs --to mccode -o guide_folder",
          .options = export_options(),
          .run = export_result,
          .takes = Operands::kResults};
}

}  // namespace psim
