// At an open face the outgoing characteristic brings u + 2c from inside, and the boundary
// condition supplies the second equation.
#pragma once

#include "boundaries/condition.hpp"
#include "core/roots.hpp"

namespace thalweg::boundaries {

using namespace scalar;  // NOLINT(google-build-using-namespace)

template <class W>
using Water = BasicFaceState<W>;
template <class W>
using Site = BasicFaceSite<W>;

/// A state as its celerity c = √(g h) and outward velocity.
template <class W>
struct Wave {
    W c = 0;
    W u = 0;

    static Wave of(const Water<W>& state, W gravity) {
        return {.c = sqrt(gravity * max(state.h, 0.0)), .u = select(state.h > 0, state.u, 0)};
    }
    [[nodiscard]] W outgoing() const { return u + (2 * c); }
};

template <class W>
inline Wave<W> choose(auto test, const Wave<W>& yes, const Wave<W>& no) {
    return {select(test, yes.c, no.c), select(test, yes.u, no.u)};
}

template <class W>
inline Water<W> choose(auto test, const Water<W>& yes, const Water<W>& no) {
    return {select(test, yes.h, no.h), select(test, yes.u, no.u), select(test, yes.v, no.v)};
}

/// Critical flow, u = c: the most that can leave.
template <class W>
inline Wave<W> overfall(W outgoing) {
    const W c = max(outgoing / 3, 0.0);
    return {.c = c, .u = c};
}

/// The held depth, with inflow no faster than critical.
template <class W>
inline Wave<W> held_depth(W outgoing, W c) {
    return choose(3 * c > outgoing, Wave<W>{.c = c, .u = max(outgoing - (2 * c), -c)},
                  overfall(outgoing));
}

/// Newton's method from the side where it cannot overshoot.
template <class W, class Correction>
inline W converge(W x, int most_iterations, Correction correction) {
    decltype(x > 0) done = false;
    for (int iteration = 0; iteration < most_iterations && !all(done); ++iteration) {
        const W change = correction(x);
        const W next = x - change;
        x = select(done, x, next);
        done = select(done, true, !(abs(change) > 1e-14 * next));
    }
    return x;
}

/// The state for the wave that solve(u + 2c) gives. Water that enters has `entering_v`.
template <class W, class Solve>
inline Water<W> by_characteristic(const Water<W>& inside, W gravity, W entering_v, Solve solve) {
    const auto inner = Wave<W>::of(inside, gravity);
    const Wave<W> face = solve(inner.outgoing());
    // Supercritical outflow hears nothing from outside, unless a jump can run against it.
    return choose(inner.u > inner.c && (inner.u - inner.c) + (face.u - face.c) >= 0, inside,
                  {.h = face.c * face.c / gravity,
                   .u = face.u,
                   .v = select(face.u > 0, inside.v, entering_v)});
}

}  // namespace thalweg::boundaries
