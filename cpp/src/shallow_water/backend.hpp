#pragma once

#include "shallow_water/backend_slot.hpp"
#include "shallow_water/moving_ground.hpp"
#include "shallow_water/step_context.hpp"

namespace thalweg {

/// Does a step's work on cells somewhere else, in the twins of the model's planes. Between steps it
/// keeps up to date here only the cells that structures, gauges and `Faces::sharing` read.
template <class Real>
class Backend {
public:
    virtual ~Backend() = default;

    /// For a copy of the model.
    [[nodiscard]] virtual std::unique_ptr<Backend> clone() const = 0;
    /// The planes have been recalled, and the scene may change.
    virtual void forget() = 0;

    /// As `MovingGround::tell` and `lift`. The second returns `Water::largest_drop`.
    virtual void tell(const StepContext<Real>& step, const GroundMotion& motion) = 0;
    virtual double lift(const StepContext<Real>& step, const GroundMotion& motion, double share,
                        MovingGround<Real>& ground) = 0;
    /// As `OpenFaces::entering_rate`, for the faces that share no total.
    [[nodiscard]] virtual double entering_rate(const OpenFaces<Real>& boundaries,
                                               const Water<Real>& water, double gravity,
                                               double from, double to) = 0;
    /// The scheme, the structures, the tracers and the swell. Returns the strip's fastest wave.
    virtual double move_water(const StepContext<Real>& step, OpenFaces<Real>& boundaries,
                              double now) = 0;
    virtual void fetch_swell(OpenFaces<Real>& boundaries) = 0;
    /// As `Water::volume`, or `Tracers::amount` of a field.
    [[nodiscard]] virtual double amount(const Water<Real>& water,
                                        const Tracers<Real>::Field* tracer,
                                        Communicator& communicator) = 0;
};

}  // namespace thalweg
