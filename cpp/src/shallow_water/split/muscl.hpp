// MUSCL-Hancock (van Leer 1984) with HLL fluxes and the hydrostatic
// reconstruction of Chen and Noelle (2017).
//
// The bed enters only through differences between neighbours, so altitude costs no precision.
// Every formula is its own mirror image, so mirrored scenes give mirrored bits. A branch on
// `any(...)` only skips work: it never changes a lane's result.
#pragma once

#include <limits>

#include "core/simd.hpp"
#include "shallow_water/kernels/friction.hpp"
#include "shallow_water/split/kernels.hpp"
#include "shallow_water/split/slopes.hpp"

namespace thalweg::muscl {

/// Limits the slopes and moves each cell half a step by its own:
///
///     h_t = −(h u)_x,   u_t = −u u_x − g η_x + a − friction,   v_t = −u v_x
template <class V>
[[gnu::flatten]] void predict(const SweepStepFor<V>& step,
                              const Neighbours<Cells<Scalar<V>>>& cells, OpenFlags<Scalar<V>> open,
                              const Reconstruction<Scalar<V>>& profiles, Span span) {
    const auto low = cells.low;
    const auto here = cells.here;
    const auto high = cells.high;
    const auto out = profiles;
    const V ratio = constant<V>(step.dt_over_dx);
    const V g = constant<V>(step.gravity);
    const V four_g = constant<V>(4 * step.gravity);
    const V half_per_g = constant<V>(0.5 / step.gravity);
    const V dry = constant<V>(step.dry_depth);
    struct Work {
        V dh, du, dlevel;
        V outflow;  // half the change in h u across the cell
        V free_u, depth, root;
    };

    const auto limit_slopes = [&](Index i, Work& work) {
        const V depth = load<V>(here.h + i);
        const V u = load<V>(here.u + i);
        const V v = load<V>(here.v + i);
        // This only tells the two waves apart; where the limiter is idle, it cancels.
        const V c = rough_sqrt(g * max(depth, dry));
        const V half_per_c = constant<V>(0.5) / c;
        const Jumps<V> bed = jumps(low.bed + i, load<V>(here.bed + i), high.bed + i);
        const Jumps<V> h = jumps(low.h + i, depth, high.h + i);
        Surroundings<V> around{bed,
                               h,
                               {bed.low + h.low, bed.high + h.high},
                               jumps(low.u + i, u, high.u + i),
                               jumps(low.v + i, v, high.v + i)};
        const V relief = abs(bed.low) + abs(bed.high);
        const auto keep = [&](const Slopes<V>& d, bool all_submerged) {
            work.outflow = (u * d.h) + (depth * d.u);
            if (const auto pooled = is_pooled(depth, d.level, relief); any(pooled)) {
                const V steepness = relief * (four_g * half_per_c * half_per_c);
                work.outflow = select(pooled,
                                      pooled_outflow(work.outflow, depth, u, d.level, around.bed,
                                                     around.u, steepness, all_submerged),
                                      work.outflow);
            }
            work.dh = d.h;
            work.du = d.u;
            work.dlevel = d.level;
            put(out.dv + i, d.v);
            put(out.v + i, v - (ratio * u * d.v));
        };
        // A cell is submerged if it and its neighbours are deeper than the steps between them.
        const V h_low = load<V>(low.h + i);
        const V h_high = load<V>(high.h + i);
        const auto submerged = min(min(h_low, h_high), depth) > relief + dry;
        if (all(submerged)) {
            keep(around.submerged_slopes(c, g, half_per_g, half_per_c), true);
            return;
        }
        if (!all(is_number(relief))) {
            around.close(u, {load<V>(open.low + i), load<V>(open.high + i)}, h_low > dry,
                         h_high > dry);
        }
        Slopes<V> d = around.shallow_slopes(depth + (h_low + h_high));
        if (any(submerged)) {
            const Slopes<V> deep = around.submerged_slopes(c, g, half_per_g, half_per_c);
            const auto pick = [&](V yes, V no) { return select(submerged, yes, no); };
            d = {pick(deep.h, d.h), pick(deep.level, d.level), pick(deep.u, d.u),
                 pick(deep.v, d.v)};
        }
        keep(d, false);
    };

    const auto advance = [&](Index i, Work& work) {
        const V h = load<V>(here.h + i);
        const V u = load<V>(here.u + i);
        const V mid_h = where(h > dry, positive_part(h - (ratio * work.outflow)));
        work.free_u = u - (ratio * ((u * work.du) + (g * work.dlevel)));
        if (here.push != nullptr) {
            work.free_u += constant<V>(0.5) * load<V>(here.push + i);
        }
        work.depth = max(mid_h, dry);
        put(out.h + i, mid_h);
        put(out.u + i, work.free_u);
        put(out.dh + i, clamp(work.dh, -mid_h, mid_h));
        put(out.du + i, work.du);
        put(out.dlevel + i, work.dlevel);
        put(out.old_u + i, u);
    };
    if (here.drag == nullptr) {
        in_stages<V, Work>(span, limit_slopes, advance);
        return;
    }
    const V dt = constant<V>(step.dt);
    in_stages<V, Work>(
        span, limit_slopes, advance,
        [&](Index i, Work& work) {
            work.root = rough_inverse_cube_root(work.depth);
            put(out.old_speed + i, speed_of(load<V>(here.u + i), load<V>(here.v + i)));
        },
        [&](Index i, Work& work) {
            put(out.resistance + i,
                dt * load<V>(here.drag + i) * friction_factor(work.depth, work.root));
        },
        [&](Index i, Work& work) {
            const V k = constant<V>(0.5) * load<V>(out.resistance + i);
            put(out.u + i, work.free_u / friction_divisor(work.free_u, k, load<V>(here.u + i),
                                                          load<V>(out.old_speed + i)));
        });
}

/// One side of a face.
template <class V>
struct Side {
    V h;  ///< the depth above the higher of the two beds
    V u;
    V pull;  ///< what a step in the bed adds to the momentum flux, over g
};

/// The HLL flux through each face. Only water above the higher bed crosses. Where one side's
/// surface is below the other's bed, the upper water is pulled down the drop, by g h × its height.
/// Where a step blocks a depth b, the water that piles against it pushes back, by g b² u dt/dx;
/// without that, the sweeps feed eddies on a rough bed.
template <class V>
[[gnu::flatten]] void face_fluxes(const SweepStepFor<V>& step,
                                  const Reconstruction<Scalar<V>>& low_cells,
                                  const Reconstruction<Scalar<V>>& high_cells,
                                  const Fluxes<Scalar<V>>& fluxes, Span span,
                                  const Scalar<V>* const* upcoming, Index count) {
    const auto low = low_cells;
    const auto high = high_cells;
    const auto out = fluxes;
    const V zero = constant<V>(0);
    const V half = constant<V>(0.5);
    const V tiny = constant<V>(1e-18);
    const V ratio = constant<V>(step.dt_over_dx);
    const V g = constant<V>(step.gravity);
    const V g_ratio = constant<V>(step.gravity * step.dt_over_dx);
    struct Riemann {
        Side<V> left;
        Side<V> right;
        V slow;
        V fast;
        V per_width;
    };

    const auto reconstruct = [&](Index i, Riemann& face) {
        const V mid_left = load<V>(low.h + i);
        const V mid_right = load<V>(high.h + i);
        V h_left = mid_left + load<V>(low.dh + i);
        V h_right = mid_right - load<V>(high.dh + i);
        V u_left = load<V>(low.u + i) + load<V>(low.du + i);
        V u_right = load<V>(high.u + i) - load<V>(high.du + i);
        V rise = ((load<V>(high.bed + i) - load<V>(low.bed + i)) + (mid_right - mid_left)) -
                 (load<V>(low.dlevel + i) + load<V>(high.dlevel + i));
        const auto inner = is_number(rise);
        if (!all(inner)) {
            const auto has_left = is_number(load<V>(low.bed + i));
            const auto has_right = is_number(load<V>(high.bed + i));
            h_left = select(has_left, h_left, h_right);
            u_left = select(has_left, u_left, -u_right);
            h_right = select(has_right, h_right, h_left);
            u_right = select(has_right, u_right, -u_left);
            rise = where(inner, rise);
        }
        const V over_left = h_right - rise;
        const V over_right = h_left + rise;
        const auto side = [&](V h, V u, V towards_face, V over, V other_over) {
            const V crossing = clamp(over, zero, h);
            const V blocked = h - crossing;
            return Side<V>{
                crossing, u,
                (h * negative_part(other_over)) + (ratio * blocked * blocked * towards_face)};
        };
        face.left = side(h_left, u_left, u_left, over_left, over_right);
        face.right = side(h_right, u_right, -u_right, over_right, over_left);
    };

    // Between two subcritical sides the waves have Roe's speeds, which smear least. Elsewhere
    // Einfeldt's bounds keep a fan from standing as a jump; a dry side has no say in them.
    const auto bound_waves = [&](Index i, Riemann& face) {
        simd::prefetch<V>(upcoming, count, i);
        const auto& left = face.left;
        const auto& right = face.right;
        const V left_square = g * left.h;
        const V right_square = g * right.h;
        const auto calm = (left.u * left.u < left_square) & (right.u * right.u < right_square);
        const V u = half * (left.u + right.u);
        const V c = sqrt(half * (left_square + right_square));
        face.slow = u - c;
        face.fast = u + c;
        if (!all(calm)) {
            const V u_left = select(left.h > zero, left.u, right.u);
            const V u_right = select(right.h > zero, right.u, left.u);
            const V c_left = sqrt(left_square);
            const V c_right = sqrt(right_square);
            const V slow_left = u_left - c_left;
            const V fast_right = u_right + c_right;
            face.slow =
                select(calm, face.slow,
                       negative_part(min(slow_left, half * (slow_left + (u_right - c_right)))));
            face.fast =
                select(calm, face.fast,
                       positive_part(max(fast_right, half * (fast_right + (u_left + c_left)))));
        }
        face.per_width = ratio / ((face.fast - face.slow) + tiny);
    };

    const auto mix = [&](Index i, const Riemann& face) {
        const auto& [left, right, slow, fast, per_width] = face;
        const V left_share = fast * per_width;
        const V right_share = slow * per_width;
        const V from_left = left_share * (left.h * (left.u - slow));
        const V from_right = right_share * (right.h * (right.u - fast));
        const V carried = (from_left * left.u) - (from_right * right.u);
        const V pressure_jump = half * g * (right.h - left.h) * (right.h + left.h);
        const V v_left = load<V>(low.v + i) + load<V>(low.dv + i);
        const V v_right = load<V>(high.v + i) - load<V>(high.dv + i);
        put(out.mass + i, from_left - from_right);
        put(out.low_momentum + i,
            carried + ((g_ratio * left.pull) - (right_share * pressure_jump)));
        put(out.high_momentum + i,
            carried + ((g_ratio * right.pull) - (left_share * pressure_jump)));
        put(out.v + i, select(from_left > from_right, v_left, v_right));
        // Shear stays sharp on a level surface. Where the depth jumps too, over an even bed, and
        // little crosses, it gets up to HLL's own mixing, of first order if it is supercritical.
        // Otherwise a strong hydraulic jump would break into stripes.
        const V diffusion = abs((fast * slow) * per_width);
        const V uneven = diffusion * abs(right.h - left.h);
        const V relief = constant<V>(32) * abs(load<V>(high.bed + i) - load<V>(low.bed + i));
        const V room =
            (min(from_left, from_right) - abs(from_left - from_right)) - (diffusion * relief);
        const V most = where(room > zero, room);
        V shear = min(most, constant<V>(16384) * uneven) * (v_left - v_right);
        if (const auto shooting = max(abs(v_left), abs(v_right)) > half * (fast - slow);
            any(shooting)) {
            const V slopes = load<V>(low.dv + i) + load<V>(high.dv + i);
            shear = select(shooting, shear - (min(most, constant<V>(16) * uneven) * slopes), shear);
        }
        put(out.shear + i, shear);
    };
    in_stages<V, Riemann>(span, reconstruct, bound_waves, mix);
}

/// Takes back `1 − share` of the flux through the faces in `giving`, with the momentum it carried.
template <class V>
void scale_flux(const Fluxes<Scalar<V>>& faces, Index i, Mask<V> giving, V share, V u) {
    const V mass = load<V>(faces.mass + i);
    const V allowed = select(giving, share * mass, mass);
    put(faces.mass + i, allowed);
    for (auto* momentum : {faces.low_momentum + i, faces.high_momentum + i}) {
        const V whole = load<V>(momentum);
        put(momentum, select(giving, whole - ((mass - allowed) * u), whole));
    }
}

/// Scales each cell's outgoing fluxes down to what it holds. Both sides of a face see the same
/// flux, so no depth goes negative and no volume is made.
template <class V>
[[gnu::flatten]] void limit_outflow(const Cells<Scalar<V>>& cells,
                                    const Fluxes<Scalar<V>>& low_faces,
                                    const Fluxes<Scalar<V>>& high_faces, Span span) {
    const auto here = cells;
    const auto low = low_faces;
    const auto high = high_faces;
    const V zero = constant<V>(0);
    // Rounding in the scaled fluxes must not add up to more than the depth.
    const V nearly_one = constant<V>(1 - (4 * std::numeric_limits<Scalar<V>>::epsilon()));
    for (Index i = vector_start<V>(span.begin); i < span.end; i += lanes<V>) {
        const V h = load<V>(here.h + i);
        const V low_mass = load<V>(low.mass + i);
        const V high_mass = load<V>(high.mass + i);
        const V outgoing = positive_part(high_mass) - negative_part(low_mass);
        if (any(outgoing > h)) {
            const auto overdrawn = (outgoing > h) & is_number(load<V>(here.bed + i));
            const V share = nearly_one * h / outgoing;
            const V u = load<V>(here.u + i);
            scale_flux(low, i, overdrawn & (low_mass < zero), share, u);
            scale_flux(high, i, overdrawn & (high_mass > zero), share, u);
        }
    }
}

/// Water can speed up only to what comes from upstream, plus the 2√(g h) of a dam break, plus a
/// free fall down the bed. Only films on steep ground, which stay in a cell longer than real
/// water would, ever reach this bound.
template <class V>
V within_free_fall(V u, V h, V g, V push, const Neighbours<Reconstruction<Scalar<V>>>& profiles,
                   const Jumps<V>& mass, Index i) {
    const auto& [low, here, high] = profiles;
    const auto forward = u > constant<V>(0);
    const V upstream = select(forward, load<V>(low.old_u + i), -load<V>(high.old_u + i));
    const V gain = positive_part(abs(u) - positive_part(upstream));
    const V four_g = constant<V>(4) * g;
    auto suspect = gain * gain > four_g * h;
    if (!any(suspect)) {
        return u;
    }
    Jumps<V> bed = jumps(low.bed + i, load<V>(here.bed + i), high.bed + i);
    const auto has_low = is_number(bed.low);
    const auto has_high = is_number(bed.high);
    const V zero = constant<V>(0);
    const auto fed_from_outside = (~has_low & (mass.low > zero)) | (~has_high & (mass.high < zero));
    suspect = suspect & ~fed_from_outside;
    bed.keep(has_low, has_high);
    const V fall = positive_part(select(forward, -min(bed.low, bed.high), max(bed.low, bed.high)));
    const V h_upstream = select(forward, load<V>(low.h + i), load<V>(high.h + i));
    const V reach = positive_part(upstream) + sqrt(four_g * max(h, h_upstream));
    const V old_u = load<V>(here.old_u + i);
    const V limit =
        max(sqrt((reach * reach) + ((g + g) * fall)), select(forward, old_u, -old_u)) + abs(push);
    return select(suspect, clamp(u, -limit, limit), u);
}

/// The conservative update of h, h u and h v, then forcing and friction.
template <class V>
[[gnu::flatten]] void update(const SweepStepFor<V>& step, const Cells<Scalar<V>>& cells,
                             const Neighbours<Reconstruction<Scalar<V>>>& neighbours,
                             const Fluxes<Scalar<V>>& low_faces,
                             const Fluxes<Scalar<V>>& high_faces, Span span) {
    const auto here = cells;
    const auto profiles = neighbours;
    const auto low = low_faces;
    const auto high = high_faces;
    const V g = constant<V>(step.gravity);
    const V pull = constant<V>(2 * step.gravity * step.dt_over_dx);
    const V dry = constant<V>(step.dry_depth);
    const Given<V> dither = step.dither;
    struct Work {
        V h;
        V u;
        V v;
        V midway;  // the depth halfway, over that at the end
        Acceleration<V> along;
    };
    const auto push = [&](Index i) {
        return here.push != nullptr ? load<V>(here.push + i) : constant<V>(0);
    };
    const auto conserve = [&](Index i, Work& work) {
        const V h = load<V>(here.h + i);
        const V u = load<V>(here.u + i);
        const V v = load<V>(here.v + i);
        const V low_mass = load<V>(low.mass + i);
        const V high_mass = load<V>(high.mass + i);
        const V gained = low_mass - high_mass;
        work.h = where(is_number(load<V>(here.bed + i)), add_dithered(h, gained, dither));
        // The cell's own pressure and bed slope together come to −g h Δη, which is 0 at rest.
        const V momentum =
            (load<V>(low.high_momentum + i) - load<V>(high.low_momentum + i)) -
            (pull * load<V>(profiles.here.h + i) * load<V>(profiles.here.dlevel + i));
        const V cross_momentum =
            ((low_mass * (load<V>(low.v + i) - v)) - (high_mass * (load<V>(high.v + i) - v))) +
            (load<V>(low.shear + i) - load<V>(high.shear + i));
        // The dregs of a cell that nearly empties must not take the push meant for all of it.
        const V per_depth = constant<V>(1) / max(h + gained, max(constant<V>(0.25) * h, dry));
        work.v = v + (cross_momentum * per_depth);
        const V by_flow = (momentum - (u * gained)) * per_depth;
        work.along.old_u = u;
        // Forces act on the water that is there halfway through the sweep.
        work.midway =
            min(constant<V>(1) - (constant<V>(0.5) * gained * per_depth), constant<V>(1.5));
        work.along.gain = (work.midway * push(i)) + by_flow;
        work.along.free = u + work.along.gain;
    };
    const auto keep = [&](Index i, const Work& work) {
        const auto wet = work.h > dry;
        const Jumps<V> mass{load<V>(low.mass + i), load<V>(high.mass + i)};
        put(here.u + i, within_free_fall(where(wet, work.u), load<V>(here.h + i), g, push(i),
                                         profiles, mass, i));
        put(here.h + i, work.h);
        put(here.v + i, where(wet, work.v));
    };
    if (here.drag == nullptr) {
        in_stages<V, Work>(
            span,
            [&](Index i, Work& work) {
                conserve(i, work);
                work.u = work.along.unresisted(dither);
            },
            keep);
        return;
    }
    // The predictor's resistance serves, unless it misjudged the depth, as where water arrives.
    const auto resist = [&](Index i, Work& work) {
        const V depth = max(constant<V>(0.5) * (load<V>(here.h + i) + work.h), dry);
        V k = load<V>(profiles.here.resistance + i);
        const auto misjudged = constant<V>(256) * abs(depth - load<V>(profiles.here.h + i)) > depth;
        if (any(misjudged)) {
            const V factor = friction_factor(depth, rough_inverse_cube_root(depth));
            k = select(misjudged, constant<V>(step.dt) * load<V>(here.drag + i) * factor, k);
        }
        k *= work.midway;
        const V old_speed = load<V>(profiles.here.old_speed + i);
        // |U_old| u_new is centred in time only for flow along the sweep. Weak friction gets the
        // rest.
        const V weak = constant<V>(1) - (constant<V>(8) * k * old_speed);
        if (any(weak > constant<V>(0))) {
            const V mid_u = load<V>(profiles.here.u + i);
            const V centred = speed_of(mid_u, load<V>(profiles.here.v + i)) * mid_u;
            work.along.gain += positive_part(weak) * k *
                               ((old_speed * ((mid_u + mid_u) - work.along.old_u)) - centred);
            work.along.free = work.along.old_u + work.along.gain;
        }
        work.along.resist(k, old_speed);
    };
    in_stages<V, Work>(
        span, conserve, resist, [&](Index, Work& work) { work.u = work.along.resisted(dither); },
        keep);
}

}  // namespace thalweg::muscl
