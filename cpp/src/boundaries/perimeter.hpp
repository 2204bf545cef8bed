#pragma once

#include <cstdint>
#include <vector>

#include "core/plane.hpp"
#include "thalweg/forcing/boundary.hpp"

namespace thalweg {

enum class Region : std::uint8_t { hole, domain, exterior };

struct PerimeterFace {
    Face face;  ///< of a cell in the domain, in the strip's rows
    Side side = Side::west;
};

/// Turns into `exterior` every `hole` that other holes join to the grid's frame.
void mark_exterior(const Strip& strip, Plane<Region>& ground, Communicator& communicator);

/// The faces between the domain and the frame or the exterior, row by row, halo rows included.
std::vector<PerimeterFace> find_perimeter(const Strip& strip, const Plane<Region>& ground);

}  // namespace thalweg
