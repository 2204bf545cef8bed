// Kernels that need no fluxes. Their spans are whole blocks.
#pragma once

#include "core/block.hpp"
#include "core/simd.hpp"
#include "shallow_water/kernels/kernels.hpp"

namespace thalweg::cellwise {

using namespace simd;  // NOLINT(google-build-using-namespace)

/// Water arrives with no momentum, and leaves with its own. `carry` holds what the depth could not
/// resolve, as in Kahan's sum: a step's rain on a deep lake is less than the depth's last bit.
template <class V>
[[gnu::flatten]] BasicExchanged<Wide<V>> exchange(const Cells<Scalar<V>>& cells, Scalar<V>* carry,
                                                  Scalar<V>* amounts, Scalar<V>* gains,
                                                  double dry_depth, Span span) {
    const auto here = cells;
    const V zero = constant<V>(0);
    const V dry = constant<V>(dry_depth);
    Total<V> gained;
    Total<V> lost;
    for (Index i = span.begin; i < span.end; i += lanes<V>) {
        const V h = load<V>(here.h + i);
        const V carried = load<V>(carry + i);
        const V wanted = where(is_number(load<V>(here.bed + i)), load<V>(amounts + i));
        const V held = positive_part(h + carried);
        const auto remains = (wanted >= zero) | (held + wanted > zero);
        const V moved = max(wanted, -held);
        const V due = moved + carried;
        const V new_h = where(remains, positive_part(h + due));
        put(here.h + i, new_h);
        if (here.u != nullptr) {
            const V kept = select(wanted > zero, h / max(new_h, dry), constant<V>(1));
            const auto wet = new_h > dry;
            put(here.u + i, where(wet, kept * load<V>(here.u + i)));
            put(here.v + i, where(wet, kept * load<V>(here.v + i)));
        }
        if (gains != nullptr) {
            put(gains + i, load<V>(gains + i) + positive_part(moved));
        }
        put(carry + i, where(remains, due - (new_h - h)));
        put(amounts + i, moved);
        gained.add(positive_part(moved));
        lost.add(positive_part(-moved));
    }
    return {.gained = gained.value(), .lost = lost.value()};
}

template <class V>
[[gnu::flatten]] Wide<V> wave_rate(const BasicWaveRules<Given<V>>& rules,
                                   const Cells<Scalar<V>>& cells, Blocks<V>* wet_blocks,
                                   Span span) {
    const auto here = cells;
    const V zero = constant<V>(0);
    const V g = constant<V>(rules.gravity);
    const V lead = constant<V>(rules.kinematic ? 2.0 / 3 : 0);
    const V least_depth = constant<V>(rules.least_depth);
    V fastest_x = zero;
    V fastest_y = zero;
    V faults = zero;  // turns NaN at the first one
    for (Index block = span.begin / block_size; block < span.end / block_size; ++block) {
        V deepest = zero;
        for (Index i = block * block_size; i < (block + 1) * block_size; i += lanes<V>) {
            const V h = load<V>(here.h + i);
            const V u = abs(load<V>(here.u + i));
            const V v = abs(load<V>(here.v + i));
            const V c = sqrt(g * h);
            fastest_x = max(fastest_x, u + max(c, lead * u));
            fastest_y = max(fastest_y, v + max(c, lead * v));
            deepest = max(deepest, h);
            faults += zero * (c + u + v);
            if (rules.least_depth > 0) {
                const auto too_dry = (h < least_depth) & is_number(load<V>(here.bed + i));
                faults += where(too_dry, constant<V>(1));
            }
        }
        mark_block(wet_blocks, block, deepest);
    }
    const Wide<V> rate_x = largest(fastest_x) * rules.per_dx;
    const Wide<V> rate_y = largest(fastest_y) * rules.per_dy;
    using scalar::select;
    return unless_faulty(faults, select(rate_x > rate_y, rate_x, rate_y));
}

template <class V>
[[gnu::flatten]] void find_rest(const Cells<Scalar<V>>& cells, const Cells<Scalar<V>>& below,
                                double gravity, double dry_depth, std::uint64_t* blocks,
                                Scalar<V>* wave_speeds, Span span) {
    const auto here = cells;
    const V zero = constant<V>(0);
    for (Index block = span.begin / block_size; block < span.end / block_size; ++block) {
        const Index first = block * block_size;
        bool rests = here.u[first] == 0 && here.v[first] == 0 && here.h[first] > 0;
        V deepest = zero;
        for (Index i = first; rests && i < first + block_size; i += lanes<V>) {
            const V h = load<V>(here.h + i);
            const V bed = load<V>(here.bed + i);
            // The jump is formed as the sweeps form it. At a wall it is NaN, which passes.
            const auto slopes_to = [&](const Cells<Scalar<V>>& other, Index k) {
                return abs((load<V>(other.bed + k) - bed) + (load<V>(other.h + k) - h)) > zero;
            };
            const auto still = (load<V>(here.u + i) == zero) & (load<V>(here.v + i) == zero);
            const auto filled = (h > constant<V>(dry_depth)) | ~is_number(bed);
            rests = all(still & filled &
                        ~(slopes_to(here, i - 1) | slopes_to(here, i + 1) | slopes_to(below, i)));
            deepest = max(deepest, h);
        }
        if (rests) {
            blocks[block / 64] |= std::uint64_t{1} << (block % 64);
            wave_speeds[block] =
                static_cast<Scalar<V>>(largest(sqrt(constant<V>(gravity) * deepest)));
        }
    }
}

}  // namespace thalweg::cellwise
