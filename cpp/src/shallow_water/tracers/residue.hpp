// Tracer that lies on the ground, for want of water.
#pragma once

#include "core/numbers.hpp"

namespace thalweg {

/// Water no deeper than this, in metres, takes up no residue and grows no stronger as it dries.
inline constexpr double tracer_film = 1e-4;

/// A decay or a spill that changes a concentration by less than this share is saved up, because
/// float32 would round it away.
template <class Real>
inline constexpr double least_change = std::is_same_v<Real, float> ? 1e-5 : 0;

/// Lets a share of a cell's residue decay, and the rest join any water. Returns what decayed.
template <class Real, class X>
X dissolve_residue(X& residue, X& c, X h, X decaying) {
    using namespace scalar;  // NOLINT(google-build-using-namespace)
    const X change = decaying * residue;
    const X left = residue - change;
    const auto joins = residue != 0 && h > static_cast<Real>(tracer_film) &&
                       Wide<X>{abs(left)} >= least_change<Real> * Wide<X>{abs(h * c)};
    c = select(joins, c + (left / h), c);
    residue = select(joins, X{0}, left);
    return change;
}

}  // namespace thalweg
