#include "tests/support/program.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <map>
#include <thread>

#include "lib/results/nexus/reader.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

constexpr const char* kProductionInstrument = R"([parameters]
shortest = { default = 2, unit = "AA" }
listed = 0.01
bins = 8
factor = { default = 1, min = 0 }
label = "none"
[[component]]
name = "source"
type = "Arm"
extend = """
x = randpm1(); y = randpm1(); z = vx = vy = 0; sy = rand01();
vz = 2 * PI * K2V / (shortest + (6 - shortest) * rand01()); p *= factor;"""
[[component]]
name = "copies"
type = "Arm"
split = 3
extend = "x += 0.1 * randpm1();"
[[component]]
name = "spectrum"
type = "L_monitor"
at = [0, 0, 1]
xwidth = 4
yheight = 4
nL = "bins"
Lmin = "shortest"
Lmax = 6
[[component]]
name = "image"
type = "Monitor_nD"
xwidth = 4
yheight = 4
when = "factor == 1"
options = "x auto bins=20 y limits=[-0.9 0.9] bins=20"
[[component]]
name = "spin"
type = "Pol_monitor"
xwidth = 4
yheight = 4
my = 1
[[component]]
name = "hits"
type = "Monitor_nD"
xwidth = 4
yheight = 4
when = "y + 1 < 2 * listed"
options = "list all x lambda"
)";

template <class Condition>
void wait_until(const Condition& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(3);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("psim seems to hang");
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

// Each row is its point, its seed, its ray, its columns and its weight.
std::vector<std::vector<double>> sorted_events(const ResultFile& file, const MonitorLayout& layout) {
  EventSpool events(file.path());
  file.copy_events(events);
  std::vector<std::vector<double>> rows;
  events.replay(layout.event_list, [&](RowOrigin origin, std::span<const kernel::Cell> cells) {
    for (; !cells.empty(); cells = cells.subspan(kernel::kEventHeaderCells + layout.columns.size())) {
      std::vector<double> row{static_cast<double>(origin.point), static_cast<double>(origin.seed),
                              static_cast<double>(cells[0].integer)};
      for (std::size_t i = 0; i < layout.columns.size(); ++i)
        row.push_back(cells[kernel::kEventHeaderCells + i].real);
      row.push_back(cells[1].real);
      rows.push_back(row);
    }
  });
  std::sort(rows.begin(), rows.end());
  return rows;
}

bool same_events(const ResultFile& a, const ResultFile& b, const MonitorLayout& layout) {
  const auto ours = sorted_events(a, layout), theirs = sorted_events(b, layout);
  const double tolerance = layout.particle_file ? 1e-6 : 1e-12;  // MCPL holds floats.
  return std::equal(
      ours.begin(), ours.end(), theirs.begin(), theirs.end(), [&](const auto& x, const auto& y) {
        return std::equal(x.begin(), x.end(), y.begin(),
                          [&](double u, double v) { return std::abs(u - v) <= tolerance * std::abs(u); });
      });
}

}  // namespace

std::string psim_program() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("psim");
}

Process::Process(const std::string& folder, const std::string& command) {
  std::string shell = "sh", option = "-c";
  std::string script = fmt::format("cd '{}'; exec </dev/null >'{}' 2>'{}'; {}", folder, streams_.path("out"),
                                   streams_.path("err"), command);
  const std::array<char*, 4> arguments{shell.data(), option.data(), script.data(), nullptr};
  if (posix_spawnp(&id_, "sh", nullptr, nullptr, arguments.data(), environ) != 0)
    throw std::runtime_error("cannot start a shell");
}

Process::~Process() {
  if (has_ended()) return;
  signal(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
  if (status_ < 0) kill(id_, number);
}

bool Process::has_ended() {
  if (int status = 0; status_ < 0 && waitpid(id_, &status, WNOHANG) == id_)
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return status_ >= 0;
}

Ending Process::wait() {
  wait_until([&] { return has_ended(); });
  return {status_, streams_.read("out"), streams_.read("err")};
}

std::string WithProgram::command(const std::string& arguments, const std::string& before) {
  const bool traces =
      arguments.starts_with("run ") || arguments.starts_with("sweep ") || arguments.starts_with("optimize ");
  const bool needs_backend = traces && arguments.find("--backend") == std::string::npos;
  return fmt::format("exec env {} '{}' {}{}", before, psim_program(), arguments,
                     needs_backend ? std::string(" --backend ") + name_of(options().backend) : "");
}

Ending WithProgram::psim(const std::string& arguments, const std::string& before) const {
  return Process(folder.path(), command(arguments, before)).wait();
}

std::string WithProgram::must(const std::string& arguments, const std::string& before) const {
  const Ending ending = psim(arguments, before);
  EXPECT_EQ(ending.status, 0) << arguments << '\n' << ending.err;
  return ending.err;
}

std::string WithProgram::refusal_of(const std::string& arguments, const std::string& before) const {
  const Ending ending = psim(arguments, before);
  EXPECT_EQ(ending.status, 2) << arguments << '\n' << ending.err;
  return ending.err;
}

void WithProgram::wait_for_new(const std::string& name, Process& process) const {
  const auto version = [&] {
    struct stat status {};
    stat(folder.path(name).c_str(), &status);
    return std::pair(status.st_ino, status.st_mtim.tv_nsec);
  };
  const auto old = version();
  wait_until([&] { return version() != old || process.has_ended(); });
}

::testing::AssertionResult WithProgram::same_files(const std::string& a, const std::string& b) const {
  const ResultFile ours(folder.path(a)), theirs(folder.path(b));
  const auto differ = [&](const std::string& what) {
    return ::testing::AssertionFailure() << a << " and " << b << " differ in " << what;
  };
  if (ours.overview().sweep != theirs.overview().sweep) return differ("their sweeps");
  for (std::size_t point = 0; point < ours.overview().points.size(); ++point) {
    const PointSummary &x = ours.overview().points[point], &y = theirs.overview().points[point];
    if (x.status != y.status || x.ncount() != y.ncount() || x.monitors.size() != y.monitors.size())
      return differ(fmt::format("point {}: {} rays, {}; {} rays, {}", point, x.ncount(), x.status, y.ncount(),
                                y.status));
    for (std::size_t i = 0; i < x.monitors.size(); ++i) {
      if (x.monitors[i].limits != y.monitors[i].limits) return differ("their limits");
    }
    if (!x.has_result()) continue;
    if (const auto same = same_results(ours.result(point), theirs.result(point)); !same)
      return differ(same.message());
  }
  for (const MonitorResult& monitor : ours.overview().heading.monitors) {
    if (monitor.layout.event_list >= 0 && !same_events(ours, theirs, monitor.layout))
      return differ("the events of " + monitor.layout.name);
  }
  return ::testing::AssertionSuccess();
}

void WithProgram::write_instrument(const std::string& name, const std::string& more) const {
  folder.write(name, kProductionInstrument + more);
}

}  // namespace psim::test
