// The momentum of a face, after Stelling and Duinmeijer (2003). With H the mean volume of its two
// cells, A its wet area and K its conveyance:
//
//     u' (1 + dt g (A/K)² |U|) = u − dt/dx [g Δη + Σ q_out (û − u) / H]
#pragma once

#include "shallow_water/kernels/limiters.hpp"
#include "shallow_water/subgrid/kernels/section.hpp"

namespace thalweg::subgrid {

/// A face starts to ignore the velocity of another that has less than 1 / this of its area.
inline constexpr double full_say = 20;
/// A sill above this share of the depth is a weir.
inline constexpr double weir_share = 0.2;
/// The most of the stable step that the waves through one face may use.
inline constexpr double stiffest = 0.85;

/// The planes around face `i`. Offsets are along its axis, then across it.
template <class V, int axis>
struct AroundFace {
    const Rows<Scalar<V>>& rows;
    Index i;

    V operator()(const Scalar<V>* row, Index along = 0, Index across = 0) const {
        return load<V>(
            row + i +
            (axis == 0 ? along + (across * rows.stride) : across + (along * rows.stride)));
    }
    [[nodiscard]] V discharge(int of, Index along, Index across) const {
        return (*this)(rows.u[of], along, across) * (*this)(rows.area[of], along, across);
    }
};

/// The velocities carried through two opposite edges of a face's volume, less its own.
template <class V>
struct Carried {
    V low;
    V high;
    V before;  ///< the neighbours' velocities, as far as they are heeded
    V after;
};

/// A bank is a staircase of closed faces, and rain keeps a film on it. Neither may slow the river.
template <bool along, class V, int axis>
Carried<V> carry(const AroundFace<V, axis>& at, V per_area, V low_flow, V high_flow, V lag) {
    const auto face = [&](const Scalar<V>* row, Index k) {
        return along ? at(row, k) : at(row, 0, k);
    };
    const auto u = [&](Index k) { return face(at.rows.u[axis], k); };
    const auto say = [&](Index k) {
        return min(face(at.rows.area[axis], k) * per_area, constant<V>(1));
    };
    const V before = say(-1);
    const V after = say(1);
    const Jumps<V> own{before * (u(0) - u(-1)), after * (u(1) - u(0))};
    const V slope = lag * own.half_central();
    const V from_low = lag * Jumps<V>{say(-2) * (u(-1) - u(-2)), own.low}.half_central();
    const V from_high = lag * Jumps<V>{own.high, say(2) * (u(2) - u(1))}.half_central();
    return {select(low_flow > constant<V>(0), from_low - own.low, -slope),
            select(high_flow < constant<V>(0), own.high - from_high, slope), before * u(-1),
            after * u(1)};
}

/// A face between the stages of its update.
template <class V>
struct FaceWork {
    V free;      ///< the velocity without friction
    V cross;     ///< the velocity along the face
    V approach;  ///< the square of the speed at which water comes to it
    V eased;     ///< the share of the forces that acts
    V fall;      ///< of the level, along the flow
    V depth;     ///< over the sill
    Mask<V> weir;
    Wetted<V> section;
    bool open;
};

template <class V, int axis>
void push_face(const StepFor<V>& step, const AroundFace<V, axis>& at, FaceWork<V>& work) {
    const auto& rows = at.rows;
    const V zero = constant<V>(0);
    const V half = constant<V>(0.5);
    const V one = constant<V>(1);
    const V dry = constant<V>(step.dry_depth);
    const Table<V, Section> table(rows.sections[axis], at.i);
    const Jumps<V> depth{at(rows.depth, -1), at(rows.depth)};
    const Jumps<V> over{depth.low - table[Section::climb], depth.high - table[Section::climb + 1]};
    const auto open = (max(over.low, over.high) > dry) & (table[Section::width] > zero);
    work.open = any(open);
    if (!work.open) {
        return;
    }
    const V ratio = constant<V>(step.dt / step.spacing[axis]);
    const V cross_ratio = constant<V>(step.dt / step.spacing[1 - axis]);
    const V u = at(rows.u[axis]);
    const V area = at(rows.area[axis]);
    const Jumps<V> pool{at(rows.pool, -1), at(rows.pool)};
    const V fall = where(open, (at(rows.ground, -1) - at(rows.ground)) + (depth.low - depth.high));

    const V q = u * area;
    const V in = ratio * (at.discharge(axis, -1, 0) + q);
    const V out = ratio * (q + at.discharge(axis, 1, 0));
    const V side_low = at.discharge(1 - axis, -1, 0) + at.discharge(1 - axis, 0, 0);
    const V side_high = at.discharge(1 - axis, -1, 1) + at.discharge(1 - axis, 0, 1);
    const auto side_area = [&](Index k) {
        return at(rows.area[1 - axis], -1, k) + at(rows.area[1 - axis], 0, k);
    };
    work.cross = (side_low + side_high) /
                 max(side_area(0) + side_area(1), max(constant<V>(0.25) * area, dry));
    const V per_area = constant<V>(full_say) * rough_reciprocal(max(area, dry));
    const V lag = positive_part(one - (ratio * abs(u)) - (cross_ratio * abs(work.cross)));
    const Carried<V> along = carry<true>(at, per_area, in, out, lag);
    const Carried<V> across = carry<false>(at, per_area, side_low, side_high, lag);
    const V inflow = (positive_part(in) - negative_part(out)) +
                     (cross_ratio * (positive_part(side_low) - negative_part(side_high)));
    const V per_mass = one / max(max(pool.low + pool.high, dry), inflow);
    // Where water speeds up, as into a gap, Bernoulli's Δ(u²/2) serves if it slows the water more.
    const V by_momentum = ((out * along.high) - (in * along.low)) * per_mass;
    const V by_energy = ratio * (along.high - along.low) * (u + (half * (along.high + along.low)));
    const auto narrows = (by_energy * u > zero) & ((by_energy - by_momentum) * u > zero);
    V gain = (constant<V>(step.gravity) * ratio * fall) - select(narrows, by_energy, by_momentum) -
             (cross_ratio * ((side_high * across.high) - (side_low * across.low)) * per_mass);
    if (rows.push[axis] != nullptr) {
        gain +=
            per_mass * ((pool.low * at(rows.push[axis], -1)) + (pool.high * at(rows.push[axis])));
    }
    if (rows.fresh != nullptr) {
        gain -= u * min(per_mass * (at(rows.fresh, -1) + at(rows.fresh)), one);
    }

    // A small pool behind a wide face would slosh faster than any wave. Easing all of the face's
    // forces alike slows that, and leaves every steady flow as it is.
    const Jumps<V> wet{at(rows.wet, -1), at(rows.wet)};
    const V least_wet =
        min(select(over.low > zero, wet.low, one), select(over.high > zero, wet.high, one));
    const Given<V> per_square =
        (1 / (step.spacing[0] * step.spacing[0])) + (1 / (step.spacing[1] * step.spacing[1]));
    const V stiffness =
        constant<V>(step.gravity * step.dt * step.dt * per_square / stiffest) * area;
    const auto stiff = stiffness > least_wet;
    work.eased = any(stiff) ? select(stiff, least_wet / stiffness, one) : one;
    work.free = add_dithered(u, work.eased * gain, step.dither);

    const auto forward = (work.free > zero) | ((work.free == zero) & (over.low > over.high));
    const auto upwind = [&](const Jumps<V>& pair) { return select(forward, pair.low, pair.high); };
    const V approach = select(forward, along.before, along.after);
    work.approach = (approach * approach) + (work.cross * work.cross);
    work.fall = select(forward, fall, -fall);
    const V head = where(open & (upwind(over) > dry), upwind(over));
    const V climb = upwind(depth) - head;
    work.weir = climb > constant<V>(weir_share) * upwind(depth);
    // The surface falls half way to the next cell's. But on steep ground that would leave nothing,
    // and the water runs as a stream whose area is its volume over its length. Behind a weir it is
    // level.
    const V stream = depth_for_area(table, min(upwind(pool), upwind(wet) * head));
    const V ponded = head * (climb + climb) * rough_reciprocal(max(upwind(depth), dry));
    work.depth = min(head, max(head - (half * work.fall), max(stream, ponded)));
}

/// No more than critical flow goes over a weir, and nothing falls faster than it could freely.
template <class V, int axis>
void resist_face(const StepFor<V>& step, const AroundFace<V, axis>& at, const FaceWork<V>& work) {
    const auto& rows = at.rows;
    const V zero = constant<V>(0);
    if (!work.open) {
        put(rows.next_u[axis] + at.i, zero);
        put(rows.next_area[axis] + at.i, zero);
        return;
    }
    const V half = constant<V>(0.5);
    const V one = constant<V>(1);
    const V tiny = constant<V>(1e-30);
    const V two_g = constant<V>(2 * step.gravity);
    const V old = abs(at(rows.u[axis]));
    const auto flows = work.section.conveyance > tiny;
    const V slowness = work.section.area / max(work.section.conveyance, tiny);
    const V k =
        where(flows, work.eased * constant<V>(step.gravity * step.dt) * slowness * slowness);
    const V half_b = half * (one + (k * (sqrt((old * old) + (work.cross * work.cross)) - old)));
    V u = work.free / (half_b + sqrt((half_b * half_b) + (k * abs(work.free))));

    const V still = two_g * max(work.depth, constant<V>(step.dry_depth));
    const V head = still + work.approach;  // 2 g E
    const V fallen = head + (two_g * abs(work.fall));
    const V crest = Table<V, Section>(rows.sections[axis], at.i)[Section::crest];
    const V weir_area = constant<V>(4.0 / 27) * two_g * crest * crest * work.section.area;
    const auto suspect = (u * u > fallen) | (work.weir & (u * u * work.section.width > weir_area));
    if (any(suspect)) {
        const V ratio = min(head / still, constant<V>(1e6));
        const V critical = weir_area / max(work.section.width, tiny) * (ratio * ratio * ratio);
        const V limit = sqrt(select(work.weir, min(critical, fallen), fallen));
        u = select(suspect, clamp(u, -limit, limit), u);
    }
    put(rows.next_u[axis] + at.i, where(flows & (u != zero), u));
    put(rows.next_area[axis] + at.i, where(flows, work.section.area));
}

template <class V, int axis>
void accelerate_faces(const StepFor<V>& step, const Rows<Scalar<V>>& rows, Span span) {
    using At = AroundFace<V, axis>;
    in_stages<V, FaceWork<V>>(
        span, [&](Index i, FaceWork<V>& work) { push_face(step, At{rows, i}, work); },
        [&](Index i, FaceWork<V>& work) {
            if (work.open) {
                work.section = wetted(Table<V, Section>(rows.sections[axis], i), work.depth);
            }
        },
        [&](Index i, const FaceWork<V>& work) { resist_face(step, At{rows, i}, work); });
}

template <class V>
[[gnu::flatten]] void accelerate(const StepFor<V>& numbers, const Rows<Scalar<V>>& planes,
                                 Span span) {
    const auto step = numbers;
    const auto rows = planes;
    accelerate_faces<V, 0>(step, rows, span);
    accelerate_faces<V, 1>(step, rows, span);
}

}  // namespace thalweg::subgrid
