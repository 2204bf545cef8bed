#pragma once

#include <utility>
#include <vector>

#include "bodies/ground.hpp"
#include "bodies/hull.hpp"

namespace thalweg {

/// Shares the `wet` volume among the domain's cells. Fills `patch` with a thickness for each cell
/// of a window, row after row, and returns the window's rows and columns.
std::pair<Span, Span> spread(const Hull& hull, Vec3 centre, const Waterline& surface,
                             const Immersion& wet, const Ground& ground,
                             std::vector<double>& patch);

}  // namespace thalweg
