#pragma once

#include "core/simd.hpp"

namespace thalweg::simd {

/// How a quantity changes across a cell's low and high faces.
template <class V>
struct Jumps {
    V low;
    V high;

    /// Half the limited slope: van Leer's monotonised central, and the gentler minmod.
    [[nodiscard]] V half_central() const {
        return clamp(constant<V>(0.25) * (low + high), negative_part(max(low, high)),
                     positive_part(min(low, high)));
    }
    [[nodiscard]] V half_minmod() const {
        return constant<V>(0.5) * clamp(low, negative_part(high), positive_part(high));
    }
    void keep(Mask<V> has_low, Mask<V> has_high) {
        low = where(has_low, low);
        high = where(has_high, high);
    }
};

template <class V>
Jumps<V> jumps(const Scalar<V>* low, V here, const Scalar<V>* high) {
    return {here - load<V>(low), load<V>(high) - here};
}

}  // namespace thalweg::simd
