// The instruments in configs/ show what their comments promise. Each check is one that a scientist would make
// on a plot, so a place is right if it is within about a bin.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/core/vector.hpp"
#include "tests/components/samples/probes.hpp"

namespace psim::test {
namespace {

constexpr double kDegree = std::numbers::pi / 180;
constexpr double kTurn = 2 * std::numbers::pi;

std::string config(const std::string& name) { return file_text("configs/" + name + ".toml"); }

Outcome run_config(const std::string& name, std::uint64_t ncount, const Settings& settings = {}) {
  return run(config(name), options_with(settings, ncount));
}

bool lacks_ncrystal() { return refusal(config("laue")).find("built without NCrystal") != std::string::npos; }

double bin_width(const AxisLayout& axis) { return (axis.high - axis.low) / axis.bins; }
double bin_width(const MonitorResult& monitor, int axis = 0) {
  return bin_width(monitor.layout.axes.at(axis));
}
double bin_centre(const AxisLayout& axis, int bin) { return axis.low + (bin + 0.5) * bin_width(axis); }

struct Point {
  double x, y;
  double error = 0;  // This is the error of y.
};
using Plot = std::vector<Point>;

// Returns the bins of a monitor with one axis whose centres lie between two limits.
Plot plot_of(const MonitorResult& monitor, double low, double high) {
  Plot plot;
  for (int bin = 0; bin < std::ssize(monitor.bins); ++bin) {
    const double x = bin_centre(monitor.layout.axes.at(0), bin);
    const Estimate y = monitor.estimate(monitor.bins[bin]);
    if (x > low && x < high) plot.push_back({x, y.value, y.error});
  }
  if (plot.empty()) throw std::out_of_range("no bins there in " + monitor.layout.name);
  return plot;
}

double area(const Plot& plot) {
  double sum = 0;
  for (const Point& point : plot) sum += point.y;
  return sum;
}

double centroid(const Plot& plot) {
  double moment = 0;
  for (const Point& point : plot) moment += point.x * point.y;
  return moment / area(plot);
}

Point lowest(const Plot& plot) {
  return *std::min_element(plot.begin(), plot.end(),
                           [](const Point& a, const Point& b) { return a.y < b.y; });
}

// Returns the centre of an image's brightest pixel within ten pixels of a place.
Point brightest_near(const MonitorResult& image, const Point& place) {
  const AxisLayout& across = image.layout.axes.at(0);
  const AxisLayout& up = image.layout.axes.at(1);
  Point found{across.low, up.low};
  double most = 0;
  for (int bin = 0; bin < std::ssize(image.bins); ++bin) {
    if (image.bins[bin].w <= most) continue;
    const Point pixel{bin_centre(across, bin / up.bins), bin_centre(up, bin % up.bins)};
    if (std::abs(pixel.x - place.x) > 10 * bin_width(across)) continue;
    if (std::abs(pixel.y - place.y) > 10 * bin_width(up)) continue;
    found = pixel;
    most = image.bins[bin].w;
  }
  return found;
}

}  // namespace

TEST(Configs, PowderLinesOfSiliconLieAtTheirBraggAngles) {
  if (lacks_ncrystal()) GTEST_SKIP() << "needs NCrystal";
  const Outcome outcome = run_config("powder_diffractometer", 200000);
  const auto angle_of = [](int hkl_squared) {
    return 2 * std::asin(1.54 * std::sqrt(hkl_squared) / (2 * 5.431)) / kDegree;
  };
  const auto line = [&](int hkl_squared) {
    return plot_of(outcome.monitor("pattern_single"), angle_of(hkl_squared) - 1.5,
                   angle_of(hkl_squared) + 1.5);
  };
  const double forbidden = area(line(4));  // The diamond structure has no (200).
  for (const int hkl_squared : {3, 8, 11, 16, 19, 24, 27, 32}) {
    EXPECT_NEAR(centroid(line(hkl_squared)), angle_of(hkl_squared), bin_width(outcome.monitor("pattern")))
        << hkl_squared;
    EXPECT_GT(area(line(hkl_squared)), 100 * forbidden) << hkl_squared;
  }
}

TEST(Configs, SansHasTheFirstMinimumOfTheSpheres) {
  for (const double radius : {80.0, 120.0}) {
    const Outcome outcome = run_config("sans", 100000, {{"radius", radius}});
    const double expected = 4.493 / radius;  // There tan(q R) = q R.
    const Point minimum = lowest(plot_of(outcome.monitor("curve"), 0.5 * expected, 1.3 * expected));
    // Smearing moves the minimum up to a bin outward, and flattens it so that the next bin may be the lowest.
    EXPECT_NEAR(minimum.x, expected, 2 * bin_width(outcome.monitor("curve")));
  }
}

TEST(Configs, ReflectometerShowsTheCriticalEdgeAndKiessigFringes) {
  const Outcome outcome = run_config("reflectometer", 200000);
  const auto reflectivity = [&](double low, double high) {
    Plot ratio = plot_of(outcome.monitor("reflected"), low, high);
    const Plot incident = plot_of(outcome.monitor("incident"), low, high);
    for (std::size_t i = 0; i < ratio.size(); ++i) ratio[i].y /= incident[i].y;
    return ratio;
  };
  const double edge = std::sqrt(8 * kTurn * 9.41e-6), period = kTurn / 500;
  EXPECT_GT(lowest(reflectivity(0, 0.9 * edge)).y, 0.95);
  for (const Point& point : reflectivity(1.15 * edge, 1)) EXPECT_LT(point.y, 0.2) << point.x;
  for (int order = 1; order <= 3; ++order) {
    const double expected = std::hypot(edge, order * period);  // Refraction crowds the first fringes.
    EXPECT_NEAR(lowest(reflectivity(expected - 0.003, expected + 0.003)).x, expected,
                bin_width(outcome.monitor("reflected")))
        << order;
  }
}

TEST(Configs, LaueSpotsAreMirrorImagesOfTheBeam) {
  if (lacks_ncrystal()) GTEST_SKIP() << "needs NCrystal";
  using Direction = kernel::Vec3<double>;
  const Outcome outcome = run_config("laue", 40000, {{"omega", 10}});
  const double sine = std::sin(10 * kDegree), cosine = std::cos(10 * kDegree);
  for (const Direction& planes : {Direction{2, 0, 0}, Direction{2, 0, 2}, Direction{1, 1, 1}}) {
    const Direction normal = normalized(
        Direction{planes.x * cosine + planes.z * sine, planes.y, planes.z * cosine - planes.x * sine});
    const Direction out = Direction{0, 0, 1} - normal * (2 * normal.z);
    const Point expected{std::atan2(out.x, out.z) / kDegree, 0.16 * out.y / std::hypot(out.x, out.z)};
    const Point spot = brightest_near(outcome.monitor("plate"), expected);
    EXPECT_NEAR(spot.x, expected.x, bin_width(outcome.monitor("plate"), 0));
    EXPECT_NEAR(spot.y, expected.y, bin_width(outcome.monitor("plate"), 1));
  }
}

TEST(Configs, ChopperSpectrometerHasAnElasticLineAndWingsIfAtomsDiffuse) {
  if (lacks_ncrystal()) GTEST_SKIP() << "needs NCrystal";
  const Outcome frozen = run_config("chopper_spectrometer", 50000);
  // This is the mean path over the flat detector.
  const double path = 11.6 + (0.3 * 0.3 + 1.0 * 1.0) / 12 / (2 * 3.0);
  const double flight = path * 5 / 3956.03 * 1e6;  // microseconds
  const MonitorResult &detector = frozen.monitor("detector"), &spectrum = frozen.monitor("spectrum_single");
  // A centroid's noise is the line's rms width times the relative error of its area, here 1.7 %. For widths
  // of 5 and 9 bins, each band is 6 sigma.
  EXPECT_NEAR(centroid(plot_of(detector, 0, 2 * flight)), flight, bin_width(detector) / 2);
  EXPECT_NEAR(centroid(plot_of(spectrum, -1, 1)), 0, bin_width(spectrum));
  EXPECT_EQ(area(plot_of(spectrum, 0.5, 1)), 0);
  const Outcome mobile = run_config("chopper_spectrometer", 5000, {{"mobile", 1}});
  EXPECT_GT(area(plot_of(mobile.monitor("spectrum_single"), 0.5, 1)), 0);
}

TEST(Configs, TripleAxisFindsThePhononOfLead) {
  const double phonon = 4 * 10 / 4.95 * std::sin(kTurn / 4 * 0.25);  // meV
  Plot scan;
  for (const double offset : {-1.5, -0.75, 0.0, 0.75, 1.5}) {
    RunOptions chosen = options_with({{"transfer", phonon + offset}}, 80000);
    chosen.assignments.push_back({"sample", "lead"});
    const Estimate signal = run(config("triple_axis"), chosen).intensity("signal");
    scan.push_back({phonon + offset, signal.value, signal.error});
  }
  // The cross-section falls across the peak's 1.3 meV, and long runs find the centroid 0.08 meV low. Its
  // noise, about 0.012 meV, follows from the points' error bars.
  constexpr double kResolutionShift = 0.08;
  double variance = 0;
  for (const Point& point : scan)
    variance += kernel::square((point.x - centroid(scan)) * point.error / area(scan));
  EXPECT_NEAR(centroid(scan), phonon, kResolutionShift + 4.5 * std::sqrt(variance));
  EXPECT_GT(scan[2].y, 10 * std::max(scan.front().y, scan.back().y));
}

TEST(Configs, PolarisedBeamIsFlippedAndPrecessesAtTheLarmorFrequency) {
  const auto counts = [](double flip) {
    const Outcome outcome = run_config("polarised_beam", 30000, {{"field", 0}, {"flip", flip}});
    return area(plot_of(outcome.monitor("detector"), 3, 8));
  };
  EXPECT_GT(counts(0) / counts(1), 50);

  const Outcome outcome = run_config("polarised_beam", 50000);
  const double period = 3956.03 / (29.1647e6 * 1e-3 * 0.1);  // angstrom
  // From here on the polariser is good to 1 %, and a bin's mean flattens the cosine by 0.2 %.
  for (const Point& point : plot_of(outcome.monitor("precessed"), 3.5, 8))
    EXPECT_NEAR(point.y, -std::cos(kTurn * point.x / period), 0.012 + 4.5 * point.error) << point.x;
  for (const double turns : {2.5, 3.5, 4.5}) {
    const Plot fringe = plot_of(outcome.monitor("detector"), (turns - 0.5) * period, (turns + 0.5) * period);
    EXPECT_NEAR(lowest(fringe).x, turns * period, bin_width(outcome.monitor("detector"))) << turns;
  }
}

TEST(Configs, CurvedGuideKeepsFastNeutronsAtItsOuterWall) {
  // Below 2 angstrom, rays stay within radius * angle^2 / 2 = 11 mm of the outer wall, in a guide 30 mm wide.
  const Outcome outcome = run_config("curved_guide", 100000, {{"radius", 300}});
  const MonitorResult& image = outcome.monitor("fast_image");
  const std::size_t third = image.bins.size() / 3;
  double outer = 0, inner = 0;
  for (std::size_t i = 0; i < third; ++i) {
    outer += image.bins[i].w;
    inner += image.bins[2 * third + i].w;
  }
  EXPECT_GT(outer, 100 * inner);
}

}  // namespace psim::test
