#pragma once

#include "shallow_water/moving_ground.hpp"
#include "shallow_water/step_context.hpp"

namespace thalweg {

/// Does a step's work on cells somewhere else, in the twins of the model's planes. Between steps it
/// keeps up to date here only the cells that boundaries, structures and gauges read.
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
    /// The scheme, the structures and the tracers. Returns the strip's fastest wave.
    virtual double move_water(const StepContext<Real>& step, double now) = 0;
    /// As `Water::volume`, or `Tracers::amount` of a field.
    [[nodiscard]] virtual double amount(const Water<Real>& water,
                                        const Tracers<Real>::Field* tracer,
                                        Communicator& communicator) = 0;
};

/// A model that can step through a back end.
template <class Kind>
class Hosted {
public:
    virtual ~Hosted() = default;

    virtual void step_through(std::unique_ptr<Kind> backend) = 0;
};

/// A model's back end, if it has one.
template <class Kind>
class BackendSlot {
public:
    BackendSlot() = default;
    explicit BackendSlot(std::unique_ptr<Kind> backend) : backend_(std::move(backend)) {}
    BackendSlot(const BackendSlot& other) : backend_(other ? other->clone() : nullptr) {}
    BackendSlot& operator=(BackendSlot&&) = default;
    ~BackendSlot() = default;

    explicit operator bool() const { return backend_ != nullptr; }
    Kind* operator->() const { return backend_.get(); }

    /// A step that throws between these leaves a state that is neither old nor new.
    void begin_step() { is_torn_ = backend_ != nullptr; }
    void end_step() { is_torn_ = false; }
    void require_whole() const {
        if (is_torn_) {
            throw SimulationError(
                "the device failed in the middle of a step, and the model's state is lost; "
                "tw.load its run file to go on from the last checkpoint");
        }
    }

private:
    std::unique_ptr<Kind> backend_;
    bool is_torn_ = false;
};

}  // namespace thalweg
