#pragma once

#include <array>
#include <span>

#include "thalweg/core/grid.hpp"

namespace thalweg {

/// Raises a top-down map to 1 along a segment, falling to 0 at `radius` from it. Positions and the
/// radius, one for each axis, are in cells from the map's corner.
void stamp_trail(std::span<float> map, Index columns, std::array<float, 2> from,
                 std::array<float, 2> to, std::array<float, 2> radius);

}  // namespace thalweg
