#include "lib/results/export/mccode_text.hpp"

#include "lib/results/export/text_file.hpp"

namespace psim::mccode {
namespace {

// A line holds the bins along the first axis.
void print_image(TextFile& file, const Dataset& image) {
  const std::size_t across = image.layout.axes[0].bins, up = image.layout.axes[1].bins;
  const auto print_block = [&](const char* title, const char* variable, const std::vector<double>& values) {
    file.print("# {} [{}/{}] {}:\n", title, on_one_line(image.layout.component), image.file, variable);
    for (std::size_t y = 0; y < up; ++y) {
      for (std::size_t x = 0; x < across; ++x) file.print("{:.10g} ", values[x * up + y]);
      file.print("\n");
    }
  };
  print_block("Data", "I", image.intensity);
  print_block("Errors", "I_err", image.error);
  print_block("Events", "N", image.rays);
}

void print_bins(TextFile& file, const Dataset& dataset) {
  for (std::size_t bin = 0; bin < dataset.intensity.size(); ++bin) {
    for (const AxisLayout& axis : dataset.layout.axes) file.print("{:.10g} ", axis.centre(bin));
    file.print("{:.10g} {:.10g} {:.10g} \n", dataset.intensity[bin], dataset.error[bin], dataset.rays[bin]);
  }
}

void print_list(TextFile& file, const ResultSource& source, std::size_t point, const Dataset& list) {
  const std::size_t width = list.layout.mccode.columns.size();
  file.print("# Data [{}/{}] I:\n", on_one_line(list.layout.component), list.file);
  scan_rows(source, point, list, [&](const std::vector<double>& rows) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      constexpr double kLargestOfTenDigits = 1e10;  // A ray's number may be larger.
      file.print("{:.{}g} {}", rows[i], rows[i] < kLargestOfTenDigits ? 10 : 17,
                 (i + 1) % width == 0 ? "\n" : "");
    }
  });
}

}  // namespace

std::string lines_of(const Header& header, std::string_view lead) {
  std::string text;
  for (const auto& [key, value] : header) text += fmt::format("{}{}: {}\n", lead, key, on_one_line(value));
  return text;
}

void write_text(const std::string& folder, bool replace, const ResultSource& source, std::size_t point,
                const RunResult& result, const std::vector<Dataset>& datasets) {
  const Header simulation = simulation_header(result, folder, kTextFormat);
  TextFile index(folder + "/mccode.sim");
  index.print("mcstas simulation description file for {0}.\nDate:    {1}\nProgram: {2}\n\n",
              on_one_line(result.name), date_now(), creator());
  index.print("begin instrument: {}\n  File: {}/mccode\n{}end instrument\n\n", on_one_line(result.name),
              on_one_line(folder), lines_of(instrument_header(result), "  "));
  index.print("begin simulation: {}\n{}end simulation\n", on_one_line(folder), lines_of(simulation, "  "));
  for (const Dataset& dataset : datasets) {
    if (dataset.is_list() && dataset.total_rays == 0) continue;  // Readers cannot load a list without rows.
    index.print("\nbegin data\n{}end data\n", lines_of(dataset.header, "  "));
    TextFile file(folder + '/' + dataset.file);
    file.print("{}{}", lines_of(simulation, "# "), lines_of(dataset.header, "# "));
    if (dataset.is_list()) {
      print_list(file, source, point, dataset);
    } else if (dataset.layout.axes.size() == 2) {
      print_image(file, dataset);
    } else {
      print_bins(file, dataset);
    }
    file.commit(replace);
  }
  index.commit(replace);
}

}  // namespace psim::mccode
