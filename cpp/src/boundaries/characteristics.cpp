#include "boundaries/characteristics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace thalweg {

namespace {

/// A state as its celerity c = √(g h) and outward velocity.
struct Wave {
    double c = 0;
    double u = 0;
};

/// Critical flow, u = c: the most that can leave.
Wave overfall(double outgoing) {
    const double c = std::max(outgoing / 3, 0.0);
    return {.c = c, .u = c};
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

/// Manning's u = conveyance × h^(2/3), unless that is supercritical.
Wave normal_flow(double outgoing, double conveyance, double gravity) {
    if (conveyance <= 0 || outgoing <= 0) {
        return overfall(outgoing);
    }
    const double k = conveyance / std::cbrt(gravity * gravity);
    const double c = converge(outgoing / 2, [&](double x) {
        const double u_over_c = k * std::cbrt(x);
        return (((u_over_c + 2) * x) - outgoing) / ((4 * u_over_c / 3) + 2);
    });
    return 3 * c > outgoing ? Wave{.c = c, .u = outgoing - (2 * c)} : overfall(outgoing);
}

/// The held depth, with inflow no faster than critical.
Wave held_depth(double outgoing, double c) {
    return 3 * c > outgoing ? Wave{.c = c, .u = std::max(outgoing - (2 * c), -c)}
                            : overfall(outgoing);
}

/// Where the outgoing characteristic meets the one that brings u − 2c from `beyond`.
Wave characteristic_state(double outgoing, Wave beyond) {
    const double incoming = beyond.u - (2 * beyond.c);
    const Wave middle{.c = (outgoing - incoming) / 4, .u = (outgoing + incoming) / 2};
    if (beyond.c == 0 || (middle.u > middle.c && outgoing > 0) || incoming >= 0) {
        return overfall(outgoing);
    }
    if (middle.u >= -middle.c) {
        return middle;
    }
    return beyond.u < -beyond.c ? beyond : Wave{.c = -incoming / 3, .u = incoming / 3};
}

/// Solves 2c − q/h = u + 2c inside, with inflow no faster than critical.
FaceState inflow(Wave inner, double q, double gravity) {
    const double outgoing = inner.u + (2 * inner.c);
    const double critical = std::cbrt(gravity * q);
    double c = std::max(critical, outgoing / 2);
    if (q > 0 && outgoing > critical) {
        c = converge(c, [&](double x) {
            const double speed = gravity * q / (x * x);
            return ((2 * x) - speed - outgoing) / (2 + (2 * speed / x));
        });
    }
    // A fast film meets the inflow in a jump, which is far lower than a smooth wave would be:
    // under h + Δu √(2h/g).
    const double closing = std::max(inner.u + critical, 0.0);
    const double jump = std::sqrt(inner.c * (inner.c + (std::numbers::sqrt2 * closing)));
    c = std::max(critical, std::min(c, jump));
    const double h = c * c / gravity;
    return {.h = h, .u = q > 0 ? -q / h : 0};
}

}  // namespace

FaceState open_face_state(const FaceState& inside, const OpenCondition& condition, double gravity) {
    const auto celerity = [=](double h) { return std::sqrt(gravity * std::max(h, 0.0)); };
    const Wave inner{.c = celerity(inside.h), .u = inside.h > 0 ? inside.u : 0};
    const Wave still{.c = celerity(condition.far_field.h), .u = condition.far_field.u};
    const double outgoing = inner.u + (2 * inner.c);
    Wave face;
    double entering_v = condition.far_field.v;
    switch (condition.kind) {
        case BoundaryKind::wall:
            return inflow(inner, 0, gravity);
        case BoundaryKind::discharge:
            return inflow(inner, condition.value, gravity);
        case BoundaryKind::outflow:
            face = normal_flow(outgoing, condition.value, gravity);
            break;
        case BoundaryKind::level:
            face = held_depth(outgoing, celerity(condition.value));
            entering_v = 0;
            break;
        case BoundaryKind::absorbing:
            face = characteristic_state(outgoing, still);
            break;
        case BoundaryKind::wave: {
            // A simple wave running inward keeps the still water's u + 2c.
            const double c = celerity(condition.value);
            // With no still water to run on, it is a held level.
            face = still.c == 0
                       ? held_depth(outgoing, c)
                       : characteristic_state(
                             outgoing, {.c = c, .u = std::max(still.u - (2 * (c - still.c)), -c)});
            break;
        }
    }
    // Supercritical outflow hears nothing from outside, unless a jump can run against it.
    if (inner.u > inner.c && (inner.u - inner.c) + (face.u - face.c) >= 0) {
        return inside;
    }
    return {.h = face.c * face.c / gravity, .u = face.u, .v = face.u > 0 ? inside.v : entering_v};
}

}  // namespace thalweg
