// Contact by sequential impulses (Catto 2005), with Coulomb friction and no bounce. Nothing is
// remembered between steps, so a checkpoint holds only the bodies' motions.
#pragma once

#include <span>

#include "bodies/contact_points.hpp"

namespace thalweg {

/// A velocity and a spin.
struct Twist {
    Vec3 linear;
    Vec3 angular;

    [[nodiscard]] Vec3 at(Vec3 arm) const { return linear + cross(angular, arm); }
};

/// A body during one step. One that is all zeros cannot move, as the ground cannot.
struct Mover {
    Twist twist;
    /// How they answer an impulse, with the water that must move too.
    Mat3 per_mass;
    Mat3 per_inertia;
    /// It undoes overlaps in this step only, so that they give no energy.
    Twist nudge;
    bool is_touching = false;
};

struct Contact {
    /// The first is pushed along the normal, and the second against it.
    Mover* first = nullptr;
    Mover* second = nullptr;
    ContactPoint touch;
    /// From the second's centre.
    Vec3 second_arm;
    double friction = 0;
    /// An overlap this small is left alone.
    double slack = 0;

    double pressed = 0;
    double nudged = 0;
    Vec3 rubbed;
};

void resolve(std::span<Contact> contacts, double dt);

}  // namespace thalweg
