#include "lib/cli/command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <cctype>

namespace psim {
namespace {

namespace po = boost::program_options;

constexpr std::string_view kNegation = "no-";

po::options_description describe_for_boost(const Options& options) {
  po::options_description description;
  auto add = description.add_options();
  add("help,h", "");
  for (const Option& option : options) {
    const std::string names =
        std::string(option.name) + (option.letter != 0 ? std::string{',', option.letter} : "");
    if (option.is_flag()) {
      add(names.c_str(), "");
      if (!option.name.starts_with(kNegation)) add(fmt::format("{}{}", kNegation, option.name).c_str(), "");
    } else {
      add(names.c_str(), po::value<std::string>());
    }
    if (option.alias.empty()) continue;
    if (option.is_flag()) {
      add(std::string(option.alias).c_str(), "");
    } else {
      add(std::string(option.alias).c_str(), po::value<std::string>());
    }
  }
  return description;
}

std::string nearest_option(const std::string& word, const po::options_description& description) {
  std::vector<std::string> names;
  for (const auto& option : description.options()) names.push_back("--" + option->long_name());
  return did_you_mean(word.substr(0, word.find('=')), names);
}

// An expression may start with a minus, which Boost would take for the start of an option.
std::vector<std::string> with_expressions_joined(std::vector<std::string> words, const Options& options) {
  for (const Option& option : options) {
    if (option.value_name != "EXPRESSION") continue;
    for (std::size_t i = 0; i + 1 < words.size(); ++i) {
      const std::string& next = words[i + 1];
      if (words[i] != fmt::format("--{}", option.name) || !next.starts_with('-') || next.starts_with("--"))
        continue;
      words[i] += '=' + next;
      words.erase(words.begin() + static_cast<std::ptrdiff_t>(i) + 1);
    }
  }
  return words;
}

// Boost reads `-o --force` as a file called "--force".
bool took_option_as_value(const po::option& option) {
  if (option.original_tokens.size() < 2) return false;
  const std::string& value = option.original_tokens.back();
  return value.starts_with('-') && std::isdigit(static_cast<unsigned char>(value[1])) == 0;
}

// Boost reads `-seed` as `-s eed`, and `-o=x` as a file called "=x".
void refuse_single_dashes(const std::vector<std::string>& words, const Options& options) {
  for (const Option& option : options) {
    for (const std::string& word : words) {
      const std::string start = word.substr(0, word.find('='));
      if (start != fmt::format("-{}", option.name) && !word.starts_with(std::string{'-', option.letter, '='}))
        continue;
      throw InputError(fmt::format("unknown option '{}'. Did you mean '--{}{}'?", word, option.name,
                                   word.substr(start.size())));
    }
  }
}

}  // namespace

std::string quoted_for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=.,/:@%").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  return "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
}

double CommandLine::seconds_since_start() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

CommandLine parse_command_line(const Command& command, const std::vector<std::string>& all_words) {
  CommandLine line;
  line.words = all_words;
  line.text = fmt::format("psim {}", command.name);
  for (const std::string& word : all_words) line.text += ' ' + quoted_for_shell(word);
  const auto dashes = command.passes_words_on ? std::ranges::find(all_words, "--") : all_words.end();
  const std::vector<std::string> words =
      with_expressions_joined({all_words.begin(), dashes}, command.options);
  if (dashes != all_words.end()) line.passed_on.assign(dashes + 1, all_words.end());

  refuse_single_dashes(words, command.options);
  const po::options_description description = describe_for_boost(command.options);
  const std::string advice = fmt::format("`psim {} --help` lists the options.", command.name);
  // An abbreviation in someone's script would change its meaning when an option is added.
  constexpr int kStyle = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  std::vector<po::option> parsed;
  try {
    parsed =
        po::command_line_parser(words).options(description).style(kStyle).allow_unregistered().run().options;
  } catch (const po::error& error) {
    throw InputError(fmt::format("{}. {}", error.what(), advice));
  }

  for (const po::option& option : parsed) {
    const std::string& name = option.string_key;
    if (option.unregistered) {
      const std::string word = option.original_tokens.empty() ? name : option.original_tokens.front();
      throw InputError(
          fmt::format("unknown option '{}'. {}{}", word, advice, nearest_option(word, description)));
    }
    if (took_option_as_value(option)) {
      throw InputError(fmt::format("the required argument for option '--{}' is missing. {}", name, advice));
    }
    if (name.empty()) {
      line.operands.push_back(option.value.front());
    } else if (name == "help") {
      line.help = true;
    } else if (name.starts_with(kNegation) && std::ranges::count(command.options, name, &Option::name) == 0) {
      line.options.push_back({name.substr(kNegation.size()), "false"});
    } else {
      line.options.push_back({name, option.value.empty() ? "true" : option.value.front()});
    }
  }
  return line;
}

}  // namespace psim
