#include "lib/data/column_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cctype>
#include <optional>

#include "lib/data/table.hpp"

namespace psim {
namespace {

struct ColumnSpellings {
  Column column;
  std::string_view words;  // Each word stands between spaces. Messages use the first.
};

// The first line that has one of a name's words decides, so R_err is no reflectivity and R_up is spin up.
constexpr ColumnSpellings kColumnSpellings[] = {
    {Column::kUnknown, " error err sigma sig sd std stdev uncertainty resolution "},
    {Column::kUpReflectivity, " rup up r+ r++ rplus "},
    {Column::kDownReflectivity, " rdown down r- r-- rminus "},
    {Column::kReflectivity, " reflectivity r ref refl reflectance reflection "},
    {Column::kTransmission, " transmission t tr trans transm transmittance multiply "},
    {Column::kFlux, " flux i intensity brilliance brightness counts phi p "},
    {Column::kMomentumTransfer, " q qz momentum "},
    {Column::kWavenumber, " k wavevector wavenumber "},
    {Column::kWavelength, " wavelength lambda lam l wl \u03bb "},
    {Column::kEnergy, " energy e omega "},
};

bool is_among(std::string_view words, const std::string& word) {
  return !word.empty() && words.find(' ' + word + ' ') != std::string_view::npos;
}

bool is_abscissa(Column column) { return column > Column::kUnknown && column < Column::kReflectivity; }
bool is_ordinate(Column column) { return column >= Column::kReflectivity; }

std::vector<std::string> split_at(const std::string& text, const char* separators) {
  std::vector<std::string> parts;
  boost::split(parts, text, boost::is_any_of(separators));
  std::erase_if(parts,
                [](const std::string& part) { return part.find_first_not_of(' ') == std::string::npos; });
  return parts;
}

// What follows a slash is a unit.
Column column_called(const std::string& name) {
  const std::vector<std::string> words = split_at(name.substr(0, name.find('/')), " _.");
  for (const ColumnSpellings& known : kColumnSpellings) {
    const auto is_known = [&](const std::string& word) { return is_among(known.words, word); };
    if (std::ranges::any_of(words, is_known)) return known.column;
  }
  return Column::kUnknown;
}

// Returns the title in lower case, less its comment mark, quotes, bracketed units and a label ("variables:").
std::string bare_title(std::string_view title) {
  title.remove_prefix(std::min(title.find_first_not_of("#%/; "), title.size()));
  title.remove_prefix(title.find(':') + 1);
  if (title.starts_with('[') && title.find(']') + 1 == title.size())
    title = title.substr(1, title.size() - 2);
  std::string bare;
  int depth = 0;
  for (const unsigned char c : title) {
    if (c == '(' || c == '[') ++depth;
    if (depth == 0 && c != '"' && c != '\'') bare += static_cast<char>(std::tolower(c));
    if (depth > 0 && (c == ')' || c == ']')) --depth;
  }
  return bare;
}

struct NamedColumns {
  std::vector<Column> columns;  // This is empty unless the title names every column.
  bool is_delimited = false;    // More than spaces separate the names, which is unlike prose.

  std::optional<std::size_t> first(bool (*is_of_kind)(Column), Column wanted) const {
    auto found = wanted == Column::kUnknown ? columns.end() : std::ranges::find(columns, wanted);
    if (found == columns.end()) found = std::ranges::find_if(columns, is_of_kind);
    return found == columns.end() ? std::nullopt : std::optional<std::size_t>(found - columns.begin());
  }
};

NamedColumns named_columns(const Table& table) {
  const std::string title = bare_title(table.title);
  std::vector<std::string> names = split_at(title, ",;\t");
  NamedColumns named{.is_delimited = names.size() == table.columns};
  if (!named.is_delimited) names = split_at(title, " ,;\t");
  const auto is_prose = [](const std::string& word) {
    return is_among(" vs vs. versus against of for as at in from and the to over = ", word);
  };
  if (names.size() != table.columns || std::ranges::any_of(names, is_prose)) return {};
  for (const std::string& name : names) named.columns.push_back(column_called(name));
  return named;
}

std::string_view name_of(Column column) {
  const auto* known = std::ranges::find(kColumnSpellings, column, &ColumnSpellings::column);
  return known->words.substr(1, known->words.find(' ', 1) - 1);
}

// McStas's own tables of reflectivity call q a wavevector.
bool may_stand_for(Column named, Column wanted) {
  const auto is_wavevector = [](Column one) {
    return one == Column::kMomentumTransfer || one == Column::kWavenumber;
  };
  return wanted == Column::kUnknown || named == wanted || (is_wavevector(named) && is_wavevector(wanted));
}

}  // namespace

CurveColumns find_curve_columns(const Table& table, Column x, Column y) {
  const NamedColumns named = named_columns(table);
  const std::optional<std::size_t> place = named.first(is_abscissa, x), value = named.first(is_ordinate, y);
  const Location title{table.path, table.title_line};
  if (place && !may_stand_for(named.columns[*place], x)) {
    throw InputError(title,
                     fmt::format("the title names a column '{}', but the curve must be against '{}'. Convert "
                                 "that column, or correct its name.",
                                 name_of(named.columns[*place]), name_of(x)));
  }
  if (place && value) return {*place, *value};
  if (place.value_or(0) == 0 && (!named.is_delimited || value.value_or(1) != 0))
    return {0, named.is_delimited ? value.value_or(1) : 1};
  if (named.is_delimited && table.columns == 2) return {1, 0};
  throw InputError(title,
                   "the title names only one column of the curve, and not in its usual place. Name both, as "
                   "in 'q R' or 'wavelength flux', or reword the title.");
}

}  // namespace psim
