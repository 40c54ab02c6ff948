#include "tests/support/run.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <mutex>

#include "lib/base/read_file.hpp"
#include "lib/formats/toml/reader.hpp"
#include "lib/runner/runner.hpp"
#include "tests/support/input_error.hpp"

namespace psim::test {
namespace {

constexpr double kSigmas = 4.5;

class EventsInMemory : public EventSink {
 public:
  void append(int list, std::span<const kernel::Cell> rows) override {
    const std::lock_guard lock(mutex_);
    cells[list].insert(cells[list].end(), rows.begin(), rows.end());
  }

  std::map<int, std::vector<kernel::Cell>> cells;

 private:
  std::mutex mutex_;
};

std::map<std::string, std::vector<double>> columns_of(const MonitorResult& monitor,
                                                      const std::vector<kernel::Cell>& cells) {
  std::vector<EventColumn> layout = {{"ray_id", "", true}, {.name = "weight", .is_weight = true}};
  layout.insert(layout.end(), monitor.layout.columns.begin(), monitor.layout.columns.end());
  std::map<std::string, std::vector<double>> columns;
  for (const EventColumn& column : layout) columns[column.name];
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const EventColumn& column = layout[i % layout.size()];
    const double value = column.is_integer ? static_cast<double>(cells[i].integer) : cells[i].real;
    columns[column.name].push_back(column.value_of(value, static_cast<double>(monitor.ncount)));
  }
  return columns;
}

}  // namespace

RunOptions options(std::uint64_t ncount, std::vector<Assignment> assignments) {
  const char* backend = std::getenv("PSIM_TEST_BACKEND");
  const bool on_gpu = backend != nullptr && std::string_view(backend) == "gpu";
  return {.assignments = std::move(assignments),
          .ncount = ncount,
          .backend = on_gpu ? Backend::kGpu : Backend::kCpu};
}

RunOptions in_precision(Precision precision, std::uint64_t ncount) {
  RunOptions chosen = options(ncount);
  chosen.precision = precision;
  return chosen;
}

const MonitorResult& Outcome::monitor(const std::string& monitor_name) const {
  for (const MonitorResult& candidate : monitors) {
    if (candidate.layout.name == monitor_name) return candidate;
  }
  throw std::out_of_range("no monitor " + monitor_name);
}

Estimate Outcome::intensity(const std::string& monitor_name) const {
  return monitor(monitor_name).estimate(monitor(monitor_name).total);
}

const ComponentResult& Outcome::component(const std::string& component_name) const {
  for (const ComponentResult& candidate : components) {
    if (candidate.name == component_name) return candidate;
  }
  throw std::out_of_range("no component " + component_name);
}

RunResult simulate(const Instrument& instrument, const RunOptions& run_options, EventSink* events) {
  Runner runner;
  return runner.run(*runner.prepare(instrument, run_options), events);
}

Outcome run(const std::string& toml, const RunOptions& run_options) {
  EventsInMemory events;
  Outcome outcome{simulate(parse_toml_instrument(toml, "test.toml"), run_options, &events)};
  for (const MonitorResult& monitor : outcome.monitors) {
    const int list = monitor.layout.event_list;
    if (list >= 0) outcome.events[monitor.layout.name] = columns_of(monitor, events.cells[list]);
  }
  return outcome;
}

std::string refusal(const std::string& toml, const RunOptions& run_options) {
  return input_error_of(
      [&] { const Simulation simulation(parse_toml_instrument(toml, "test.toml"), run_options); });
}

std::string component(const std::string& name, const std::string& type, const std::string& keys) {
  return fmt::format("[[component]]\nname = \"{}\"\ntype = \"{}\"\n{}\n", name, type, keys);
}

std::string beam(double wavelength, const std::string& script) {
  return component("beam", "Arm",
                   fmt::format("extend = '''vz = 2 * PI * K2V / {}; {}'''", wavelength, script));
}

::testing::AssertionResult agrees(const Estimate& measured, const Estimate& expected) {
  constexpr double kRounding = 1e-9;
  const double sigma = std::hypot(measured.error, expected.error);
  const double difference = measured.value - expected.value;
  if (std::abs(difference) <= kSigmas * sigma + kRounding * std::abs(expected.value))
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << fmt::format("{:.9g} +- {:.3g} is {:.3g} sigma from {:.9g}", measured.value, measured.error,
                        difference / sigma, expected.value);
}

::testing::AssertionResult agrees(const Estimate& measured, double expected) {
  return agrees(measured, {expected, 0});
}

::testing::AssertionResult bins_agree(const MonitorResult& monitor,
                                      const std::function<double(int)>& expected) {
  // A pool's own error is good only once it holds this many rays, counted as if of equal weight.
  constexpr double kLeastRays = 200;
  struct Pool {
    double w = 0, w2 = 0, expected = 0;
    bool is_full() const { return w2 > 0 && w * w >= kLeastRays * w2; }
  };
  const auto n = static_cast<double>(monitor.ncount);
  std::vector<Pool> pools(1);
  for (int i = 0; i < std::ssize(monitor.bins); ++i) {
    if (pools.back().is_full()) pools.emplace_back();
    pools.back() = {pools.back().w + monitor.bins[i].w, pools.back().w2 + monitor.bins[i].w2,
                    pools.back().expected + expected(i) * n};
  }
  if (!pools.back().is_full() && pools.size() > 1) {
    const Pool rest = pools.back();
    pools.pop_back();
    pools.back() = {pools.back().w + rest.w, pools.back().w2 + rest.w2,
                    pools.back().expected + rest.expected};
  }
  double chi2 = 0;
  std::string table;
  for (const Pool& pool : pools) {
    chi2 += std::pow(pool.w - pool.expected, 2) / pool.w2;
    table += fmt::format("\n{:.6g} +- {:.2g}, expected {:.6g}", pool.w / n, std::sqrt(pool.w2) / n,
                         pool.expected / n);
  }
  // Wilson and Hilferty found that the cube root of chi-square is nearly normal.
  const auto freedom = static_cast<double>(pools.size());
  const double variance = 2 / (9 * freedom);
  if (std::cbrt(chi2 / freedom) - (1 - variance) <= kSigmas * std::sqrt(variance))
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << fmt::format("chi-square is {:.1f} for {} pools:", chi2, freedom) << table;
}

::testing::AssertionResult follows(const MonitorResult& monitor,
                                   const std::function<double(double)>& density) {
  const AxisLayout& axis = monitor.layout.axes.at(0);
  const double width = (axis.high - axis.low) / axis.bins;
  return bins_agree(monitor, [&](int bin) {
    return integrate(density, axis.low + bin * width, axis.low + (bin + 1) * width, 200);
  });
}

::testing::AssertionResult same_results(const RunResult& a, const RunResult& b) {
  const auto near = [](double x, double y, double size) { return std::abs(x - y) <= 1e-10 * std::abs(size); };
  // The terms of a mean may cancel, so their size is taken from the squares.
  const auto same = [&](const Sums& x, const Sums& y) {
    return x.rays == y.rays && near(x.w, y.w, x.w) && near(x.w2, y.w2, x.w2) && near(x.a2, y.a2, x.a2) &&
           near(x.a, y.a, std::sqrt(static_cast<double>(x.rays) * x.a2)) &&
           near(x.aw, y.aw, std::sqrt(x.a2 * x.w2));
  };
  if (a.monitors.size() != b.monitors.size()) return ::testing::AssertionFailure() << "their monitors";
  for (std::size_t m = 0; m < a.monitors.size(); ++m) {
    const MonitorResult& one = a.monitors[m];
    const MonitorResult& other = b.monitors.at(m);
    if (!near(one.under, other.under, one.under) || !near(one.over, other.over, one.over))
      return ::testing::AssertionFailure() << one.layout.name << ", outside its limits";
    for (std::size_t i = 0; i <= one.bins.size(); ++i) {
      const Sums& x = i < one.bins.size() ? one.bins[i] : one.total;
      const Sums& y = i < one.bins.size() ? other.bins.at(i) : other.total;
      if (same(x, y)) continue;
      return ::testing::AssertionFailure() << fmt::format(
                 "{}, bin {} of {}: {} rays, sums {}, {} and {}; but {}, {}, {} and {}", one.layout.name, i,
                 one.bins.size(), x.rays, x.w, x.w2, x.a, y.rays, y.w, y.w2, y.a);
    }
  }
  return ::testing::AssertionSuccess();
}

std::string file_text(const std::string& path) { return read_whole_file(path, "a file of the tests"); }

double integrate(const std::function<double(double)>& function, double low, double high, int points) {
  const double step = (high - low) / points;
  double sum = 0;
  for (int i = 0; i < points; ++i) sum += function(low + (i + 0.5) * step);
  return sum * step;
}

}  // namespace psim::test
