// The two-way coupling of bodies and water.
//
// A body is a pressure on the water: where it takes up a thickness d of the column, it lifts the
// bed that the kernels see by d. No water is added or taken, and the surface is bed + h + d. In
// turn the body floats in a plane that is fitted to that surface, in and round its footprint.
#pragma once

#include <vector>

#include "bodies/tracks.hpp"
#include "shallow_water/step_context.hpp"

namespace thalweg {

template <class Real>
class BodiesInWater {
public:
    explicit BodiesInWater(double gravity) : gravity_(gravity), bodies_(gravity) {}

    /// A copy that steps to the same bits and keeps no tracks.
    [[nodiscard]] BodiesInWater without_tracks() const;

    [[nodiscard]] bool empty() const { return bodies_.all().empty(); }
    /// Throws std::invalid_argument, and adds none, unless all are sound.
    void add(const std::vector<Body>& bodies, Water<Real>& water, const Clock& clock);
    /// After the bed or the wrapping has changed.
    void follow_ground(const Water<Real>& water);

    [[nodiscard]] double longest_step(double reach) const { return bodies_.longest_step(reach); }
    /// Moves the bodies through the step, drags the water, and loads its bed with them and with any
    /// surface pressure. `allowed` is the length of an unshortened step.
    void take_step(const StepContext<Real>& step, const Clock& clock, double allowed, Team& team);
    /// Throws SimulationError if a body's motion is no longer finite.
    void check(double time) const { bodies_.check(time); }

    [[nodiscard]] std::vector<BodyState> states() const;
    [[nodiscard]] const std::vector<double>& tracks() const { return tracks_.rows(); }

    void declare(State& state, const Water<Real>& water);

private:
    using Cell = Gauges::Cell;

    [[nodiscard]] Ambient sense(const RigidBody& rigid, const Water<Real>& water) const;
    [[nodiscard]] Vec3 pushed(Vec3 place, const StepContext<Real>& step);
    void displace(RigidBody& rigid, Water<Real>& water, double dt);

    double gravity_;
    RigidBodies bodies_;
    Ground ground_;
    /// The cells that bodies are in, and those whose bed bears them; either may hold one twice.
    std::vector<Cell> occupied_;
    std::vector<Cell> loaded_;
    Tracks tracks_;

    std::vector<double> patch_;
    Plane<Real> scratch_;
};

}  // namespace thalweg
