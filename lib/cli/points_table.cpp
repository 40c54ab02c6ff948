#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/tokenizer.hpp>

#include "lib/base/lookalikes.hpp"
#include "lib/chain/names.hpp"
#include "lib/cli/read_sweep.hpp"
#include "lib/data/text.hpp"

namespace psim {
namespace {

constexpr char kBlanks = ' ';  // As a separator, this stands for any run of spaces and tabs.

// A parameter's name holds no separator, so the first line shows which one the table uses.
char separator_of(std::string_view names) {
  for (const char separator : {',', ';', '\t'}) {
    if (names.find(separator) != std::string_view::npos) return separator;
  }
  return names.find(' ') != std::string_view::npos ? kBlanks : ',';
}

// Splits a line, with the quoting of RFC 4180. Spreadsheets pad their lines, so empty cells beyond the first
// `wanted` are dropped from the end.
std::vector<std::string> cells_of(std::string_view line, char separator, std::size_t wanted,
                                  const LineReader& reader) {
  if (std::ranges::count(line, '"') % 2 != 0) reader.refuse("a quotation mark is not closed on this line.");
  // Boost does not know doubled quotes, so a line end, which no cell has, stands for each pair meanwhile.
  const std::string marked = boost::replace_all_copy(std::string(line), "\"\"", "\n");
  const boost::escaped_list_separator<char> format("", separator == kBlanks ? " \t" : std::string{separator},
                                                   "\"");
  std::vector<std::string> cells;
  for (std::string cell : boost::tokenizer(marked, format)) {
    if (cell.empty() && separator == kBlanks) continue;
    if (cell.find_first_not_of(" \t\n") == std::string::npos)
      boost::erase_first(cell, "\n");  // The first pair of quotes opened the cell.
    cells.push_back(boost::trim_copy(boost::replace_all_copy(cell, "\n", "\"")));
  }
  while (cells.size() > wanted && cells.back().empty()) cells.pop_back();
  return cells;
}

// Returns a line of the text with the blanks that LineReader took off its ends.
std::string_view untrimmed(std::string_view line, std::string_view text) {
  const auto start = static_cast<std::size_t>(line.data() - text.data());
  text = text.substr(0, text.find_first_of("\r\n", start));
  return text.substr(text.find_last_of("\r\n") + 1);
}

// Returns true for a cell such as 1,500 or 1.500.
bool may_mark_thousands(std::string_view cell, char mark) {
  const std::size_t at = cell.find(mark), digits = cell.find_first_not_of("+-");
  return at != std::string_view::npos && cell.size() == at + 4 && at > digits && at <= digits + 3 &&
         cell[digits] != '0' && cell.find_first_of("eE") == std::string_view::npos;
}

bool is_remark(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  // Excel may start with "sep=;".
  return line.starts_with("sep=") ||
         (line.starts_with('#') && !is_spreadsheet_error(line.substr(0, line.find_first_of(",;\t \""))));
}

// Returns the next line that has names or values. A line of empty cells is a spreadsheet's blank row, unless
// every column takes an empty value.
std::optional<std::string_view> next_row(LineReader& reader, bool takes_empty_cells) {
  while (const auto line = reader.next()) {
    if (!is_remark(*line) &&
        line->find_first_not_of(takes_empty_cells ? "" : ",;\t \"") != std::string_view::npos)
      return line;
  }
  return std::nullopt;
}

[[noreturn]] void refuse_too_many_points(const LineReader& reader) {
  reader.refuse(fmt::format("a sweep has at most {} points.", kMostPoints));
}

// Refuses too many points before their values take memory.
void count_points(const DataFile& file) {
  LineReader reader(file);
  for (std::size_t points = 0; next_row(reader, false); ++points) {
    if (points > kMostPoints) refuse_too_many_points(reader);
  }
}

// Returns true for a cell such as 1,200.5, 1.200.000 or 1'200.
bool marks_thousands(std::string_view cell) {
  const std::string plain = with_plain_characters(cell);
  const auto marks = std::ranges::count(plain, ',') + std::ranges::count(plain, '.');
  const std::size_t gap = plain.find_first_of(" '");
  return plain.find_first_not_of("+-0123456789,. '") == std::string::npos &&
         (marks > 1 ||
          (gap != std::string::npos && may_mark_thousands(plain.substr(0, gap + 4), plain[gap])));
}

class PointsTable {
 public:
  PointsTable(const Instrument& instrument, const DataFile& file)
      : instrument_(instrument), file_(file), reader_(file) {}

  Sweep read() {
    if (const auto names = next_row(reader_, false)) read_names(*names);
    const bool is_all_text = std::ranges::all_of(
        columns_, [](const Parameter& column) { return column.type == Parameter::Type::kString; });
    while (const auto line = next_row(reader_, is_all_text)) {
      std::vector<std::string> cells = cells_of(*line, separator_, columns_.size(), reader_);
      if (separator_ == '\t' && cells.size() < columns_.size())
        cells = cells_of(untrimmed(*line, file_.text()), separator_, columns_.size(), reader_);
      read_point(cells);
    }
    return table_;
  }

 private:
  void read_names(std::string_view line) {
    separator_ = separator_of(line);
    for (const std::string& name : cells_of(line, separator_, 0, reader_)) {
      if (name.empty())
        reader_.refuse(fmt::format("column {} has no name. Name a parameter there, or remove the column.",
                                   columns_.size() + 1));
      if (parse_number(name))
        reader_.refuse(
            "the first line must name a parameter for each column, such as m,length, with no # before it.");
      if (table_.find(name) != nullptr) reader_.refuse(fmt::format("two columns are called '{}'.", name));
      try {
        columns_.push_back(assigned_parameter(instrument_, {name, "..."}));
      } catch (const InputError& error) {
        reader_.refuse(std::string(error.what()) +
                       (columns_.empty() ? " If this line is a title, put # before it." : ""));
      }
      columns_.back().where = {};
      table_.parameters.push_back({name, columns_.back().unit});
    }
  }

  void read_point(const std::vector<std::string>& cells) {
    if (cells.size() != columns_.size()) {
      reader_.refuse(fmt::format("this line has {} values for {} names.{}", cells.size(), columns_.size(),
                                 separator_ == ',' && cells.size() > columns_.size()
                                     ? " If it has decimal commas, make them points."
                                     : ""));
    }
    if (table_.parameters[0].values.size() == kMostPoints) refuse_too_many_points(reader_);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const bool is_text = columns_[i].type == Parameter::Type::kString;
      if (!is_text && cells[i].empty())
        reader_.refuse(fmt::format("the cell for '{}' is empty. Give a number.", columns_[i].name));
      const std::string text = is_text ? cells[i] : plain_number(cells[i]);
      try {
        table_.parameters[i].values.push_back(parse_assignment(columns_[i], text));
      } catch (const InputError& error) {
        reader_.refuse(error.what());
      }
    }
  }

  // A comma within a cell is a decimal comma, unless it may as well mark thousands.
  std::string plain_number(std::string cell) {
    boost::replace_all(cell, kUnicodeMinus, "-");
    if (marks_thousands(cell)) {
      throw InputError({file_.path(), reader_.line()},
                       fmt::format("{} seems to mark thousands. Write digits and a decimal point alone.",
                                   quoted_word(cell)));
    }
    if (may_mark_thousands(cell, ',')) {
      reader_.refuse(
          fmt::format("the comma in {} may mark decimals or thousands. Use a decimal point, or no mark.",
                      quoted_word(cell)));
    }
    if (may_mark_thousands(cell, '.')) doubtful_point_ = cell;
    if (const std::size_t comma = cell.find(','); comma != std::string::npos) {
      has_decimal_commas_ = true;
      cell[comma] = '.';
    }
    if (has_decimal_commas_ && !doubtful_point_.empty()) {
      reader_.refuse(
          fmt::format("the table has decimal commas, so the point in {} may mark thousands. Use decimal "
                      "points, and no other marks.",
                      quoted_word(doubtful_point_)));
    }
    return cell;
  }

  const Instrument& instrument_;
  const DataFile& file_;
  LineReader reader_;
  char separator_ = ',';
  bool has_decimal_commas_ = false;
  std::string doubtful_point_;
  std::vector<Parameter> columns_;
  Sweep table_{.is_table = true};
};

}  // namespace

Sweep read_points_table(const Instrument& instrument, const std::string& path) {
  const DataFile file(path);
  count_points(file);
  Sweep table = PointsTable(instrument, file).read();
  if (table.is_plain_run() || table.size() == 0) {
    throw InputError({path},
                     "this table has no points. Give a line of names, and then a line for each point.");
  }
  return table;
}

}  // namespace psim
