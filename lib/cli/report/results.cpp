#include "lib/cli/report/results.hpp"

#include <ostream>

#include "lib/cli/report/json.hpp"
#include "lib/cli/report/summary.hpp"
#include "lib/cli/report/text_table.hpp"
#include "lib/results/nexus/output_file.hpp"
#include "lib/results/nexus/reader.hpp"
#include "lib/results/streams.hpp"

namespace psim {
namespace {

// Points is a PointStore or a ResultFile.
template <class Points>
void print_overview(std::ostream& out, const Overview& overview, Points& points, bool json, bool losses) {
  if (overview.lacks_events) {
    Overview shown = overview;
    for (PointSummary& point : shown.points) point.status = overview.status_of(point);
    shown.lacks_events = false;
    print_overview(out, shown, points, json, losses);
    if (!json) out << "\nThe file lacks its events and MCPL output. --resume or `psim merge` writes them.\n";
    return;
  }
  if (!overview.sweep.is_plain_run()) {
    std::function<RunResult(std::size_t)> result_at;
    if (losses) result_at = [&](std::size_t point) { return points.result(point); };
    if (json) return print_sweep_json(out, overview, result_at);
    out << sweep_text(overview);
    for (std::size_t point = 0; losses && point < overview.points.size(); ++point) {
      if (overview.points[point].has_result())
        out << "\nLosses at " << printable(overview.sweep.label(point)) << ":\n"
            << loss_table(result_at(point));
    }
    return;
  }
  RunResult totals = overview.heading;
  overview.describe_point(0, totals);
  if (losses && overview.points[0].has_result()) totals.components = points.result(0).components;
  out << (json ? summary_json(totals, losses, overview) : summary_text(totals, losses));
  if (json) return;
  if (overview.search) out << '\n' << search_text(*overview.search);
  if (overview.points[0].status != kDone && !overview.lacks_only_shards) out << "\nThis run stopped early.\n";
}

}  // namespace

void print_written(std::ostream& out, OutputFile& output, bool json, bool losses) {
  print_overview(out, output.overview(), output.points(), json, losses);
  if (!json) out << "\nWrote " << printable(output.path()) << '\n';
}

void print_stored(std::ostream& out, const ResultFile& file, bool json, bool losses) {
  print_overview(out, file.overview(), file, json, losses);
  if (json) return;
  for (const std::string& gap : missing_shards(file.overview().shards))
    out << "\nThe file lacks " << gap << ".\n";
  out << "\nMade by: " << printable(file.overview().command) << '\n';
}

}  // namespace psim
