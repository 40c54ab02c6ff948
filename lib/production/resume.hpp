#pragma once

#include "lib/cli/command.hpp"
#include "lib/nexus/output_file.hpp"
#include "lib/nexus/reader.hpp"

namespace psim {

// Whether --resume finds a file to go on from.
bool is_resumed(const Request& request);
AllowedPlaces places_allowed_by(const CommandLine& line, const Request& request);

// Loads what the file at the output's path holds. An InputError unless the request can continue its rays.
void take_up(OutputFile& output, const Request& request);

// Refuses to resume with another seed, --split or --roulette.
void require_same_sampling(const ResultFile& file, std::uint64_t stored_seed, const RunOptions& options);

// Refuses to add the rays of this release to those of a model that it has corrected.
void require_same_models(const std::string& path, const RunResult& stored, const RunResult& outline);

// `difference` is what this run has, such as "another instrument".
[[noreturn]] void refuse_to_resume(const std::string& path, const std::string& difference);

}  // namespace psim
