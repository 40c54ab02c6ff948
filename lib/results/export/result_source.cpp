#include "lib/results/export/result_source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/results/nexus/intact_result.hpp"
#include "lib/results/nexus/output_file.hpp"
#include "lib/results/nexus/reader.hpp"

namespace psim {

ResultSource::ResultSource(const ResultFile& file)
    : overview(file.overview()),
      result([&file](std::size_t point) { return intact_result(file, point); }),
      scan_events([&file](const MonitorLayout& list, std::size_t point, const EventSpool::Reader& reader) {
        file.scan_events(list, reader, point);
      }) {}

ResultSource::ResultSource(OutputFile& output)
    : overview(output.overview()),
      result([&output](std::size_t point) { return output.points().result(point); }),
      scan_events([&output](const MonitorLayout& list, std::size_t point, const EventSpool::Reader& reader) {
        output.events().replay(list.event_list, reader, point);
      }) {}

std::vector<std::size_t> chosen_monitors(const RunResult& heading, const std::vector<std::string>& names) {
  std::vector<std::string> known;
  std::vector<std::size_t> chosen;
  for (const MonitorResult& monitor : heading.monitors) {
    if (names.empty() || std::ranges::count(names, monitor.layout.name) > 0) chosen.push_back(known.size());
    known.push_back(monitor.layout.name);
  }
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0)
      throw InputError(fmt::format("there is no monitor '{}'.{}", name, did_you_mean(name, known)));
  }
  return chosen;
}

}  // namespace psim
