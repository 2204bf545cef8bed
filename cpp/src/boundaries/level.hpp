#pragma once

#include "boundaries/characteristics.hpp"

namespace thalweg::boundaries {

inline FaceState held_level(const FaceState& inside, const FaceSite& site) {
    const double c = Wave::of({.h = site.value - (site.bed + site.bed_rise)}, site.gravity).c;
    return by_characteristic(inside, site.gravity, 0,
                             [=](double outgoing) { return held_depth(outgoing, c); });
}

inline constexpr BoundaryCondition level{
    .name = "level",
    .holds_level = true,
    .face_state = held_level,
    .ghost_depth = [](const GhostSite& site) { return site.held; }};

}  // namespace thalweg::boundaries
