// The default scheme: MUSCL-Hancock (van Leer 1984) with HLL fluxes and the hydrostatic
// reconstruction of Chen and Noelle (2017).
//
// The bed enters only through differences between neighbours, so altitude costs no precision.
// Every formula is its own mirror image, so mirrored scenes give mirrored bits. A branch on
// `any(...)` only skips work: it never changes a lane's result.
#pragma once

#include <limits>

#include "core/simd.hpp"
#include "shallow_water/kernels/friction.hpp"
#include "shallow_water/kernels/kernels.hpp"

namespace thalweg::muscl {

using namespace simd;  // NOLINT(google-build-using-namespace)

/// How a quantity changes across a cell's low and high faces.
template <class V>
struct Jumps {
    V low;
    V high;

    /// Half the limited slope: minmod for a `steepness` of ½, monotonised central for 1.
    [[nodiscard]] V half_slope(V steepness) const {
        return clamp(constant<V>(0.25) * (low + high),
                     negative_part(steepness * xsimd::max(low, high)),
                     positive_part(steepness * xsimd::min(low, high)));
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

/// Limits the slopes and moves each cell half a step by its own:
///
///     h_t = −u h_x − h u_x,   u_t = −u u_x − g η_x + a − friction,   v_t = −u v_x
template <class V>
[[gnu::flatten]] void predict(const SweepStep& step, const Neighbours<Cells<Scalar<V>>>& cells,
                              OpenFlags<Scalar<V>> open, const Profiles<Scalar<V>>& profiles,
                              Span span) {
    const auto [low, here, high] = cells;
    const auto out = profiles;
    const V zero = constant<V>(0);
    const V half = constant<V>(0.5);
    const V ratio = constant<V>(step.dt_over_dx);
    const V g = constant<V>(step.gravity);
    const V dry = constant<V>(step.dry_depth);
    const V half_dt = constant<V>(step.dt / 2);
    for (Index i = vector_start<V>(span.begin); i < span.end; i += lanes<V>) {
        const V h = load<V>(here.h + i);
        const V u = load<V>(here.u + i);
        const V v = load<V>(here.v + i);
        const V h_low = load<V>(low.h + i);
        const V h_high = load<V>(high.h + i);
        Jumps<V> bed = jumps(low.bed + i, load<V>(here.bed + i), high.bed + i);
        Jumps<V> depth{h - h_low, h_high - h};
        Jumps<V> level{bed.low + depth.low, bed.high + depth.high};
        Jumps<V> along = jumps(low.u + i, u, high.u + i);
        Jumps<V> across = jumps(low.v + i, v, high.v + i);

        const V shallowest = xsimd::min(xsimd::min(h_low, h_high), h);
        const auto submerged = shallowest > xsimd::abs(bed.low) + xsimd::abs(bed.high) + dry;
        V steepness = constant<V>(1);
        if (!xsimd::all(submerged)) {
            // Minmod slopes never cross, so a film on rough ground meets no false steps uphill.
            steepness = xsimd::select(submerged, steepness, half);
            const auto has_low = is_number(bed.low);
            const auto has_high = is_number(bed.high);
            if (!xsimd::all(has_low & has_high)) {
                // A wall is a mirror. Past an open face the same flow goes on over the same slope.
                const auto open_low = load<V>(open.low + i) > zero;
                const auto open_high = load<V>(open.high + i) > zero;
                depth.keep(has_low, has_high);
                across.keep(has_low, has_high);
                bed.keep(has_low, has_high);
                level = {
                    xsimd::select(has_low, level.low, where(open_low & (h_high > dry), bed.high)),
                    xsimd::select(has_high, level.high, where(open_high & (h_low > dry), bed.low))};
                along = {xsimd::select(has_low, along.low, where(~open_low, u + u)),
                         xsimd::select(has_high, along.high, where(~open_high, -u - u))};
            }
        }
        const V dh = depth.half_slope(steepness);
        const V dlevel = level.half_slope(steepness);
        const V du = along.half_slope(steepness);
        const V dv = across.half_slope(steepness);

        const V mid_h = where(h > dry, positive_part(h - (ratio * ((u * dh) + (h * du)))));
        V mid_u = u - (ratio * ((u * du) + (g * dlevel)));
        if (here.push != nullptr) {
            mid_u += half * load<V>(here.push + i);
        }
        if (here.drag != nullptr) {
            mid_u = with_friction(mid_u, u, v, xsimd::max(mid_h, dry),
                                  half_dt * load<V>(here.drag + i));
        }
        store(out.h + i, mid_h);
        store(out.u + i, mid_u);
        store(out.v + i, v - (ratio * u * dv));
        store(out.dh + i, clamp(dh, -mid_h, mid_h));
        store(out.du + i, du);
        store(out.dv + i, dv);
        store(out.dlevel + i, dlevel);
        store(out.old_u + i, u);
    }
}

template <class V>
struct Flux {
    V mass;
    V left_momentum;
    V right_momentum;
};

/// The HLL flux between two states. Each momentum flux leaves out that side's pressure g h²/2.
template <class V>
Flux<V> hll(V h_left, V u_left, V h_right, V u_right, V g) {
    const V half = constant<V>(0.5);
    const V tiny = constant<V>(1e-18);
    const V c_left = xsimd::sqrt(g * h_left);
    const V c_right = xsimd::sqrt(g * h_right);
    // Weighted as Roe's mean is, so that a dry side has no say.
    const V c_sum = c_left + c_right;
    const V mean_u = ((c_left * u_left) + (c_right * u_right)) / (c_sum + tiny);
    const V mean_c = half * c_sum;
    const V zero = constant<V>(0);
    const V slow =
        negative_part(xsimd::min(where(h_left > zero, u_left - c_left), mean_u - mean_c));
    const V fast =
        positive_part(xsimd::max(where(h_right > zero, u_right + c_right), mean_u + mean_c));
    const V per_width = constant<V>(1) / ((fast - slow) + tiny);
    const V left_share = fast * per_width;
    const V right_share = slow * per_width;
    const V from_left = left_share * h_left * (u_left - slow);
    const V from_right = right_share * h_right * (u_right - fast);
    const V carried = (from_left * u_left) - (from_right * u_right);
    const V pressure_jump = half * g * (h_right - h_left) * (h_right + h_left);
    return {from_left - from_right, carried - (right_share * pressure_jump),
            carried - (left_share * pressure_jump)};
}

/// The flux through each face. Only water above the higher bed crosses. Where one side's surface
/// is below the other's bed, the upper water is pulled down the drop, by g h × its height.
template <class V>
[[gnu::flatten]] void cross(const SweepStep& step, const Profiles<Scalar<V>>& low_cells,
                            const Profiles<Scalar<V>>& high_cells, const Fluxes<Scalar<V>>& fluxes,
                            Span span) {
    const auto low = low_cells;
    const auto high = high_cells;
    const auto out = fluxes;
    const V zero = constant<V>(0);
    const V ratio = constant<V>(step.dt_over_dx);
    const V g = constant<V>(step.gravity);
    for (Index i = vector_start<V>(span.begin); i < span.end; i += lanes<V>) {
        const V mid_left = load<V>(low.h + i);
        const V mid_right = load<V>(high.h + i);
        V h_left = mid_left + load<V>(low.dh + i);
        V h_right = mid_right - load<V>(high.dh + i);
        V u_left = load<V>(low.u + i) + load<V>(low.du + i);
        V u_right = load<V>(high.u + i) - load<V>(high.du + i);
        V rise = ((load<V>(high.bed + i) - load<V>(low.bed + i)) + (mid_right - mid_left)) -
                 (load<V>(low.dlevel + i) + load<V>(high.dlevel + i));
        const auto inner = is_number(rise);
        if (!xsimd::all(inner)) {
            const auto has_left = is_number(load<V>(low.bed + i));
            const auto has_right = is_number(load<V>(high.bed + i));
            h_left = xsimd::select(has_left, h_left, h_right);
            u_left = xsimd::select(has_left, u_left, -u_right);
            h_right = xsimd::select(has_right, h_right, h_left);
            u_right = xsimd::select(has_right, u_right, -u_left);
            rise = where(inner, rise);
        }
        const V over_left = h_right - rise;
        const V over_right = h_left + rise;
        const Flux<V> flux = hll(clamp(over_left, zero, h_left), u_left,
                                 clamp(over_right, zero, h_right), u_right, g);
        const V v_left = load<V>(low.v + i) + load<V>(low.dv + i);
        const V v_right = load<V>(high.v + i) - load<V>(high.dv + i);
        store(out.mass + i, ratio * flux.mass);
        store(out.low_momentum + i,
              ratio * (flux.left_momentum + (g * h_left * negative_part(over_right))));
        store(out.high_momentum + i,
              ratio * (flux.right_momentum + (g * h_right * negative_part(over_left))));
        store(out.v + i, xsimd::select(flux.mass > zero, v_left, v_right));
    }
}

/// Takes back `1 − share` of the flux through the faces in `giving`, with the momentum it carried.
template <class V>
void hold_back(const Fluxes<Scalar<V>>& faces, Index i, Mask<V> giving, V share, V u) {
    const V mass = load<V>(faces.mass + i);
    const V allowed = xsimd::select(giving, share * mass, mass);
    store(faces.mass + i, allowed);
    for (auto* momentum : {faces.low_momentum + i, faces.high_momentum + i}) {
        const V whole = load<V>(momentum);
        store(momentum, xsimd::select(giving, whole - ((mass - allowed) * u), whole));
    }
}

/// Scales each cell's outgoing fluxes down to what it holds. Both sides of a face see the same
/// flux, so no depth goes negative and no volume is made.
template <class V>
[[gnu::flatten]] void ration(const Cells<Scalar<V>>& cells, const Fluxes<Scalar<V>>& low_faces,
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
        if (xsimd::any(outgoing > h)) {
            const auto overdrawn = (outgoing > h) & is_number(load<V>(here.bed + i));
            const V share = nearly_one * h / outgoing;
            const V u = load<V>(here.u + i);
            hold_back(low, i, overdrawn & (low_mass < zero), share, u);
            hold_back(high, i, overdrawn & (high_mass > zero), share, u);
        }
    }
}

/// Water can speed up only to what comes from upstream, plus the 2√(g h) of a dam break, plus a
/// free fall down the bed. Only films on steep ground, which stay in a cell longer than real
/// water would, ever reach this bound.
template <class V>
V within_free_fall(V u, V h, V g, V push, const Neighbours<Profiles<Scalar<V>>>& profiles,
                   const Jumps<V>& mass, Index i) {
    const auto& [low, here, high] = profiles;
    const auto forward = u > constant<V>(0);
    const V upstream =
        xsimd::select(forward, load<V>(low.old_u + i), -load<V>(high.old_u + i));
    const V gain = positive_part(xsimd::abs(u) - positive_part(upstream));
    const V four_g = constant<V>(4) * g;
    auto suspect = gain * gain > four_g * h;
    if (!xsimd::any(suspect)) {
        return u;
    }
    Jumps<V> bed = jumps(low.bed + i, load<V>(here.bed + i), high.bed + i);
    const auto has_low = is_number(bed.low);
    const auto has_high = is_number(bed.high);
    const V zero = constant<V>(0);
    const auto fed_from_outside = (~has_low & (mass.low > zero)) | (~has_high & (mass.high < zero));
    suspect = suspect & ~fed_from_outside;
    bed.keep(has_low, has_high);
    const V fall = positive_part(
        xsimd::select(forward, -xsimd::min(bed.low, bed.high), xsimd::max(bed.low, bed.high)));
    const V h_upstream = xsimd::select(forward, load<V>(low.h + i), load<V>(high.h + i));
    const V reach = positive_part(upstream) + xsimd::sqrt(four_g * xsimd::max(h, h_upstream));
    const V old_u = load<V>(here.old_u + i);
    const V limit = xsimd::max(xsimd::sqrt((reach * reach) + ((g + g) * fall)),
                               xsimd::select(forward, old_u, -old_u)) +
                    xsimd::abs(push);
    return xsimd::select(suspect, clamp(u, -limit, limit), u);
}

/// The conservative update of h, h u and h v, then forcing and friction.
template <class V>
[[gnu::flatten]] void update(const SweepStep& step, const Cells<Scalar<V>>& cells,
                             const Neighbours<Profiles<Scalar<V>>>& neighbours,
                             const Fluxes<Scalar<V>>& low_faces,
                             const Fluxes<Scalar<V>>& high_faces, Span span) {
    const auto here = cells;
    const auto profiles = neighbours;
    const auto low = low_faces;
    const auto high = high_faces;
    const V g = constant<V>(step.gravity);
    const V pull = constant<V>(2 * step.gravity * step.dt_over_dx);
    const V dry = constant<V>(step.dry_depth);
    const V dt = constant<V>(step.dt);
    for (Index i = span.begin; i < span.end; i += lanes<V>) {
        const V h = load<V>(here.h + i);
        const V u = load<V>(here.u + i);
        const V v = load<V>(here.v + i);
        const Jumps<V> mass{load<V>(low.mass + i), load<V>(high.mass + i)};
        const V gained = mass.low - mass.high;
        const V new_h = where(is_number(load<V>(here.bed + i)), h + gained);
        // The cell's own pressure and bed slope together come to −g h Δη, which is 0 at rest.
        const V momentum =
            (load<V>(low.high_momentum + i) - load<V>(high.low_momentum + i)) -
            (pull * load<V>(profiles.here.h + i) * load<V>(profiles.here.dlevel + i));
        const V cross_momentum =
            (mass.low * (load<V>(low.v + i) - v)) - (mass.high * (load<V>(high.v + i) - v));
        // The dregs of a cell that nearly empties must not take the push meant for all of it.
        const V per_depth =
            constant<V>(1) / xsimd::max(new_h, xsimd::max(constant<V>(0.25) * h, dry));
        const V push = here.push != nullptr ? load<V>(here.push + i) : constant<V>(0);
        V new_u = u + ((momentum - (u * gained)) * per_depth) + push;
        if (here.drag != nullptr) {
            new_u = with_friction(new_u, u, v, xsimd::max(constant<V>(0.5) * (h + new_h), dry),
                                  dt * load<V>(here.drag + i));
        }
        const auto wet = new_h > dry;
        store(here.h + i, new_h);
        store(here.u + i, within_free_fall(where(wet, new_u), h, g, push, profiles, mass, i));
        store(here.v + i, where(wet, v + (cross_momentum * per_depth)));
    }
}

}  // namespace thalweg::muscl
