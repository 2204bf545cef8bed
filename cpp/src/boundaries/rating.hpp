#pragma once

#include "boundaries/discharge.hpp"

namespace thalweg::boundaries {

/// Solves q/h + 2c = u + 2c inside, with outflow no more than critical.
template <class W>
Water<W> rated_outflow(const Water<W>& inside, const Site<W>& site) {
    const W q = site.value;
    const W gravity = site.gravity;
    const auto inner = Wave<W>::of(inside, gravity);
    const W outgoing = inner.outgoing();
    const W critical = cube_root(gravity * q);
    const auto fast = inner.u > inner.c;
    const auto too_much = select(fast, q >= inside.h * inner.u, 3 * critical >= outgoing);
    const Wave<W> most = choose(fast, inner, overfall(outgoing));
    const Water<W> capped{.h = most.c * most.c / gravity, .u = most.u, .v = inside.v};
    if (all(too_much)) {
        return capped;
    }
    // Near critical flow the root is nearly double, and each step only halves the error.
    const W smooth = converge(outgoing / 2, 32, [&](W x) {
        const W speed = gravity * q / (x * x);
        return ((2 * x) + speed - outgoing) / (2 - (2 * speed / x));
    });
    const W c = max(critical, min(smooth, jump_celerity(inner, inner.u)));
    const W h = c * c / gravity;
    return choose(too_much, capped, {.h = h, .u = select(q > 0, q / h, 0), .v = inside.v});
}

template <class W>
constexpr BasicBoundaryCondition<W> rating{
    .name = "rating", .admits_water = false, .shares_total = true, .face_state = rated_outflow<W>};

}  // namespace thalweg::boundaries
