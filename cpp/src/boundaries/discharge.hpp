#pragma once

#include <numbers>

#include "boundaries/characteristics.hpp"

namespace thalweg::boundaries {

/// Water that meets slower water at the speed `closing` rises in a jump. For a fast film that is
/// far lower than a smooth wave would be: under h + Δu √(2h/g).
template <class W>
inline W jump_celerity(const Wave<W>& inner, W closing) {
    return sqrt(inner.c * (inner.c + (std::numbers::sqrt2 * max(closing, 0.0))));
}

/// Solves 2c − q/h = u + 2c inside, with inflow no faster than critical.
template <class W>
Water<W> inflow(const Water<W>& inside, const Site<W>& site) {
    const W q = site.value;
    const W gravity = site.gravity;
    const auto inner = Wave<W>::of(inside, gravity);
    const W outgoing = inner.outgoing();
    const W critical = cube_root(gravity * q);
    W c = max(critical, outgoing / 2);
    if (const auto slow = q > 0 && outgoing > critical; any(slow)) {
        const auto correction = [&](W x) {
            const W speed = gravity * q / (x * x);
            return ((2 * x) - speed - outgoing) / (2 + (2 * speed / x));
        };
        c = select(slow, converge(c, 10, correction), c);
    }
    c = max(critical, min(c, jump_celerity(inner, inner.u + critical)));
    const W h = c * c / gravity;
    return {.h = h, .u = select(q > 0, -q / h, 0)};
}

template <class W>
constexpr BasicBoundaryCondition<W> discharge{
    .name = "discharge", .shares_total = true, .face_state = inflow<W>};

}  // namespace thalweg::boundaries
