#pragma once

#include "boundaries/characteristics.hpp"

namespace thalweg::boundaries {

/// Where the outgoing characteristic meets the one that brings u − 2c from `beyond`.
inline Wave characteristic_state(double outgoing, Wave beyond) {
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

inline FaceState still_sea(const FaceState& inside, const FaceSite& site) {
    return by_characteristic(inside, site.gravity, site.far_field.v, [&](double outgoing) {
        return characteristic_state(outgoing, Wave::of(site.far_field, site.gravity));
    });
}

/// A simple wave running inward keeps the still water's u + 2c. With none, it is a held level.
inline FaceState incoming_wave(const FaceState& inside, const FaceSite& site) {
    const Wave still = Wave::of(site.far_field, site.gravity);
    const double c = Wave::of({.h = site.value - site.bed}, site.gravity).c;
    const Wave beyond{.c = c, .u = std::max(still.u - (2 * (c - still.c)), -c)};
    return by_characteristic(inside, site.gravity, site.far_field.v, [&](double outgoing) {
        return still.c == 0 ? held_depth(outgoing, c) : characteristic_state(outgoing, beyond);
    });
}

inline constexpr BoundaryCondition absorbing{.name = "absorbing",
                                             .keeps_far_field = true,
                                             .face_state = still_sea,
                                             .ghost_depth = [](const GhostSite& sea) {
                                                 return sea.rest == 0 ? 0 : sea.rest + sea.radiated;
                                             }};

inline constexpr BoundaryCondition wave{
    .name = "wave",
    .keeps_far_field = true,
    .holds_level = true,
    .face_state = incoming_wave,
    .ghost_depth = [](const GhostSite& sea) {
        return sea.rest == 0 ? sea.held : sea.rest + (2 * (sea.held - sea.rest)) + sea.radiated;
    }};

}  // namespace thalweg::boundaries
