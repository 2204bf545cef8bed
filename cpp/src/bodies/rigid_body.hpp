#pragma once

#include <memory>
#include <utility>

#include "bodies/forces.hpp"

namespace thalweg {

/// A body, and all that it remembers between steps.
struct RigidBody {
    std::shared_ptr<const Body> body;
    BodyState state;
    double entrained = 0;
    /// The direction of travel that a body on a path has turned to, in radians.
    double heading = 0;
    /// The surface's two slopes and its unlifted level at the start of the last step, NaN if it was
    /// dry; and the rates at which they change.
    Vec3 surface{NAN, NAN, NAN};
    Vec3 surface_rate;

    /// These last for one step.
    Ambient water;
    double drag_rate = 0;

    [[nodiscard]] Hull hull() const { return {body->solid, state.motion.rotation.axes()}; }
    [[nodiscard]] bool is_guided() const { return !body->path.times.empty(); }
    /// Takes the water for the next step, `elapsed` seconds after the last. Its rates are smoothed
    /// over a time `settling`, or a sliver of a step would make them mere rounding.
    void set_ambient(const Ambient& sensed, double elapsed, double settling);
    /// Carries the surface on at those rates.
    void extrapolate(double seconds);
    /// With its own swell. The waterline is measured from the body's centre.
    [[nodiscard]] std::pair<Immersion, Waterline> immersion(const Hull& turned) const;
};

}  // namespace thalweg
