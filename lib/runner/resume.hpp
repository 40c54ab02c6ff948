#pragma once

#include "lib/results/nexus/output_file.hpp"
#include "lib/results/nexus/reader.hpp"
#include "lib/runner/request.hpp"

namespace psim {

// Returns whether --resume finds a file to go on from.
bool is_resumed(const RunRequest& request);
std::shared_ptr<Destination> destination_of(const RunRequest& request);
AllowedPlaces places_allowed_by(const RunRequest& request);

// Loads the file at the output's path. Throws an InputError unless the request can continue its rays.
void load_checkpoint(OutputFile& output, const RunRequest& request);

void require_same_options(const ResultFile& file, std::uint64_t stored_seed, const RunOptions& options);

// Refuses to add the rays of this release to those of a model that it has corrected.
void require_same_models(const std::string& path, const RunResult& stored, const RunResult& heading);

// `difference` is what this run has, such as "another instrument".
[[noreturn]] void refuse_to_resume(const std::string& path, const std::string& difference);

}  // namespace psim
