#pragma once

#include "processes/exchange.hpp"

namespace thalweg::processes {

/// Green and Ampt's dF/dt = K (1 + M/F), by the implicit midpoint rule, which is exact as F → 0,
/// where the rate is infinite. The components are K in m/s, and M, suction × deficit, in m.
template <class Real>
void infiltrate(const ProcessRow<Real>& row, Real* wanted) {
    const Real* suction_deficit = row.sample(1, 1, row.scratch[1]);
    row.sample(0, row.dt, wanted);
    for (Index i = row.columns.begin; i < row.columns.end; ++i) {
        const Wide<Real> conducted = wanted[i];
        const Wide<Real> b = row.store[i] - (conducted / 2);
        const Wide<Real> square = (b * b) + (2 * conducted * (row.store[i] + suction_deficit[i]));
        wanted[i] = static_cast<Real>(-(sqrt(square) - b));
    }
}

template <class Real>
constexpr Process<Real> green_ampt{.name = "green_ampt",
                                   .components = 2,
                                   .store = "soaked",
                                   .soaks_wet_ground = true,
                                   .bound = only_drains,
                                   .water = infiltrate,
                                   .moved = count_taken};

}  // namespace thalweg::processes
