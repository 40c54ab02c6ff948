#include "lib/cli/slurm/sbatch_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "lib/base/error.hpp"

namespace psim::slurm {
namespace {

enum class Use { kArray, kBoth, kMerge, kLog, kRefused };

struct KnownOption {
  std::string_view name;
  char letter;
  Use use;
  bool is_flag = false;  // The word after a flag is never its value.
  std::string_view refusal;
};

constexpr std::string_view kSubmitsNothing = "it submits nothing. See what would be done with --dry-run.";

// Options that are not listed, such as those for GPUs, nodes, tasks and cores, are for the array alone.
constexpr KnownOption kKnownOptions[] = {
    {"account", 'A', Use::kBoth},
    {"clusters", 'M', Use::kBoth},
    {"comment", 0, Use::kBoth},
    {"constraint", 'C', Use::kBoth},  // psim may be built for those processors alone.
    {"container", 0, Use::kBoth},
    {"exclude", 'x', Use::kBoth},
    {"export", 0, Use::kBoth},
    {"export-file", 0, Use::kBoth},
    {"gid", 0, Use::kBoth},
    {"mail-type", 0, Use::kBoth},
    {"mail-user", 0, Use::kBoth},
    {"mcs-label", 0, Use::kBoth},
    {"mem", 0, Use::kBoth},
    {"mem-per-cpu", 0, Use::kBoth},
    {"nice", 0, Use::kBoth, true},
    {"partition", 'p', Use::kBoth},
    {"qos", 'q', Use::kBoth},
    {"reservation", 0, Use::kBoth},
    {"time", 't', Use::kBoth},
    {"uid", 0, Use::kBoth},
    {"wckey", 0, Use::kBoth},
    {"wait", 'W', Use::kMerge, true},
    {"output", 'o', Use::kLog},
    {"error", 'e', Use::kLog},
    {"exclusive", 0, Use::kArray, true},
    {"hold", 'H', Use::kArray, true},
    {"overcommit", 'O', Use::kArray, true},
    {"oversubscribe", 's', Use::kArray, true},
    {"verbose", 'v', Use::kArray, true},
    {"contiguous", 0, Use::kArray, true},
    {"get-user-env", 0, Use::kArray, true},
    {"ignore-pbs", 0, Use::kArray, true},
    {"no-kill", 'k', Use::kArray, true},
    {"no-requeue", 0, Use::kArray, true},
    {"parsable", 0, Use::kArray, true},
    {"propagate", 0, Use::kArray, true},
    {"reboot", 0, Use::kArray, true},
    {"requeue", 0, Use::kArray, true},
    {"spread-job", 0, Use::kArray, true},
    {"use-min-nodes", 0, Use::kArray, true},
    {"array", 'a', Use::kRefused, false, "psim numbers the tasks. Give --array N, or N%MOST, before `--`."},
    {"chdir", 'D', Use::kRefused, false, "the tasks work where psim submit is started. Start it there."},
    {"wrap", 0, Use::kRefused, false, "psim writes the scripts. Leave it out."},
    {"quiet", 'Q', Use::kRefused, true, "psim needs the job's id, which it hides. Leave it out."},
    {"test-only", 0, Use::kRefused, true, kSubmitsNothing},
    {"help", 'h', Use::kRefused, true, kSubmitsNothing},
    {"usage", 0, Use::kRefused, true, kSubmitsNothing},
    {"version", 'V', Use::kRefused, true, kSubmitsNothing},
};

struct GivenOption {
  KnownOption known{"", 0, Use::kArray};
  Words words;  // The words are kept as they were typed.
  std::optional<std::string> value;
};

// sbatch also takes the start of a name, and itself refuses one that is ambiguous.
GivenOption read_option(const std::string& word) {
  const bool is_long = word.starts_with("--");
  const std::size_t name_end = is_long ? std::min(word.find('='), word.size()) : 2;
  const auto* known = std::ranges::find_if(kKnownOptions, [&](const auto& option) {
    return is_long ? option.name.starts_with(word.substr(2, name_end - 2)) : option.letter == word[1];
  });
  GivenOption given{.words = {word}};
  if (known != std::end(kKnownOptions)) given.known = *known;
  if (name_end < word.size()) given.value = word.substr(is_long ? name_end + 1 : name_end);

  if (given.known.use == Use::kRefused)
    throw InputError(fmt::format("sbatch's option '{}' cannot be used: {}", word, given.known.refusal));
  if (!is_long && given.known.is_flag && given.value)
    throw InputError(fmt::format("'{}' joins several of sbatch's options. Write them apart.", word));
  return given;
}

// sbatch would take a stray word for the script, and the script for a missing value.
std::vector<GivenOption> read_options(const Words& words) {
  std::vector<GivenOption> options;
  for (const std::string& word : words) {
    if (word.starts_with('-') && word != "-" && word != "--") {
      options.push_back(read_option(word));
    } else if (options.empty() || options.back().value || options.back().known.is_flag) {
      throw InputError(fmt::format(
          "'{}' is not an option of sbatch, nor the value of one. psim's own arguments go before `--`.",
          word));
    } else {
      options.back().words.push_back(word);
      options.back().value = word;
    }
  }
  for (const GivenOption& option : options) {
    // A long option that is not known here may be a flag of the site's own.
    const bool is_unknown = option.known.name.empty() && option.words[0].starts_with("--");
    if (!option.value && !option.known.is_flag && !is_unknown)
      throw InputError(fmt::format("sbatch's option '{}' has no value. Give it one.", option.words[0]));
  }
  return options;
}

// The jobs start in the folder of parts, but a user's path counts from the current one.
Words words_for_sbatch(const GivenOption& option) {
  if (option.known.use != Use::kLog || option.value.value_or("/").starts_with('/')) return option.words;
  const std::string here = std::filesystem::current_path();
  if (!allows_log_patterns(here)) {
    throw InputError(
        fmt::format("SLURM cannot fill in the name of a log in {}, because of the backslash. "
                    "Give --{} a whole path elsewhere, or leave it out.",
                    here, option.known.name));
  }
  return {fmt::format("--{}={}", option.known.name, log_path(here, *option.value))};
}

void append_option(Words& words, const GivenOption& option) {
  for (std::string& word : words_for_sbatch(option)) words.push_back(std::move(word));
}

}  // namespace

std::string log_path(const std::string& folder, const std::string& pattern) {
  const std::string special = allows_log_patterns(folder) ? "%" : "\\";
  return boost::replace_all_copy(folder, special, special + special) + '/' + pattern;
}

SbatchOptions divide_sbatch_options(const Words& for_array, const Words& for_merge) {
  const std::vector<GivenOption> merge_only = read_options(for_merge);
  // sbatch refuses --mem beside --mem-per-cpu. Of any other two, the last wins.
  const auto is_memory = [](const GivenOption& option) { return option.known.name.starts_with("mem"); };
  const bool has_own_memory = std::ranges::any_of(merge_only, is_memory);

  SbatchOptions divided;
  // sbatch reads this variable, but squeue does not.
  if (const char* clusters = std::getenv("SBATCH_CLUSTERS")) divided.clusters = {"--clusters", clusters};
  for (const GivenOption& option : read_options(for_array)) {
    const Use use = option.known.use;
    if (use != Use::kMerge) append_option(divided.array, option);
    if ((use == Use::kBoth || use == Use::kMerge) && !(has_own_memory && is_memory(option)))
      append_option(divided.merge, option);
    if (option.known.name == "clusters") divided.clusters = option.words;
  }
  for (const GivenOption& option : merge_only) append_option(divided.merge, option);
  return divided;
}

}  // namespace psim::slurm
