#include <fmt/core.h>

#include <initializer_list>

#include "lib/base/sha256.hpp"
#include "lib/nexus/layout.hpp"

namespace psim::nexus {
namespace {

// Returns the checksum.
std::string write_source_note(const hdf5::Group& note, const SourceFile& source) {
  std::string checksum = sha256(source.text);
  note.add("file_name", source.path);
  note.add("type", source.media_type);
  note.add("algorithm", "sha256");
  note.add("checksum", checksum);
  note.add("data", source.text);
  return checksum;
}

std::string source_note_name(std::size_t index) { return fmt::format("source_{}", index); }

std::string data_note_name(std::size_t index) { return fmt::format("file_{}", index); }

template <class Choice>
Choice read_choice(const hdf5::Group& run, const std::string& field, std::initializer_list<Choice> choices) {
  const auto name = run.scalar<std::string>(field);
  for (const Choice choice : choices) {
    if (name == name_of(choice)) return choice;
  }
  throw hdf5::Error(fmt::format("there is no {} '{}'", field, name));
}

}  // namespace

void write_provenance(const hdf5::Group& entry, const RunResult& result, const std::string& command_line) {
  const hdf5::Group provenance = entry.add_group("provenance", "NXprocess");
  provenance.add("program", "psim");
  provenance.add("version", PSIM_VERSION);
  std::string checksums;
  for (std::size_t i = 0; i < result.sources.size(); ++i) {
    checksums += write_source_note(provenance.add_group(source_note_name(i), "NXnote"), result.sources[i]);
  }
  for (std::size_t i = 0; i < result.data_files.size(); ++i) {
    const hdf5::Group note = provenance.add_group(data_note_name(i), "NXnote");
    note.add("file_name", result.data_files[i].path);
    note.add("algorithm", "sha256");
    note.add("checksum", result.data_files[i].sha256);
  }

  const auto seed = static_cast<std::int64_t>(result.seed), ncount = static_cast<std::int64_t>(result.ncount);
  const hdf5::Group run = provenance.add_group("run", "NXparameters");
  run.add("layout_version", kLayoutVersion);
  run.add("seed", seed);
  run.add("rng", kRandomGenerator);
  run.add("ncount_requested", ncount);
  run.add("ncount_done", ncount);
  run.add("backend", name_of(result.backend));
  run.add("mode", name_of(result.mode));
  run.add("precision", name_of(result.precision));
  run.add("gravity", std::int64_t{result.gravity ? 1 : 0});
  run.add("ranks", std::int64_t{result.ranks});
  run.add("status", "done");
  run.add("command", command_line);
  run.add("model_sha256", sha256(checksums));
  // Seed, sweep point, first block, stride, ray count.
  run.add_array<std::int64_t>("streams", {seed, 0, 0, 1, ncount}, {1, 5});
  run.add("seconds_setup", result.seconds.setup).set("units", "s");
  run.add("seconds_trace", result.seconds.trace).set("units", "s");
  run.add("seconds_total", result.seconds.total).set("units", "s");
}

void read_provenance(const hdf5::Group& entry, RunResult& result) {
  const hdf5::Group provenance = entry.group("provenance");
  for (std::size_t i = 0; provenance.has(source_note_name(i)); ++i) {
    const hdf5::Group note = provenance.group(source_note_name(i));
    result.sources.push_back({note.scalar<std::string>("file_name"), note.scalar<std::string>("type"),
                              note.scalar<std::string>("data")});
  }
  for (std::size_t i = 0; provenance.has(data_note_name(i)); ++i) {
    const hdf5::Group note = provenance.group(data_note_name(i));
    result.data_files.push_back(
        {note.scalar<std::string>("file_name"), note.scalar<std::string>("checksum")});
  }
  const hdf5::Group run = provenance.group("run");
  result.seed = run.scalar<std::int64_t>("seed");
  result.ncount = run.scalar<std::int64_t>("ncount_done");
  result.backend = read_choice(run, "backend", {Backend::kCpu, Backend::kGpu});
  result.mode = read_choice(run, "mode", {Mode::kFused, Mode::kFunnel});
  result.precision = read_choice(run, "precision", {Precision::kDouble, Precision::kSingle});
  result.gravity = run.scalar<std::int64_t>("gravity") != 0;
  result.ranks = static_cast<int>(run.scalar<std::int64_t>("ranks"));
  result.seconds = {run.scalar<double>("seconds_setup"), run.scalar<double>("seconds_trace"),
                    run.scalar<double>("seconds_total")};
}

}  // namespace psim::nexus
