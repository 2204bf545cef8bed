#pragma once

#include <vector>

#include "thalweg/core/communicator.hpp"

namespace thalweg {

/// The bed and the depth of a rank's strip, row after row. The bed is NaN outside the domain.
struct Landscape {
    std::vector<double> bed;
    std::vector<double> depth;

    [[nodiscard]] double level(Index cell) const {
        return bed[static_cast<std::size_t>(cell)] + depth[static_cast<std::size_t>(cell)];
    }
};

/// Whether a cell of the grid lies in a body of still, level water of at least `least_area`.
bool is_open_water(const Grid& grid, const Landscape& land, Index row, Index column,
                   double least_area, Communicator& communicator);

}  // namespace thalweg
