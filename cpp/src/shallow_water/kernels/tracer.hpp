// Tracers ride on the water's own mass fluxes. The state is the concentration, and each update is
// a sum of differences from it, so a uniform one stays so to the bit. It is 0 in an empty cell.
#pragma once

#include <limits>

#include "core/simd.hpp"
#include "shallow_water/kernels/kernels.hpp"
#include "shallow_water/kernels/limiters.hpp"

namespace thalweg::tracer {

using namespace simd;  // NOLINT(google-build-using-namespace)

/// A limited line through each cell. Beside a dry cell, which has no concentration, it is level.
template <class V>
[[gnu::flatten]] void limit_slopes(const Neighbours<TracerRow<Scalar<V>>>& cells,
                                   const TracerSlopes<Scalar<V>>& slopes, double dry_depth,
                                   Span span) {
    const auto [low, here, high] = cells;
    const auto out = slopes;
    const V dry = constant<V>(dry_depth);
    for (Index i = vector_start<V>(span.begin); i < span.end; i += lanes<V>) {
        const V h = load<V>(here.h + i);
        const V c = load<V>(here.c + i);
        const auto wet = min(min(load<V>(low.h + i), load<V>(high.h + i)), h) > dry;
        const V rise = where(wet, jumps(low.c + i, c, high.c + i).half_central());
        put(out.low + i, c - rise);
        put(out.high + i, c + rise);
        put(out.per_depth + i, rise / max(h, dry));
    }
}

/// The water that leaves through a face takes the mean of the part of the line nearest to it. What
/// stays has the mean of the rest, so each new value is a blend of old ones.
template <class V>
[[gnu::flatten]] void advect(const Cells<Scalar<V>>& cells, Scalar<V>* c,
                             const Neighbours<TracerSlopes<Scalar<V>>>& slopes,
                             const Scalar<V>* low_mass, const Scalar<V>* high_mass, Given<V> dither,
                             Span span) {
    const auto water = cells;
    const auto [low, here, high] = slopes;
    const V zero = constant<V>(0);
    const V endless = constant<V>(std::numeric_limits<double>::infinity());
    const auto crossing = [&](const auto& below, const auto& above, V mass, Index i) {
        const auto forward = mass > zero;
        return select(forward, load<V>(below.high + i), load<V>(above.low + i)) -
               (mass * select(forward, load<V>(below.per_depth + i), load<V>(above.per_depth + i)));
    };
    for (Index i = vector_start<V>(span.begin); i < span.end; i += lanes<V>) {
        const V in = load<V>(low_mass + i);
        const V out = load<V>(high_mass + i);
        const V c_in = crossing(low, here, in, i);
        const V c_out = crossing(here, high, out, i);
        const V old_c = load<V>(c + i);
        const V old_h = load<V>(water.h + i);
        const V h = where(is_number(load<V>(water.bed + i)), old_h + (in - out));
        V new_c =
            add_dithered(old_c, ((in * (c_in - old_c)) - (out * (c_out - old_c))) / h, dither);
        // Where less stays than passes through, rounding could leave the range of the blend.
        if (const auto flushed = h <= abs(in) + abs(out); any(flushed)) {
            V least = endless;
            V most = -endless;
            const auto admit = [&](Mask<V> counts, V value) {
                least = select(counts, min(least, value), least);
                most = select(counts, max(most, value), most);
            };
            admit(old_h > zero, load<V>(here.low + i));
            admit(old_h > zero, load<V>(here.high + i));
            admit(in > zero, c_in);
            admit(out < zero, c_out);
            new_c = select(flushed, where(h > zero, clamp(new_c, least, most)), new_c);
        }
        put(c + i, new_c);
    }
}

/// Follows an exchange of water: what was `moved` in had the concentration `entering`, and what
/// left had the cell's own. Returns the tracer that left.
template <class V>
[[gnu::flatten]] Wide<V> mix(const Scalar<V>* h, Scalar<V>* c, const Scalar<V>* moved,
                             Given<V> entering, Given<V> dither, Span span) {
    const V zero = constant<V>(0);
    const V fresh = constant<V>(entering);
    Total<V> lost;
    for (Index i = span.begin; i < span.end; i += lanes<V>) {
        const V depth = load<V>(h + i);
        const V old_c = load<V>(c + i);
        const V change = load<V>(moved + i);
        const V share = min(positive_part(change) / depth, constant<V>(1));
        put(c + i, where(depth > zero, add_dithered(old_c, share * (fresh - old_c), dither)));
        lost.add(-negative_part(change) * old_c);
    }
    return lost.value();
}

/// The tracer of water that has evaporated stays in what is left, or if that is no deeper than
/// `film`, in the `residue`. Returns whether any went there.
template <class V>
[[gnu::flatten]] bool concentrate(const Scalar<V>* h, Scalar<V>* c, const Scalar<V>* moved,
                                  Scalar<V>* residue, double film, Given<V> dither, Span span) {
    const V zero = constant<V>(0);
    bool stranded = false;
    for (Index i = span.begin; i < span.end; i += lanes<V>) {
        const V depth = load<V>(h + i);
        const V old_c = load<V>(c + i);
        const V left = -load<V>(moved + i) * old_c;
        const auto deep = depth > constant<V>(film);
        put(c + i,
            select(deep, add_dithered(old_c, left / depth, dither), where(depth > zero, old_c)));
        if (const V dried = where(~deep, left); any(dried != zero)) {
            put(residue + i, load<V>(residue + i) + dried);
            stranded = true;
        }
    }
    return stranded;
}

/// Takes away `share` of the tracer, and returns how much that was.
template <class V>
[[gnu::flatten]] Wide<V> decay(const Scalar<V>* h, Scalar<V>* c, Given<V> share, Span span) {
    Total<V> lost;
    for (Index i = span.begin; i < span.end; i += lanes<V>) {
        const V old_c = load<V>(c + i);
        const V change = constant<V>(share) * old_c;
        put(c + i, old_c - change);
        lost.add(change * load<V>(h + i));
    }
    return lost.value();
}

/// One explicit step, with D dt / spacing² along each axis. A face's depth is at most twice the
/// lesser beside it, so the step makes no new extremes while the two ratios add up to 1/4 or less.
template <class V>
[[gnu::flatten]] void diffuse(const Neighbours<TracerRow<Scalar<V>>>& along_x,
                              const Neighbours<TracerRow<Scalar<V>>>& along_y, Given<V> ratio_x,
                              Given<V> ratio_y, Given<V> dither, Scalar<V>* out, Span span) {
    const auto [west, here, east] = along_x;
    const auto south = along_y.low;
    const auto north = along_y.high;
    for (Index i = span.begin; i < span.end; i += lanes<V>) {
        const V h = load<V>(along_y.here.h + i);
        const V c = load<V>(here.c + i);
        const auto from = [&](const TracerRow<Scalar<V>>& other) {
            const V beyond = load<V>(other.h + i);
            const V depth = min(constant<V>(0.5) * (h + beyond), constant<V>(2) * min(h, beyond));
            return depth * (load<V>(other.c + i) - c);
        };
        const V gained = (constant<V>(ratio_x) * (from(west) + from(east))) +
                         (constant<V>(ratio_y) * (from(south) + from(north)));
        put(out + i, where(h > constant<V>(0), add_dithered(c, gained / h, dither)));
    }
}

}  // namespace thalweg::tracer
