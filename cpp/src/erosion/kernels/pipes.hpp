// The water in the pipes. The equations are in thalweg/erosion/pipe_erosion.hpp.
#pragma once

#include <limits>

#include "core/simd.hpp"
#include "erosion/kernels/kernels.hpp"

namespace thalweg::erosion {

using simd::constant;
using simd::is_number;
using simd::lanes;
using simd::load;
using simd::negative_part;
using simd::positive_part;
using simd::put;
using simd::where;

/// A pipe is shut by less water than this, in metres.
inline constexpr double shut_depth = 1e-9;
/// Water moves by the flow this share of a step ahead. That leaves steady flow alone, and damps the
/// ripples a cell long that changes in the step would otherwise build up in deep water.
inline constexpr double foresight = 0.1;
inline constexpr double tiny = 1e-150;

template <class V, std::size_t Pipe>
V opening(const PipeGeometry& geometry, const std::array<PipeRow, 3>& rows, Index i) {
    V opening = constant<V>(geometry.opening[Pipe]);
    if constexpr (Pipe < 2) {
        for (const Index side : {-1, 1}) {
            const V beside =
                Pipe == 0 ? load<V>(rows[1 + side].bed + i) + load<V>(rows[1 + side].bed + i + 1)
                          : load<V>(rows[1].bed + i + side) + load<V>(rows[2].bed + i + side);
            opening += where(beside != beside, constant<V>(geometry.wall_opening[Pipe]));  // NOLINT
        }
    }
    return opening;
}

// Friction is implicit: q (1 + k |Q|) = q*, where the whole vector's |Q| solves the same equation
// from the upwind cell's last outflow. A pipe's own |q| there would favour the eight directions.
template <class V, std::size_t Pipe>
void accelerate_pipe(const PipeRules& rules, const std::array<PipeRow, 3>& rows,
                     const std::array<const double*, 2>& drag, const PipeWork& out, Index width) {
    struct Work {
        V before, flow, depth, head, step, push, load, root;
    };
    constexpr Index east = pipe_east[Pipe];
    const PipeRow from = rows[1];
    const PipeRow to = rows[1 + pipe_north[Pipe]];
    const double* const from_drag = drag[0];
    const double* const to_drag = drag[pipe_north[Pipe]];
    double* const moved_row = out.moved[Pipe];
    double* const fall_row = out.fall[Pipe];
    const V dt = constant<V>(rules.dt);
    const V gravity_dt = constant<V>(rules.gravity * rules.dt);
    const V per_length = constant<V>(1 / rules.geometry.length[Pipe]);
    const V wave_depth = constant<V>(rules.wave_depth);
    const V zero = constant<V>(0);
    simd::in_stages<V, Work>(
        {0, width},
        [&](Index i, Work& work) {
            const V z = load<V>(from.bed + i);
            const V far_z = load<V>(to.bed + i + east);
            const V level = z + load<V>(from.depth + i);
            const V far_level = far_z + load<V>(to.depth + i + east);
            const V head = level - far_level;
            const V depth = max(level, far_level) - max(z, far_z);
            const auto open = is_number(head) & (depth > constant<V>(shut_depth));
            work.depth = select(open, depth, constant<V>(1));
            work.head = where(open, head);
            work.step = where(open, z - far_z);
            work.before = where(open, load<V>(from.flow[Pipe] + i));
        },
        [&](Index, Work& work) {
            work.root = simd::rough_inverse_cube_root(work.depth);
            work.push = gravity_dt * min(work.depth, wave_depth);
            work.flow = work.before + (work.push * (work.head * per_length));
        },
        [&](Index i, Work& work) {
            const auto forward = work.flow > zero;
            const V discharge =
                select(forward, load<V>(from.discharge + i), load<V>(to.discharge + i + east));
            const V slope = select(forward, load<V>(from.slope + i), load<V>(to.slope + i + east));
            work.load = work.push * max(load<V>(from_drag + i), load<V>(to_drag + i + east)) *
                        max(abs(work.flow), discharge + (work.push * slope));
            // Water does work only where both it and the bed fall, so it cannot dig a pit.
            work.step = select(forward, positive_part(min(work.head, work.step)),
                               negative_part(max(work.head, work.step)));
        },
        [](Index, Work& work) {
            // f^(-10/3), with one Newton step.
            const V cube = work.root * work.root * work.root;
            work.load *= (cube * cube) * (cube * work.root) *
                         (constant<V>(13.0 / 3) - (constant<V>(10.0 / 3) * work.depth * cube));
            work.root = sqrt(constant<V>(0.25) + work.load);
        },
        [&](Index i, Work& work) {
            const V flow = work.flow / (constant<V>(0.5) + work.root);
            const V ahead = flow + (constant<V>(foresight) * (flow - work.before));
            const V moved = ahead * (dt * opening<V, Pipe>(rules.geometry, rows, i));
            put(from.flow[Pipe] + i, flow);
            put(moved_row + i, moved);
            put(fall_row + i, positive_part(moved * work.step));
        });
}

template <class V>
void accelerate(const PipeRules& rules, const std::array<PipeRow, 3>& rows,
                const std::array<const double*, 2>& drag, const PipeWork& work, Index width) {
    accelerate_pipe<V, 0>(rules, rows, drag, work, width);
    accelerate_pipe<V, 1>(rules, rows, drag, work, width);
    accelerate_pipe<V, 2>(rules, rows, drag, work, width);
    accelerate_pipe<V, 3>(rules, rows, drag, work, width);
}

/// Sums each cell's outflows, and cuts them down to the water that it has.
template <class V>
void ration(const PipeRules& rules, const PipeRow& state, const PipeWork& south,
            const PipeWork& own, Index width) {
    struct Work {
        V leaving, fall, square, sent;
    };
    const PipeRow row = state;
    const PipeWork before = south;
    const PipeWork here = own;
    const V dx = constant<V>(rules.geometry.dx);
    const V dy = constant<V>(rules.geometry.dy);
    const V half_cell = constant<V>(0.5) * min(dx, dy);
    const V per_dt = constant<V>(1 / rules.dt);
    const V soil_layer = constant<V>(rules.soil_layer);
    const V carried = constant<V>(rules.transport ? 1 : 0);
    const V zero = constant<V>(0);
    simd::in_stages<V, Work>(
        {0, width},
        [&](Index i, Work& work) {
            PerPipe<V> net;
            work.leaving = work.fall = zero;
#pragma GCC unroll 4
            for (std::size_t k = 0; k < pipes; ++k) {
                const PipeWork& owner = k == 0 ? here : before;
                const V ahead = load<V>(here.moved[k] + i);
                const V back = load<V>(owner.moved[k] + i - pipe_east[k]);
                net[k] = positive_part(ahead) + negative_part(back);
                work.leaving += positive_part(ahead) - negative_part(back);
                work.fall += where(ahead > zero, load<V>(here.fall[k] + i)) +
                             where(back < zero, load<V>(owner.fall[k] + i - pipe_east[k]));
            }
            const V x = dx * (net[0] + (net[2] - net[3]));
            const V y = dy * (net[1] + (net[2] + net[3]));
            work.square = (x * x) + (y * y);
        },
        [&](Index, Work& work) {
            // On a summit the outflows cancel as vectors.
            work.sent = max(sqrt(work.square), half_cell * work.leaving);
        },
        [&](Index i, Work& work) {
            const V depth = load<V>(row.depth + i);
            const V asked = work.leaving + constant<V>(tiny);
            const V share = min(depth / asked, constant<V>(1));
            put(here.leaving + i, work.leaving);
            put(here.ration + i, share);
            put(here.muddiness + i, carried * load<V>(row.sediment + i) / max(asked, soil_layer * depth));
            put(row.discharge + i, share * work.sent * per_dt);
            put(row.slope + i, work.fall / (work.sent + constant<V>(tiny)));
        });
}

/// Moves the water, and with the same fluxes the soil in it.
template <class V>
void carry(const PipeRow& state, const std::array<PipeWork, 3>& rows, Index width) {
    const PipeRow row = state;
    const std::array<PipeWork, 3> work = rows;
    const PipeWork& here = work[1];
    for (Index i = 0; i < width; i += lanes<V>) {
        const V share = load<V>(here.ration + i);
        V water = constant<V>(0);
        V soil = constant<V>(0);
#pragma GCC unroll 4
        for (std::size_t k = 0; k < pipes; ++k) {
            const PipeWork& front = work[k == 0 ? 1 : 2];
            const PipeWork& rear = work[k == 0 ? 1 : 0];
            const Index ahead = i + pipe_east[k];
            const Index behind = i - pipe_east[k];
            const V returning = negative_part(load<V>(here.moved[k] + i));
            const V arriving = positive_part(load<V>(rear.moved[k] + behind));
            const V far_share = load<V>(front.ration + ahead);
            water += (arriving * load<V>(rear.ration + behind)) - (returning * far_share);
            soil += (arriving * load<V>(rear.muddiness + behind)) -
                    (returning * load<V>(front.muddiness + ahead));
            put(row.flow[k] + i,
                load<V>(row.flow[k] + i) * select(returning < constant<V>(0), far_share, share));
        }
        const V leaving = load<V>(here.leaving + i);
        put(row.depth + i, positive_part(load<V>(row.depth + i) - leaving) + water);
        put(row.sediment + i,
            positive_part(load<V>(row.sediment + i) - (leaving * load<V>(here.muddiness + i))) +
                soil);
    }
}

template <class V>
Moved exchange(double* depth, const double* rock, double* amounts, Span columns) {
    V gained = constant<V>(0);
    V lost = constant<V>(0);
    for (Index i = simd::vector_start<V>(columns.begin); i < columns.end; i += lanes<V>) {
        const V before = load<V>(depth + i);
        const V after =
            positive_part(before + where(is_number(load<V>(rock + i)), load<V>(amounts + i)));
        const V done = after - before;
        gained += positive_part(done);
        lost -= negative_part(done);
        put(depth + i, after);
        put(amounts + i, done);
    }
    return {.gained = simd::sum(gained), .lost = simd::sum(lost)};
}

template <class V>
double survey(const PipeRules& rules, const PipeRow& row, Index width) {
    // A film that is draining away must not stall the run.
    const V most_froude = constant<V>(20);
    // A step in the bed may travel half as far as a wave.
    const V bed_pace = constant<V>(2 * rules.erodibility);
    const V gravity = constant<V>(rules.gravity);
    const V wave_depth = constant<V>(rules.wave_depth);
    V fastest = constant<V>(0);
    V total = constant<V>(0);
    for (Index i = 0; i < width; i += lanes<V>) {
        const V depth = load<V>(row.depth + i);
        const V discharge = load<V>(row.discharge + i);
        const V wave = sqrt(gravity * min(depth, wave_depth));
        const V speed = min(discharge / (depth + constant<V>(tiny)), most_froude * wave);
        // A flood wave outruns its water by 5/3.
        fastest = max(fastest, max(wave + (constant<V>(5.0 / 3) * speed), bed_pace * sqrt(discharge)));
        total += depth + discharge + load<V>(row.sediment + i);
    }
    return simd::sum(total) < 1e100 ? simd::largest(fastest)
                                    : std::numeric_limits<double>::infinity();
}

}  // namespace thalweg::erosion
