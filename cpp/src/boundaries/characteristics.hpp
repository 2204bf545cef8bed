// At an open face the outgoing characteristic brings u + 2c from inside, and the boundary
// condition supplies the second equation.
#pragma once

#include <algorithm>
#include <cmath>

#include "boundaries/condition.hpp"

namespace thalweg::boundaries {

/// A state as its celerity c = √(g h) and outward velocity.
struct Wave {
    double c = 0;
    double u = 0;

    static Wave of(const FaceState& state, double gravity) {
        return {.c = std::sqrt(gravity * std::max(state.h, 0.0)), .u = state.h > 0 ? state.u : 0};
    }
    [[nodiscard]] double outgoing() const { return u + (2 * c); }
};

/// Critical flow, u = c: the most that can leave.
inline Wave overfall(double outgoing) {
    const double c = std::max(outgoing / 3, 0.0);
    return {.c = c, .u = c};
}

/// The held depth, with inflow no faster than critical.
inline Wave held_depth(double outgoing, double c) {
    return 3 * c > outgoing ? Wave{.c = c, .u = std::max(outgoing - (2 * c), -c)}
                            : overfall(outgoing);
}

/// Newton's method from the side where it cannot overshoot.
template <class Correction>
double converge(double x, Correction correction) {
    for (int iteration = 0; iteration < 60; ++iteration) {
        const double change = correction(x);
        x -= change;
        if (!(std::abs(change) > 1e-14 * x)) {
            break;
        }
    }
    return x;
}

/// The state for the wave that solve(u + 2c) gives. Water that enters has `entering_v`.
template <class Solve>
FaceState by_characteristic(const FaceState& inside, double gravity, double entering_v,
                            Solve solve) {
    const Wave inner = Wave::of(inside, gravity);
    const Wave face = solve(inner.outgoing());
    // Supercritical outflow hears nothing from outside, unless a jump can run against it.
    if (inner.u > inner.c && (inner.u - inner.c) + (face.u - face.c) >= 0) {
        return inside;
    }
    return {.h = face.c * face.c / gravity, .u = face.u, .v = face.u > 0 ? inside.v : entering_v};
}

}  // namespace thalweg::boundaries
