#pragma once

#include <algorithm>
#include <cstdint>

namespace thalweg {

/// `value` brought into [0, 1]; NaN gives 0.
inline float saturate(float value) {
    return std::min(1.0F, std::max(0.0F, value));
}

/// 0 up to `low`, rising evenly to 1 at `high`.
inline float ramp(float low, float high, float value) {
    return saturate((value - low) * (1 / (high - low)));
}

inline float mix(float from, float to, float share) {
    return from + (share * (to - from));
}

inline std::uint8_t as_byte(float share) {
    return static_cast<std::uint8_t>(255.99F * saturate(share));
}

}  // namespace thalweg
