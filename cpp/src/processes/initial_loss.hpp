#pragma once

#include "processes/exchange.hpp"

namespace thalweg::processes {

/// The ground takes all the water until it has had its "initial" depth, and then a rate in m/s.
template <class Real>
void take_losses(const ProcessRow<Real>& row, Real* wanted) {
    const Real* initial = row.sample_property("initial", row.scratch[1]);
    row.sample(0, row.dt, wanted);
    for (Index i = row.columns.begin; i < row.columns.end; ++i) {
        const Wide<Real> soaked =
            row.wetted != nullptr ? row.store[i] / row.wetted[i] : row.store[i];
        const Wide<Real> room = max(initial[i] - soaked, 0.0);
        // In the step that fills it, the rate acts only on the water that is left over.
        const Wide<Real> after =
            select(room == 0, 1, 1 - (room / max(Wide<Real>{row.cells.h[i]}, room)));
        wanted[i] = static_cast<Real>(-(room + (after * wanted[i])));
    }
}

template <class Real>
constexpr Process<Real> initial_loss{.name = "initial_loss",
                                     .store = "infiltrated",
                                     .property = "initial",
                                     .bound = only_drains,
                                     .water = take_losses,
                                     .moved = count_taken};

}  // namespace thalweg::processes
