// Vector helpers for kernel files, which are compiled once for each instruction set.
//
// Everything here is a template on the vector type. A plain inline function would be emitted with
// AVX2 instructions in one file, and the linker could hand that copy to all the others.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <xsimd/xsimd.hpp>

#include "core/numbers.hpp"
#include "thalweg/core/grid.hpp"

namespace thalweg::simd {

template <class V>
using Scalar = V::value_type;

template <class V>
using Mask = V::batch_bool_type;

template <class V>
inline constexpr Index lanes = static_cast<Index>(V::size);

/// The start of the vector that holds column `i`.
template <class V>
constexpr Index vector_start(Index i) {
    return i & -lanes<V>;
}

template <class V>
V constant(double value) {
    return V(static_cast<Scalar<V>>(value));
}

template <class V>
    requires is_printed<V>
V constant(Given<V> value) {
    return V(value);
}

template <class V>
V load(const Scalar<V>* from) {
    return V::load_unaligned(from);
}

/// Not named `store`: argument-dependent lookup would pick xsimd's, which needs alignment.
template <class V>
void put(Scalar<V>* to, V value) {
    value.store_unaligned(to);
}

/// Asks for column `i` of each of `count` rows, once a cache line.
template <class V>
[[gnu::always_inline]] inline void prefetch(const Scalar<V>* const* rows, Index count, Index i) {
    constexpr Index line = 64 / sizeof(Scalar<V>);
    if (lanes<V> >= line || i % line == 0) {
        for (Index k = 0; k < count; ++k) {
            __builtin_prefetch(rows[k] + i, 0, 2);
        }
    }
}

/// Calls each `stage(i, work)` in turn for each vector in `span`; `work` carries the results on.
///
/// A flux is one long chain of roots and divisions, and the processor cannot look far enough ahead
/// to start the next while it waits. So each stage runs over a few vectors before the next begins.
template <class V, class Work, class... Stages>
void in_stages(Span span, Stages... stages) {
    constexpr Index depth = 16;
    for (Index begin = vector_start<V>(span.begin); begin < span.end; begin += depth * lanes<V>) {
        const Index left = (span.end - begin + lanes<V> - 1) / lanes<V>;
        const Index count = left < depth ? left : depth;
        std::array<Work, depth> work;  // NOLINT(*-member-init)
        const auto run = [&](auto& stage) {
            for (Index k = 0; k < count; ++k) {
                stage(begin + (k * lanes<V>), work[k]);
            }
        };
        (run(stages), ...);
    }
}

template <class V>
V positive_part(V x) {
    return max(x, constant<V>(0));
}

template <class V>
V negative_part(V x) {
    return min(x, constant<V>(0));
}

template <class V>
V clamp(V x, V low, V high) {
    return min(max(x, low), high);
}

/// `x` where `keep` holds, and +0 elsewhere.
template <class V>
V where(Mask<V> keep, V x) {
    if constexpr (!is_printed<V> && sizeof(keep) == sizeof(x)) {
        return x & std::bit_cast<V>(keep);
    } else {
        return select(keep, x, constant<V>(0));
    }
}

template <class V>
Mask<V> is_number(V x) {
    return x == x;  // NOLINT(misc-redundant-expression)
}

template <class V>
inline constexpr bool is_single = std::is_same_v<Scalar<V>, float>;

bool all_zero(std::same_as<double> auto number) {
    return number == 0;
}

/// x + change. In float32 a slow process changes x by less than its last bit, and rounding to the
/// nearest would lose it at every step. So the sum moves on by one bit whenever what was dropped,
/// times the step's `dither`, is over half a bit: as often as makes it right on average.
template <class V>
V add_dithered(V x, V change, Given<V> dither) {
    const V sum = x + change;
    if (!is_single<V> || all_zero(dither)) {
        return sum;
    }
    const V bit = constant<V>(0.7 * std::numeric_limits<float>::epsilon()) * abs(sum);
    return sum + clamp(constant<V>(dither) * (change - (sum - x)), -bit, bit);
}

template <class V>
double sum(V x) {
    double total = 0;
    for (const auto lane : std::bit_cast<std::array<Scalar<V>, V::size>>(x)) {
        total += lane;
    }
    return total;
}

/// The same register, as lanes of T.
template <class T, class V>
struct Retyped {
    using type = xsimd::batch<T, typename V::arch_type>;
};

template <class V>
V load_floats(const float* from) {
    if constexpr (is_single<V>) {
        return load<V>(from);
    } else if constexpr (is_printed<V>) {
        return load<Single<V>>(from);
    } else {
        // xsimd converts lane by lane.
#ifdef __AVX512F__
        return _mm512_cvtps_pd(_mm256_loadu_ps(from));
#elif defined(__AVX2__)
        return _mm256_cvtps_pd(_mm_loadu_ps(from));
#else
        return load<V>(std::array<double, 2>{from[0], from[1]}.data());
#endif
    }
}

/// A sum over vectors, in float64, so that it hardly depends on their width. A device's kernel gets
/// each cell's own.
template <class V>
class Total {
public:
    void add(V x) {
        if constexpr (is_printed<V> || !is_single<V>) {
            sums_[0] += x;
        } else if (any(x != constant<V>(0))) {
            const auto narrow = std::bit_cast<std::array<float, V::size>>(x);
            sums_[0] += load_floats<Doubles>(narrow.data());
            sums_[1] += load_floats<Doubles>(narrow.data() + (V::size / 2));
        }
    }
    [[nodiscard]] Wide<V> value() const {
        if constexpr (is_printed<V>) {
            return sums_[0];
        } else {
            return sum(is_single<V> ? sums_[0] + sums_[1] : sums_[0]);
        }
    }

private:
    using Doubles = Retyped<double, V>::type;

    std::array<std::conditional_t<is_printed<V>, Wide<V>, Doubles>, 2> sums_{};
};

template <class V>
double largest(V x) {
    double most = 0;
    for (const auto lane : std::bit_cast<std::array<Scalar<V>, V::size>>(x)) {
        most = lane > most ? lane : most;
    }
    return most;
}

/// `value`, or infinity unless all of `faults` are 0.
template <class V>
Wide<V> unless_faulty(V faults, Wide<V> value) {
    constexpr double endless = std::numeric_limits<double>::infinity();
    if constexpr (is_printed<V>) {
        return select(faults == constant<V>(0), value, endless);
    } else {
        return all(faults == constant<V>(0)) ? value : endless;
    }
}

/// Marks a block if any of `water` is above 0.
template <class V>
void mark_block(Blocks<V>* blocks, Index block, V water) {
    if constexpr (is_printed<V>) {
        *blocks = water > constant<V>(0);
    } else if (any(water > constant<V>(0))) {
        blocks[block / 64] |= std::uint64_t{1} << (block % 64);
    }
}

template <class To, class From>
To recast(From x) {
    if constexpr (requires { x.bits(); }) {
        return To::from_bits(x.bits());
    } else {
        return std::bit_cast<To>(x);
    }
}

/// √x for positive normal x, to 4%, by halving its exponent.
template <class V>
V rough_sqrt(V x) {
    using Bits = std::conditional_t<is_single<V>, std::uint32_t, std::uint64_t>;
    using Words = Retyped<Bits, V>::type;
    constexpr auto bias = static_cast<Bits>(is_single<V> ? 0x1FBB4F2E : 0x1FF769E5C0000000);
    return recast<V>((recast<Words>(x) >> 1) + Words(bias));
}

/// 1/x for positive normal x, to 13% and with no jumps, by negating its exponent.
template <class V>
V rough_reciprocal(V x) {
    using Bits = std::conditional_t<is_single<V>, std::uint32_t, std::uint64_t>;
    using Words = Retyped<Bits, V>::type;
    constexpr auto bias = static_cast<Bits>(is_single<V> ? 0x7F000000 : 0x7FE0000000000000);
    return recast<V>(Words(bias) - recast<Words>(x));
}

/// x^(-1/3) for positive normal x, to 2e-5, with no division.
template <class V>
V rough_inverse_cube_root(V x) {
    using Ints = Retyped<std::int32_t, V>::type;
    using Floats = Retyped<float, V>::type;
    // A number's bits are nearly its logarithm, so bias − bits/3 is within 4%. For a double the
    // upper word does that; what lands in the lower word is too small to matter.
    constexpr std::int32_t bias = is_single<V> ? 0x54A21D2A : 0x553EF0FF;
    const Ints third = to_int(to_float(recast<Ints>(x)) * Floats(1.0F / 3));
    const V root = recast<V>(Ints(bias) - third);
    // With e = 1 − x r³, the answer is r (1 − e)^(-1/3) = r (1 + e/3 + 2e²/9 + 14e³/81 + ...).
    const V e = constant<V>(1) - (x * root * (root * root));
    return root +
           (root * e *
            (constant<V>(1.0 / 3) + (e * (constant<V>(2.0 / 9) + (e * constant<V>(14.0 / 81))))));
}

}  // namespace thalweg::simd
