// What gravity and the water do to a body in one step.
#pragma once

#include "bodies/contacts.hpp"

namespace thalweg {

inline constexpr double fresh_water_density = 1000;

/// The water in and around a body, smoothed over about its own size.
struct Ambient {
    bool is_wet = false;
    /// Its height is an elevation at the body's centre, without the body's own swell.
    Waterline surface;
    /// How far the surface stands higher for each m³ that the body displaces.
    double swell = 0;
    /// Its level if no body pressed on it, which changes only as it flows; NaN if it is dry.
    double unlifted_level = NAN;
    /// Its upward part is the rate at which water gathers there.
    Vec3 velocity;
    /// About the vertical, in rad/s.
    double spin = 0;
    /// From friction and forcing: all but the surface's slope.
    Vec3 acceleration;

    /// How far a body with this waterplane sinks, for each metre that its draught grows.
    [[nodiscard]] double easing(double area) const { return std::max(1 - (swell * area), 0.1); }
};

/// Over a step dt, linear Δv = impulse and angular Δω = twisting. Drag and buoyancy are implicit,
/// through the matrices, so no body is too light for its step.
struct Loading {
    Mat3 linear;
    Mat3 angular;
    Vec3 impulse;
    Vec3 twisting;
    /// The water that rises and falls with the body, in kg.
    double entrained = 0;
    /// The level drag for each m/s, over the mass of the displaced water, in 1/s.
    double drag_rate = 0;
};

Loading load(const Hull& hull, const Twist& twist, const Immersion& wet, const Ambient& water,
             double gravity, double dt);

}  // namespace thalweg
