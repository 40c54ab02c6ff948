#include <fmt/core.h>

#include <initializer_list>
#include <set>

#include "lib/base/sha256.hpp"
#include "lib/results/nexus/layout.hpp"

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

// Returns no texts if there is no such field.
std::vector<std::string> texts_in(const hdf5::Group& group, const std::string& name) {
  if (!group.has(name)) return {};
  const hdf5::Dataset field = group.dataset(name);
  return field.read<std::string>(field.size());
}

// Pairs of texts are stored as two fields of one length.
template <class Pairs>
void write_pairs(const hdf5::Group& group, const char* first_name, const char* second_name,
                 const Pairs& pairs) {
  if (pairs.empty()) return;
  std::vector<std::string> firsts, seconds;
  for (const auto& [first, second] : pairs) {
    firsts.push_back(first);
    seconds.push_back(second);
  }
  group.add_array(first_name, firsts);
  group.add_array(second_name, seconds);
}

template <class Pairs>
Pairs read_pairs(const hdf5::Group& group, const char* first_name, const char* second_name) {
  const std::vector<std::string> firsts = texts_in(group, first_name), seconds = texts_in(group, second_name);
  if (firsts.size() != seconds.size()) throw hdf5::Error(fmt::format("a {} is missing", second_name));
  Pairs pairs;
  for (std::size_t i = 0; i < firsts.size(); ++i) pairs.insert({firsts[i], seconds[i]});
  return pairs;
}

void write_data_note(const hdf5::Group& note, const DataFileNote& file) {
  note.add("file_name", file.path);
  note.add("algorithm", "sha256");
  note.add("checksum", file.sha256);
  write_pairs(note, "used_for", "named_as", file.uses);
}

DataFileNote read_data_note(const hdf5::Group& note) {
  DataFileNote file{note.scalar<std::string>("file_name"), note.scalar<std::string>("checksum")};
  file.uses = read_pairs<std::set<DataUse>>(note, "used_for", "named_as");
  return file;
}

template <class Choice>
Choice read_choice(const hdf5::Group& run, const std::string& field, std::initializer_list<Choice> choices) {
  const auto name = run.scalar<std::string>(field);
  for (const Choice choice : choices) {
    if (name == name_of(choice)) return choice;
  }
  throw hdf5::Error(fmt::format("there is no {} '{}'", field, name));
}

// This stands for an option in which the parts of a file differ. No monitor can be named -1.
script::Value mixed_value_of(const RecordedOption& option) {
  const script::Value usual = option.value_in({});
  if (std::holds_alternative<std::string>(usual)) return "-1";
  return std::holds_alternative<double>(usual) ? script::Value(-1.0) : script::Value(std::int64_t{-1});
}

void write_options(const hdf5::Group& run, const RecordedValues& options) {
  for (const RecordedOption& option : recorded_options()) {
    std::visit([&](const auto& value) { run.add(option.field, value); },
               options.at(option.field).value_or(mixed_value_of(option)));
  }
}

// A file from before an option existed was made with its default.
RecordedValues read_options(const hdf5::Group& run) {
  RecordedValues options;
  for (std::size_t i = 0; i < options.values.size(); ++i) {
    const RecordedOption& option = recorded_options()[i];
    if (!run.has(option.field)) continue;
    std::optional<script::Value>& stored = options.values[i];
    std::visit([&]<class T>(T& value) { value = run.scalar<T>(option.field); }, *stored);
    if (option.changes_only_noise && stored == mixed_value_of(option)) stored.reset();
  }
  return options;
}

constexpr std::size_t kStreamColumns = 5;  // A row holds the seed, point, first block, stride and rays.
constexpr std::size_t kShardColumns = 3;   // A row holds the seed, index and count.

void add_rows(const hdf5::Group& run, const std::string& name, const std::vector<std::uint64_t>& cells,
              std::size_t width) {
  run.add_array<std::int64_t>(name, {cells.begin(), cells.end()}, {cells.size() / width, width});
}

std::vector<std::uint64_t> cells_in(const hdf5::Dataset& rows, std::size_t width) {
  const auto cells = rows.read<std::int64_t>(rows.size() / width * width);
  return {cells.begin(), cells.end()};
}

void require_shard(std::uint64_t index, std::uint64_t count) {
  if (index >= count || count > kMostShards) throw hdf5::Error("it names a shard that cannot be");
}

void write_rays(const hdf5::Group& run, const Overview& overview) {
  const auto& points = overview.points;
  run.add("ncount_requested", static_cast<std::int64_t>(overview.ncount_requested()));
  add_for_points<std::int64_t>(run, "ncount_done", overview,
                               [&](std::size_t i) { return points[i].ncount(); });
  add_for_points<std::int64_t>(run, "ncount_of_scripts", overview,
                               [&](std::size_t i) { return points[i].ncount_of_scripts; });
  if (overview.heading.replays_particles) {
    add_for_points<double>(run, "replayed_rays_in_file", overview,
                           [&](std::size_t i) { return points[i].replayed.in_file; });
    add_for_points<double>(run, "replayed_rays_emitted", overview,
                           [&](std::size_t i) { return points[i].replayed.emitted; });
  }
  run.add("first_ncount_option", static_cast<std::int64_t>(overview.first_ncount.value_or(0)));
  run.add("last_ncount_option", static_cast<std::int64_t>(overview.last_ncount.value_or(0)));
  if (!overview.learned_aim.empty()) run.add_array("learned_aim", overview.learned_aim);
  add_for_points<std::string>(run, "status", overview,
                              [&](std::size_t i) { return overview.status_of(points[i]); });
  if (overview.lacks_events) {
    add_for_points<std::int64_t>(run, "lacks_only_events", overview,
                                 [&](std::size_t i) { return points[i].status == kDone ? 1 : 0; });
  }
  std::vector<std::uint64_t> streams, shards;
  for (std::size_t point = 0; point < points.size(); ++point) {
    for (const RayStream& stream : points[point].streams)
      streams.insert(streams.end(), {stream.seed, point, stream.first_block, stream.stride, stream.rays});
  }
  add_rows(run, "streams", streams, kStreamColumns);
  for (const ShardNote& shard : overview.shards)
    shards.insert(shards.end(), {shard.seed, shard.index, shard.count});
  if (!shards.empty()) add_rows(run, "shards", shards, kShardColumns);
  if (overview.lacks_only_shards) run.add("lacks_only_shards", std::int64_t{1});
}

void read_rays(const hdf5::Group& run, Overview& overview) {
  std::vector<PointSummary>& points = overview.points;
  const auto statuses = run.dataset("status").read<std::string>(overview.sweep.size());
  const auto of_scripts = run.dataset("ncount_of_scripts").read<std::int64_t>(statuses.size());
  for (std::size_t i = 0; i < statuses.size(); ++i) {
    points.push_back({statuses[i], {}, static_cast<std::uint64_t>(of_scripts[i])});
    if (statuses[i] != kDone && statuses[i] != kStopped && statuses[i] != kPending && !points[i].has_failed())
      throw hdf5::Error("a point's status is unknown");
  }
  overview.lacks_events = run.has("lacks_only_events") || run.has("events_file");
  if (run.has("lacks_only_events")) {
    const auto are_traced = run.dataset("lacks_only_events").read<std::int64_t>(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (are_traced[i] != 0) points[i].status = kDone;
    }
  }
  if (run.has("replayed_rays_in_file")) {
    const auto in_file = run.dataset("replayed_rays_in_file").read<double>(points.size());
    const auto emitted = run.dataset("replayed_rays_emitted").read<double>(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) points[i].replayed = {in_file[i], emitted[i]};
  }
  if (const auto first = run.scalar<std::int64_t>("first_ncount_option"); first > 0)
    overview.first_ncount = first;
  if (const auto last = run.scalar<std::int64_t>("last_ncount_option"); last > 0) overview.last_ncount = last;
  if (run.has("learned_aim")) {
    const hdf5::Dataset aim = run.dataset("learned_aim");
    overview.learned_aim = aim.read<double>(aim.size());
  }
  const auto streams = cells_in(run.dataset("streams"), kStreamColumns);
  for (auto row = streams.begin(); row != streams.end(); row += kStreamColumns) {
    if (row[1] >= points.size()) throw hdf5::Error("a stream belongs to no point");
    require_shard(row[2], row[3]);
    points[row[1]].streams.push_back({row[0], row[2], row[3], row[4]});
  }
  if (!run.has("shards")) return;
  overview.lacks_only_shards = run.has("lacks_only_shards");
  const auto shards = cells_in(run.dataset("shards"), kShardColumns);
  for (auto row = shards.begin(); row != shards.end(); row += kShardColumns) {
    require_shard(row[1], row[2]);
    overview.shards.push_back({row[0], row[1], row[2]});
  }
}

}  // namespace

void write_provenance(const hdf5::Group& entry, const Overview& overview,
                      const std::optional<KeptEvents>& kept) {
  const RunResult& result = overview.heading;
  const hdf5::Group provenance = entry.add_group("provenance", "NXprocess");
  provenance.add("program", "psim");
  provenance.add("version", PSIM_VERSION);
  std::string checksums;
  for (std::size_t i = 0; i < result.sources.size(); ++i)
    checksums += write_source_note(provenance.add_group(source_note_name(i), "NXnote"), result.sources[i]);
  for (std::size_t i = 0; i < result.data_files.size(); ++i)
    write_data_note(provenance.add_group(data_note_name(i), "NXnote"), result.data_files[i]);
  if (overview.particle_checksums && !overview.particle_checksums->empty()) {
    write_pairs(provenance.add_group("particle_files", "NXcollection"), "file_name", "checksum",
                *overview.particle_checksums);
  }

  const hdf5::Group run = provenance.add_group("run", "NXparameters");
  const auto add_flag = [&](const char* name, bool flag) { run.add(name, std::int64_t{flag ? 1 : 0}); };
  run.add("layout_version", kLayoutVersion);
  run.add("model_revision", result.model_revision);
  if (!result.corrections.empty())
    run.add_array<std::string>("corrections", {result.corrections.begin(), result.corrections.end()});
  run.add("seed", static_cast<std::int64_t>(result.seed));
  run.add("rng", kRandomGenerator);
  write_rays(run, overview);
  run.add("backend", name_of(result.backend));
  run.add("mode", name_of(result.mode));
  write_options(run, result.options);
  add_flag("scripts_overwrite_weight", result.scripts_overwrite_weight);
  if (!result.monitor_of_weight.empty()) run.add("monitor_of_weight", result.monitor_of_weight);
  add_flag("replays_particles", result.replays_particles);
  if (result.counting_time > 0) run.add("counting_time", result.counting_time).set("units", "s");
  run.add("ranks", std::int64_t{result.ranks});
  run.add("command", overview.command);
  run.add("model_sha256", sha256(checksums));
  if (kept) {
    run.add("events_file", kept->name);
    run.add("events_bytes", static_cast<std::int64_t>(kept->bytes));
  }
  run.add("seconds_setup", result.seconds.setup).set("units", "s");
  run.add("seconds_trace", result.seconds.trace).set("units", "s");
  run.add("seconds_total", result.seconds.total).set("units", "s");
}

std::optional<KeptEvents> read_kept_events(const hdf5::Group& entry) {
  const hdf5::Group run = entry.group("provenance/run");
  if (!run.has("events_file")) return std::nullopt;
  const auto bytes = static_cast<std::uint64_t>(run.scalar<std::int64_t>("events_bytes"));
  return KeptEvents{run.scalar<std::string>("events_file"), bytes};
}

void read_provenance(const hdf5::Group& entry, Overview& overview) {
  RunResult& result = overview.heading;
  const hdf5::Group provenance = entry.group("provenance");
  for (std::size_t i = 0; provenance.has(source_note_name(i)); ++i) {
    const hdf5::Group note = provenance.group(source_note_name(i));
    result.sources.push_back({note.scalar<std::string>("file_name"), note.scalar<std::string>("type"),
                              note.scalar<std::string>("data")});
  }
  for (std::size_t i = 0; provenance.has(data_note_name(i)); ++i)
    result.data_files.push_back(read_data_note(provenance.group(data_note_name(i))));
  const hdf5::Group run = provenance.group("run");
  result.model_revision = 0;
  if (run.scalar<std::int64_t>("layout_version") >= 3) {
    result.model_revision = run.scalar<std::int64_t>("model_revision");
    for (const std::string& model : texts_in(run, "corrections")) result.corrections.insert(model);
    overview.particle_checksums = ParticleChecksums();
    if (provenance.has("particle_files")) {
      overview.particle_checksums =
          read_pairs<ParticleChecksums>(provenance.group("particle_files"), "file_name", "checksum");
    }
  }
  result.seed = run.scalar<std::int64_t>("seed");
  if (run.scalar<std::string>("rng") != kRandomGenerator)
    throw hdf5::Error("its random generator is unknown");
  read_rays(run, overview);
  result.backend = read_choice(run, "backend", {Backend::kAuto, Backend::kCpu, Backend::kGpu});
  result.mode = read_choice(run, "mode", {Mode::kAuto, Mode::kFused, Mode::kFunnel});
  result.options = read_options(run);
  read_choice(run, "precision", {Precision::kDouble, Precision::kSingle});  // It refuses any other.
  const auto flag = [&](const char* name) { return run.scalar<std::int64_t>(name) != 0; };
  result.scripts_overwrite_weight = flag("scripts_overwrite_weight");
  if (run.has("monitor_of_weight")) result.monitor_of_weight = run.scalar<std::string>("monitor_of_weight");
  result.replays_particles = flag("replays_particles");
  if (run.has("counting_time")) result.counting_time = run.scalar<double>("counting_time");
  overview.command = run.scalar<std::string>("command");
  result.ranks = static_cast<int>(run.scalar<std::int64_t>("ranks"));
  result.seconds = {run.scalar<double>("seconds_setup"), run.scalar<double>("seconds_trace"),
                    run.scalar<double>("seconds_total")};
}

}  // namespace psim::nexus
