#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "thalweg/core/communicator.hpp"
#include "thalweg/forcing/pattern.hpp"
#include "thalweg/forcing/schedule.hpp"

namespace thalweg {

/// The comments give the meaning of each kind's values.
enum class BoundaryKind : std::uint8_t {
    wall,
    absorbing,
    outflow,    ///< the slope for normal depth, or 0 for a free overfall
    level,      ///< m
    wave,       ///< the incoming wave's level in m
    discharge,  ///< m³/s inward, shared over the faces
};

/// `nodata` is the rim of the areas outside the domain that touch the grid's frame.
enum class Side : std::uint8_t { west, east, south, north, nodata };

struct BoundaryRule {
    BoundaryKind kind = BoundaryKind::wall;
    std::vector<Side> sides;
    Schedule schedule;
    /// [knot, row, column]; the last two axes are the grid's, or both 1.
    SharedArray<3> values;
    Pattern where;
};

/// A face follows the last rule that covers it and is acting, and is a wall if there is none.
struct Boundaries {
    std::vector<BoundaryRule> rules;
    bool wraps_x = false;
    bool wraps_y = false;
};

/// Throws std::invalid_argument unless every rule fits the grid.
void check_rules(const Grid& grid, const Boundaries& boundaries);
std::vector<Spec> specs_of(const Grid& grid, const std::vector<BoundaryRule>& rules);

/// The strip's cells, as its row × columns + column, that have a face on the `nodata` side.
std::vector<Index> cells_beside_exterior(
    const Grid& grid, CellValues bed,
    const std::shared_ptr<Communicator>& communicator = std::make_shared<Communicator>());

}  // namespace thalweg
