#pragma once

#include "processes/process_list.hpp"
#include "shallow_water/backend_slot.hpp"
#include "shallow_water/subgrid/gauges.hpp"
#include "shallow_water/subgrid/maxima.hpp"
#include "shallow_water/subgrid/structures_on_cells.hpp"

namespace thalweg::subgrid {

/// The parts of a model, during a step.
template <class Real>
struct Parts {
    Flow<Real>& flow;
    LinkFlows& links;
    Edges<Real>& edges;
    StructuresOnCells<Real>& structures;
    const ProcessList<Real>& processes;
    const GaugeRecorder<Real>& gauges;
    /// Null without any.
    Maxima<Real>* maxima;
    std::span<const double> diffusion;
    Step numbers;
    double now;
    double end;
};

/// As `thalweg::Backend`, for subgrid cells.
template <class Real>
class Backend {
public:
    virtual ~Backend() = default;

    [[nodiscard]] virtual std::unique_ptr<Backend> clone() const = 0;
    virtual void forget() = 0;
    /// The links, the edges, the stepper and the maxima. Returns the speed of this rank's fastest
    /// wave.
    virtual double move_water(const Parts<Real>& parts) = 0;
    [[nodiscard]] virtual double amount(const Flow<Real>& flow, const Tracers<Real>::Field* tracer,
                                        Communicator& communicator) = 0;
};

}  // namespace thalweg::subgrid
