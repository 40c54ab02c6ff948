#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace psim {

// This gives the cost at a place in the unit cube, or infinity where there is no answer.
using Cost = std::function<double(const std::vector<double>&)>;

// Looks for the least cost, with at most `budget` calls. An instrument's merit is often flat but for a narrow
// peak, which a local method would never find. So this first spreads points evenly over the cube, after
// `guess` if there is one, and then refines the best with the simplex of Nelder and Mead.
void search_unit_cube(std::size_t dimensions, const std::optional<std::vector<double>>& guess, int budget,
                      const Cost& cost, double smallest_step = 1e-4);

}  // namespace psim
