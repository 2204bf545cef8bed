#pragma once

#include <sstream>

#include "core/water.hpp"
#include "thalweg/shallow_water/shallow_water.hpp"

namespace thalweg {

/// What went wrong in a row, and where. Unless the scheme `dries`, a dry cell is a fault.
template <class Real>
std::string describe_fault(const Water<Real>& water, Index j, double time, double gravity,
                           bool dries) {
    const Grid& grid = water.strip.grid;
    std::ostringstream message;
    message.precision(10);
    message << "at t = " << time << " s";
    for (Index i = 0; i < grid.columns; ++i) {
        const Real c_squared = static_cast<Real>(gravity) * water.h(j, i);
        const bool overflowed = !std::isfinite(c_squared + water.u(j, i) + water.v(j, i));
        const bool ran_dry =
            !dries && water.in_domain(j, i) && water.h(j, i) < static_cast<Real>(dry_depth);
        if (overflowed || ran_dry) {
            message << ", x = " << grid.west + ((static_cast<double>(i) + 0.5) * grid.dx) << " m";
            if (grid.dimensions == 2) {
                const auto row = static_cast<double>(water.strip.grid_row(j));
                message << ", y = " << grid.south + ((row + 0.5) * grid.dy) << " m";
            }
            message << (overflowed ? ", the flow is no longer finite; check the size of the "
                                     "state and the forcing there"
                                   : ", a cell ran dry, which scheme=\"cir\" cannot carry; use "
                                     "\"auto\", \"staggered\" or \"muscl\"");
            return message.str();
        }
    }
    return message.str() + ", the flow failed in another strip of the grid";
}

}  // namespace thalweg
