// Sixteen bytes at once, for sixteen voxels above one another. SSE2 and NEON both have this width,
// so the compiler's own vector type serves, and there is nothing to pick at run time.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "thalweg/voxel/voxel.hpp"

namespace thalweg::voxel {

using Lanes = Byte __attribute__((vector_size(chunk_side)));
using Halves = std::array<std::uint64_t, 2>;

inline constexpr int top_lane = chunk_side - 1;

constexpr Lanes all(Byte value) {
    return Lanes{} + value;
}

/// Masks are 255 where they hold, and 0 elsewhere.
inline Lanes equal(Lanes a, Lanes b) {
    return std::bit_cast<Lanes>(a == b);
}
inline Lanes is_zero(Lanes a) {
    return equal(a, Lanes{});
}
inline Lanes has(Lanes tags, Byte bit) {
    return equal(tags & bit, all(bit));
}
inline Lanes only(int lane) {
    return equal(Lanes{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
                 all(static_cast<Byte>(lane)));
}
inline Lanes choose(Lanes mask, Lanes yes, Lanes no) {
    return (mask & yes) | (~mask & no);
}
inline void swap_where(Lanes mask, Lanes& a, Lanes& b) {
    const Lanes difference = mask & (a ^ b);
    a ^= difference;
    b ^= difference;
}

inline Lanes lesser(Lanes a, Lanes b) {
    return a < b ? a : b;
}
/// a − b, or 0 if that is negative.
inline Lanes excess(Lanes a, Lanes b) {
    return a - lesser(a, b);
}
/// a + b, or 255 if that is more.
inline Lanes capped_sum(Lanes a, Lanes b) {
    return a + lesser(b, ~a);
}

/// a × b / 128, rounded up, for a and b up to 128.
inline Lanes scaled(Lanes a, Lanes b) {
    using Pairs = std::uint16_t __attribute__((vector_size(chunk_side)));
    const auto first = std::bit_cast<Pairs>(a);
    const auto second = std::bit_cast<Pairs>(b);
    const Pairs even = (((first & 255) * (second & 255)) + 127) >> 7;
    const Pairs odd = (((first >> 8) * (second >> 8)) + 127) >> 7;
    return std::bit_cast<Lanes>(even | (odd << 8));
}

/// Each value moves up by `Steps` lanes, or down if that is negative. Zeros come in.
template <int Steps>
Lanes raised(Lanes a) {
    return [a]<int... Lane>(std::integer_sequence<int, Lane...>) {
        if constexpr (Steps > 0) {
            return __builtin_shufflevector(Lanes{}, a, (Lane + chunk_side - Steps)...);
        } else {
            return __builtin_shufflevector(a, Lanes{}, (Lane - Steps)...);
        }
    }(std::make_integer_sequence<int, chunk_side>{});
}

/// The value beneath each lane, given the pillar below.
inline Lanes beneath(Lanes a, Lanes below) {
    return raised<1>(a) | raised<-top_lane>(below);
}

/// A bit for each lane of a mask, lane 0 the lowest.
inline unsigned bits_of(Lanes mask) {
#ifdef __SSE2__
    using Chars = char __attribute__((vector_size(chunk_side)));
    return static_cast<unsigned>(__builtin_ia32_pmovmskb128(std::bit_cast<Chars>(mask)));
#else
    const auto gathered = [](std::uint64_t half) {
        return static_cast<unsigned>(((half & 0x8040201008040201) * 0x0101010101010101) >> 56);
    };
    const auto [low, high] = std::bit_cast<Halves>(mask);
    return gathered(low) | (gathered(high) << 8);
#endif
}

inline bool any(Lanes a) {
    return bits_of(is_zero(a)) != 0xffff;
}

inline int total(Lanes a) {
    constexpr std::uint64_t even = 0x00ff00ff00ff00ff;
    const auto [low, high] = std::bit_cast<Halves>(a);
    const std::uint64_t sums =
        (low & even) + ((low >> 8) & even) + (high & even) + ((high >> 8) & even);
    return static_cast<int>((sums * 0x0001000100010001) >> 48);
}

}  // namespace thalweg::voxel
