#pragma once

#include "boundaries/characteristics.hpp"

namespace thalweg::boundaries {

template <class W>
Water<W> held_level(const Water<W>& inside, const Site<W>& site) {
    const W c = Wave<W>::of({.h = site.value - (site.bed + site.bed_rise)}, site.gravity).c;
    return by_characteristic(inside, site.gravity, W{0},
                             [=](W outgoing) { return held_depth(outgoing, c); });
}

template <class W>
constexpr BasicBoundaryCondition<W> level{
    .name = "level",
    .holds_level = true,
    .face_state = held_level<W>,
    .ghost_depth = [](const GhostSite& site) { return site.held; }};

}  // namespace thalweg::boundaries
