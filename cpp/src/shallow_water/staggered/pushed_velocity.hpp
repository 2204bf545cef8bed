#pragma once

#include "core/numbers.hpp"

namespace thalweg::staggered {

/// A cell's velocity as the forcing sees it: discharge over depth, with which the Coriolis force
/// does no work on a rough bed. `scale` is the cell's length over 2 dt.
template <class X>
X pushed_velocity(X depth, X low_u, X high_u, X low_mass, X high_mass, X scale, X dry) {
    using namespace scalar;  // NOLINT(google-build-using-namespace)
    const X most = 2 * max(abs(low_u), abs(high_u));
    return min(max(scale * (low_mass + high_mass) / max(depth, dry), -most), most);
}

}  // namespace thalweg::staggered
