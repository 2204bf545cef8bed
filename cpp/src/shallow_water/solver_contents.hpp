// The solver's methods for what is in the water. solver_state.cpp includes and instantiates them.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "core/float_mode.hpp"
#include "shallow_water/solver.hpp"

namespace thalweg {

template <class Real>
void Solver<Real>::require_conservation(const char* what) const {
    if (settings_.scheme != Scheme::muscl) {
        throw std::invalid_argument(std::string(what) + " need the scheme that conserves volume");
    }
}

template <class Real>
void Solver<Real>::set_tracers(const std::vector<Tracer>& tracers) {
    if (!tracers.empty()) {
        require_conservation("tracers");
    }
    tracers_ = Tracers<Real>(tracers, water_.strip, kernels_->tracer);
    sweepers_.clear();
    match_tracer_seas(true);
}

template <class Real>
void Solver<Real>::match_tracer_seas(bool afresh) {
    for (std::size_t k = 0; k < tracers_.size() && boundaries_.has_sea(); ++k) {
        tracers_.match_sea(k, afresh);
    }
}

template <class Real>
void Solver<Real>::set_concentration(std::size_t tracer, CellValues concentration) {
    const double before = tracer_amount(tracer);
    tracers_.concentration(tracer).assign(concentration, [&](Index j, Index i, double value) {
        return water_.h(j, i) > 0 ? value : 0;
    });
    tracers_.ledger(tracer).edit(tracer_amount(tracer) - before);
    // Before the first step, an edit is the initial state.
    if (clock().steps == 0 && boundaries_.has_sea()) {
        tracers_.match_sea(tracer, true);
    }
}

template <class Real>
void Solver<Real>::set_tracer_inputs(TracerInputs inputs) {
    tracers_.set_inputs(std::move(inputs), water_.strip);
}

template <class Real>
void Solver<Real>::spill(const Spill& spill) {
    const FlushDenormals flush;
    tracers_.spill(spill, water_, communicator());
}

template <class Real>
double Solver<Real>::tracer_amount(std::size_t tracer) const {
    const Plane<Real>& c = tracers_.concentration(tracer);
    return integral([&](Index j, Index i) {
        return ((water_.h(j, i) + forcing_.carried(j, i)) * c(j, i)) +
               tracers_.residue(tracer, j, i);
    });
}

template <class Real>
Budget Solver<Real>::tracer_budget(std::size_t tracer) const {
    return tracers_.ledger(tracer).budget(tracer_amount(tracer));
}

template <class Real>
void Solver<Real>::read_tracer(std::size_t tracer, std::span<double> out) const {
    read_plane(tracers_.concentration(tracer), out);
}

template <class Real>
void Solver<Real>::add_bodies(const std::vector<Body>& bodies) {
    if (!bodies.empty()) {
        require_conservation("bodies");
        bodies_.add(bodies, water_, clock());
    }
}

}  // namespace thalweg
