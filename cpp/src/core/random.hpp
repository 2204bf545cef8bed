#pragma once

#include <cstdint>

namespace thalweg {

/// Counter-based random numbers: the draws depend on the three keys alone, so no state needs
/// saving and no thread waits for another. The mixing function is that of SplitMix64.
class Random {
public:
    Random(std::uint64_t seed, std::uint64_t stream, std::uint64_t counter)
        : state_(mixed(mixed(mixed(seed + golden) + stream) + counter)) {}

    std::uint64_t bits() { return mixed(state_ += golden); }
    /// In [0, 1).
    double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
    /// In [0, count).
    std::uint32_t below(std::uint32_t count) {
        return static_cast<std::uint32_t>(((bits() >> 32U) * count) >> 32U);
    }

private:
    static constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;

    static constexpr std::uint64_t mixed(std::uint64_t x) {
        x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9;
        x = (x ^ (x >> 27U)) * 0x94d049bb133111eb;
        return x ^ (x >> 31U);
    }

    std::uint64_t state_;
};

}  // namespace thalweg
