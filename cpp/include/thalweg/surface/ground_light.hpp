#pragma once

#include <array>
#include <vector>

#include "thalweg/surface/height_field.hpp"

namespace thalweg {

/// For each cell: the slopes along x and y, the share of the sun that it sees, and that of the
/// sky. `sun` is a unit vector that points above the horizon.
std::vector<std::array<float, 4>> light_ground(const HeightField& ground, Vector3 sun);

}  // namespace thalweg
