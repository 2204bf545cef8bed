#pragma once

#include "core/block_mask.hpp"
#include "core/water.hpp"

namespace thalweg {

/// Records something of a run, and never changes it. Threads call the hooks for different rows at
/// once, and only for blocks that are wet and awake. A side step has no observers.
template <class Real>
class Observer {
public:
    virtual ~Observer() = default;

    virtual void declare(State& state, const Water<Real>& water) = 0;
    /// Starts the record afresh, as an edit before the first step does.
    virtual void begin(const Water<Real>& water, double time) = 0;
    /// The strip's cells whose water `end_step` reads, and the faces whose fluxes it wants.
    virtual void list_cells(std::vector<Face>& /*cells*/, std::vector<Face>& /*faces*/) const {}
    /// On one thread.
    virtual void raise_bed(Index /*row*/, Span /*columns*/, const double* /*rise*/) {}
    /// The depths that crossed the low and high faces of a run of cells, toward higher x or y.
    virtual void on_fluxes(Axis /*axis*/, Index /*row*/, Span /*run*/, const Real* /*low*/,
                           const Real* /*high*/) {}
    /// Lists what `end_row` will read.
    virtual void prefetch(Index /*row*/, Upcoming<Real>& /*upcoming*/) {}
    /// This also follows an edit, at the same time.
    virtual void end_row(Index /*row*/, const Cells<Real>& /*cells*/, const Runs& /*runs*/,
                         double /*time*/) {}
    virtual void end_step(const Water<Real>& /*water*/, double /*time*/, double /*dt*/) {}
};

template <class Real>
using Observers = std::vector<std::unique_ptr<Observer<Real>>>;

}  // namespace thalweg
