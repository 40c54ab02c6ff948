// These tests compare the focusing monochromators with McStas 3.7.25, which traced 1e6 rays.
#include "tests/components/choppers/bench_reference.hpp"

namespace psim::test {
namespace {

const std::vector<BenchReference> kFocusingReferences = {
    {"Monochromator_curved",
     "width = 0.15; height = 0.12; NH = 7; NV = 5; RH = 2; RV = 1.5; gap = 0.002; DM = 3.355; mosaic = 40; "
     "t0 = 0.6; rotated = [0, 36.6, 0]",
     {{"band", 0.03}, {"width", 0.12}, {"height", 0.14}, {"fan", 0.5}, {"tilt", 0.5}, {"steep", 30}},
     {{0.8078, 0.00083}, {0.3659, 0.00056}, {0.023279, 0.00015}, {0.44706, 0.00058}, {0.15884, 0.0004}}},
    {"Monochromator_curved",
     "zwidth = 0.03; yheight = 0.02; NH = 4; NV = 6; RV = -2; DM = 6.71; order = 2; r0 = 0.9; rotated = [0, "
     "-36.6, 0]",
     {{"band", 0.03}, {"width", 0.08}, {"height", 0.1}, {"fan", 0.5}, {"steep", 15}},
     {{0.9999, 0.001}, {0.4533, 0.00067}, {0.079489, 0.00028}, {0.88751, 0.00094}, {0.19401, 0.00044}}},
    {"Monochromator_curved",
     "DM = 6.71; order = 1; t0 = 0.5; rotated = [0, 36.6, 0]",
     {{"band", 0.03}, {"width", 0.08}, {"height", 0.1}},
     {{0.6103, 0.00064}, {0.27669, 0.00043}, {0, 0}, {0.46782, 0.00052}, {0.078123, 0.00028}}},
    {"Monochromator_2foc",
     "width = 0.15; height = 0.12; NH = 7; NV = 5; RH = -3; RV = -1.5; gap = 0.002; DM = 3.355; mosaich = "
     "90; mosaicv = 50; rotated = [0, -36.6, 0]",
     {{"band", 0.01}, {"width", 0.07}, {"height", 0.14}, {"fan", 0.2}, {"tilt", 0.5}, {"steep", 25}},
     {{0.6023, 0.00067}, {0.27132, 0.00045}, {0.1543, 0.00029}, {0.32336, 0.00042}, {0.32336, 0.00042}}},
    {"Monochromator_2foc",
     "r0 = 1; mosaic = 60; DM = 2.4; rotated = [0, 56.4, 0]",
     {{"band", 0.01}, {"width", 0.05}, {"height", 0.05}, {"fan", 0.5}, {"steep", 4}},
     {{0.59112, 0.00068}, {0.26133, 0.00045}, {0.27967, 0.00046}, {0.50547, 0.00061}, {0.50547, 0.00061}}},
};

TEST(FocusingMonochromators, AgreeWithMcStas) { expect_bench_references(kFocusingReferences); }

}  // namespace
}  // namespace psim::test
