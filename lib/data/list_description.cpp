#include "lib/data/list_description.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>
#include <span>
#include <string>

#include "lib/data/text.hpp"

namespace psim {
namespace {

using CommentWords = std::vector<std::string>;

// Returns the line's words in lower case. A word consists of letters, digits and `signs`.
CommentWords comment_words(std::string_view line, std::string_view signs) {
  const auto is_in_word = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || signs.find(c) != std::string_view::npos;
  };
  CommentWords words;
  for (auto first = line.begin(); (first = std::find_if(first, line.end(), is_in_word)) != line.end();) {
    const auto end = std::find_if_not(first, line.end(), is_in_word);
    words.push_back(boost::to_lower_copy(std::string(first, end)));
    first = end;
  }
  return words;
}

bool has_any_of(const CommentWords& words, std::initializer_list<std::string_view> wanted) {
  return std::ranges::find_first_of(words, wanted) != words.end();
}

std::optional<double> unit_named_in(const CommentWords& words) {
  const bool in_fm = has_any_of(words, {"fm", "fm2", "fm^2"});
  const bool in_barn =
      std::ranges::any_of(words, [](const std::string& word) { return word.starts_with("barn"); });
  return in_fm == in_barn ? std::nullopt : std::optional(in_barn ? 1 : 0.01);
}

std::optional<std::array<double, 3>> three_numbers(const CommentWords& words, std::size_t first) {
  std::array<double, 3> numbers{};
  for (double& number : numbers) {
    const std::optional<double> parsed = first < words.size() ? parse_number(words[first++]) : std::nullopt;
    if (!parsed) return std::nullopt;
    number = *parsed;
  }
  return numbers;
}

// Reads a line such as "SPCGRP F M 3 M CUBIC STRUCTURE" or "SPCGRP F m -3 m [Number 225]".
std::string space_group_named_in(const CommentWords& words) {
  const auto is_letter = [](char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; };
  std::string name;
  for (const std::string& word : std::span(words).subspan(1)) {
    if (word[0] == '[' || word[0] == '(' || (word.size() > 4 && std::ranges::all_of(word, is_letter))) break;
    name += word + ' ';
  }
  return name;
}

// Lazy Pulverix writes "ATOM AL 1 0.0 0.0 0.0", and cif2hkl "Atom Al1 0.0 0.0 0.0" and more numbers.
void add_listed_atom(const CommentWords& words, std::vector<AtomSite>& sites) {
  const bool is_numbered = words.size() > 5 && words[2].find('.') == std::string::npos;
  const auto place = three_numbers(words, is_numbered ? 3 : 2);
  if (!place) return;
  sites.push_back(site_of_element_in(words[1], false));
  sites.back().positions = {{(*place)[0], (*place)[1], (*place)[2]}};
}

}  // namespace

ListDescription::ListDescription(const DataFile& file) {
  constexpr std::size_t kMostSites = 1000;
  CrystalStructure listed;
  std::string space_group;
  std::optional<double> unit_elsewhere;
  LineReader lines(file);
  while (const std::optional<std::string_view> line = lines.next()) {
    if (line->find_first_of("+-.0123456789") == 0) continue;
    const CommentWords terms = comment_words(*line, "_|^-");
    if (!barns_per_f2 && has_any_of(terms, {"column_f", "column_f2"})) barns_per_f2 = unit_named_in(terms);
    if (!unit_elsewhere && has_any_of(terms, {"f2", "f^2", "|f|", "|f|2", "|f|^2", "|fc|^2", "f-squared"}))
      unit_elsewhere = unit_named_in(terms);
    const CommentWords words = comment_words(*line, "+-./:[(");
    if (words.empty()) continue;
    if (words[0] == "spcgrp") space_group = space_group_named_in(words);
    if (words[0] == "atom") add_listed_atom(words, listed.sites);
    if (const auto lengths = three_numbers(words, 1), angles = three_numbers(words, 4);
        words[0] == "cell" && lengths && angles) {
      listed.lengths = *lengths;
      listed.angles = *angles;
    }
  }
  if (!barns_per_f2) barns_per_f2 = unit_elsewhere;
  if (listed.sites.empty() || listed.sites.size() > kMostSites) return;
  for (const SpaceGroup& group : space_groups_named(space_group, listed.angles)) {
    for (AtomSite& site : structures.emplace_back(listed).sites) {
      const Vector first = site.positions[0];
      site.positions.clear();
      for (const SymmetryOperation& operation : distinct_operations(group, first))
        site.positions.push_back(operation.of(first));
      site.atoms = static_cast<double>(site.positions.size());
    }
  }
}

}  // namespace psim
