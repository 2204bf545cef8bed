#pragma once

#include "boundaries/characteristics.hpp"

namespace thalweg::boundaries {

/// Where the outgoing characteristic meets the one that brings u − 2c from `beyond`.
template <class W>
inline Wave<W> characteristic_state(W outgoing, Wave<W> beyond) {
    const W incoming = beyond.u - (2 * beyond.c);
    const Wave<W> middle{.c = (outgoing - incoming) / 4, .u = (outgoing + incoming) / 2};
    const auto falls = beyond.c == 0 || (middle.u > middle.c && outgoing > 0) || incoming >= 0;
    if (all(!falls && middle.u >= -middle.c)) {
        return middle;
    }
    const Wave<W> entering =
        choose(beyond.u < -beyond.c, beyond, {.c = -incoming / 3, .u = incoming / 3});
    return choose(falls, overfall(outgoing), choose(middle.u >= -middle.c, middle, entering));
}

/// The same with the site's swell, which can at most stop the water as a wall would.
template <class W>
inline Wave<W> meet_sea(const Water<W>& inside, const Site<W>& site, Wave<W> beyond, W outgoing) {
    if (const auto swells = site.swell != 0 && beyond.c > 0 && inside.h > 0; any(swells)) {
        const W as_wall = max((outgoing - beyond.u) / 2, beyond.c / 4);
        const W swollen = sqrt(max((beyond.c * beyond.c) + (site.gravity * site.swell), 0.0));
        beyond.c = select(swells, between(swollen, min(beyond.c, as_wall), max(beyond.c, as_wall)),
                          beyond.c);
    }
    return characteristic_state(outgoing, beyond);
}

template <class W>
inline Water<W> beside_sea(const Water<W>& inside, const Site<W>& site, const Water<W>& sea) {
    return by_characteristic(inside, site.gravity, site.far_field.v, [&](W outgoing) {
        return meet_sea(inside, site, Wave<W>::of(sea, site.gravity), outgoing);
    });
}

/// Still water keeps its level over a sloping bed, and a river its depth.
template <class W>
inline Water<W> undisturbed(const Site<W>& site) {
    Water<W> sea = site.far_field;
    sea.h -= select(sea.h > 0 && sea.u == 0, site.bed_rise, 0);
    return sea;
}

template <class W>
Water<W> still_sea(const Water<W>& inside, const Site<W>& site) {
    return beside_sea(inside, site, undisturbed(site));
}

/// Flather (1976): u = u_sea + √(g/h) (η − η_sea), here for waves of any height.
template <class W>
Water<W> sea_at_level(const Water<W>& inside, const Site<W>& site) {
    return beside_sea(inside, site,
                      {.h = site.value - (site.bed + site.bed_rise), .u = site.far_field.u});
}

/// A simple wave running inward keeps the still water's u + 2c. With none, it is a held level.
template <class W>
Water<W> incoming_wave(const Water<W>& inside, const Site<W>& site) {
    const Water<W> sea = undisturbed(site);
    const auto still = Wave<W>::of(sea, site.gravity);
    const W c =
        Wave<W>::of({.h = site.value - site.bed - (site.far_field.h - sea.h)}, site.gravity).c;
    const Wave<W> beyond{.c = c, .u = max(still.u - (2 * (c - still.c)), -c)};
    return by_characteristic(inside, site.gravity, site.far_field.v, [&](W outgoing) {
        return choose(still.c == 0, held_depth(outgoing, c),
                      meet_sea(inside, site, beyond, outgoing));
    });
}

inline double ghost_at_level(const GhostSite& sea) {
    return sea.rest == 0 ? sea.held : sea.held + sea.radiated;
}

template <class W>
constexpr BasicBoundaryCondition<W> absorbing_level{.name = "absorbing_level",
                                                    .keeps_far_field = true,
                                                    .holds_level = true,
                                                    .face_state = sea_at_level<W>,
                                                    .ghost_depth = ghost_at_level};

template <class W>
constexpr BasicBoundaryCondition<W> tide{.name = "tide",
                                         .keeps_far_field = true,
                                         .holds_level = true,
                                         .takes_velocity = true,
                                         .face_state = sea_at_level<W>,
                                         .ghost_depth = ghost_at_level};

template <class W>
constexpr BasicBoundaryCondition<W> absorbing{.name = "absorbing",
                                              .keeps_far_field = true,
                                              .face_state = still_sea<W>,
                                              .ghost_depth = [](const GhostSite& sea) {
                                                  return sea.rest == 0 ? 0
                                                                       : sea.rest + sea.radiated;
                                              }};

template <class W>
constexpr BasicBoundaryCondition<W> wave{
    .name = "wave",
    .keeps_far_field = true,
    .holds_level = true,
    .face_state = incoming_wave<W>,
    .ghost_depth = [](const GhostSite& sea) {
        return sea.rest == 0 ? sea.held : sea.rest + (2 * (sea.held - sea.rest)) + sea.radiated;
    }};

}  // namespace thalweg::boundaries
