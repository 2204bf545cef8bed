// From what a rule gives a face to the site that its kind sees.
#pragma once

#include "boundaries/characteristics.hpp"

namespace thalweg::boundaries {

template <class W>
struct Inputs {
    W value = 0;
    /// How far the air holds the sea down.
    W barometer = 0;
    /// The sea's velocity, for a kind that takes one.
    W east = 0;
    W north = 0;
};

/// The `site` has the sea as it began. `out` is 1 for an eastern or a northern face, and else −1.
template <class W>
inline Site<W> supplied(Site<W> site, const Inputs<W>& given, auto takes_velocity, auto along_x,
                        W out) {
    Water<W>& sea = site.far_field;
    sea.h -= select(sea.h > 0, given.barometer, 0);
    sea.u = select(takes_velocity, out * select(along_x, given.east, given.north), sea.u);
    sea.v = select(takes_velocity, select(along_x, given.north, given.east), sea.v);
    site.value = given.value - given.barometer;
    return site;
}

/// The bed at the face is `bed_rise` above the cell's, and the flow along the side has so far
/// brought the depth `passing`. A plain sea heeds neither.
template <class W>
inline Site<W> within_step(Site<W> site, auto is_plain_sea, W bed_rise, W passing) {
    site.bed_rise = select(is_plain_sea, 0, bed_rise);
    site.swell += select(is_plain_sea, 0, passing);
    return site;
}

template <class W>
inline W wave_speed(const Water<W>& state, W gravity) {
    return abs(state.u) + sqrt(gravity * state.h);
}

}  // namespace thalweg::boundaries
