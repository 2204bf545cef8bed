// What gravity and the water do to a body in one step.
#pragma once

#include "bodies/contacts.hpp"

namespace thalweg {

inline constexpr double fresh_water_density = 1000;

/// The water in and around a body, smoothed over about its own size.
struct Ambient {
    bool is_wet = false;
    /// Its height is an elevation, at the body's centre.
    Waterline surface;
    /// Its upward part is the surface's, as the body sees it.
    Vec3 velocity;
    /// About the vertical, in rad/s.
    double spin = 0;
    /// From friction and forcing: all but the surface's slope.
    Vec3 acceleration;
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
    double grip = 0;
};

Loading load(const Hull& hull, const Twist& twist, const Immersion& wet, const Ambient& water,
             double gravity, double dt);

}  // namespace thalweg
