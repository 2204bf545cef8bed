// The kernels treat every boundary as a wall, and these correct the open faces.
#pragma once

#include <algorithm>
#include <cmath>

#include "shallow_water/staggered/held_levels.hpp"
#include "shallow_water/staggered/rows.hpp"
#include "shallow_water/step_context.hpp"

namespace thalweg::staggered {

/// The arrays around the cell inside an open face. Offsets are towards the face.
template <class Real>
struct Inside {
    const RowArrays<Real>* row;
    Index column;
    Axis axis;
    int outward;

    [[nodiscard]] bool faces_north() const { return axis == Axis::y && outward > 0; }
    [[nodiscard]] double cell(Cell what, Index out = 0) const {
        const Index k = out * outward;
        return axis == Axis::x ? row[0][what][column + k] : row[k][what][column];
    }
    /// The open face is 0, and the one opposite it −1.
    [[nodiscard]] Real& face(Along what, Index out = 0) const {
        const Index k = (outward > 0 ? 1 : 0) + (out * outward);
        return axis == Axis::x ? row[0].of(axis, what)[column + k] : row[k].of(axis, what)[column];
    }
    /// On the cell's low (0) or high (1) face of the other axis.
    [[nodiscard]] double across(Along what, Index k) const {
        return axis == Axis::x ? row[k].of(Axis::y, what)[column]
                               : row[0].of(Axis::x, what)[column + k];
    }
    /// What the opposite face gains in half a step.
    [[nodiscard]] double half_gain() const {
        return double{face(Along::half_u, -1)} - face(Along::u, -1);
    }
};

/// How far a face on the open sea speeds up as the one opposite does. That is second order, and so
/// reflects far less than their mean; but it would not let a fast flow through.
template <class Real>
double following(const StepContext<Real>& step, const OpenFace& open, const Inside<Real>& at) {
    const double h = at.cell(Cell::h);
    if (!step.boundaries.kind_of(open).keeps_far_field || step.boundaries.is_plain() ||
        !(at.face(Along::regime, -1) >= 0) || h <= dry_depth) {
        return 0;
    }
    const double u = at.face(Along::half_u, -1);
    return std::clamp(1.5 - (2 * u * u / (step.gravity * h)), 0.0, 1.0);
}

/// Calls visit(open, inside) for the open faces of a row's cells in `span`. On a wrapped row, a
/// face near one end is also among the ghost cells at the other.
template <class Real, class Visit>
void each_open(const StepContext<Real>& step, const RowArrays<Real>* row, Index j, Span span,
               Visit visit) {
    const Strip& strip = step.water.strip;
    const Index copies = strip.wraps_x ? 1 + (reach / strip.columns()) : 0;
    for (const Axis axis : {Axis::x, Axis::y}) {
        for (const OpenFace& open : step.boundaries.on_row(axis, j)) {
            for (Index copy = -copies; copy <= copies && open.is_open(); ++copy) {
                if (const Index i = open.face.column + (copy * strip.columns()); span.contains(i)) {
                    visit(open, Inside<Real>{row, i, axis, open.face.outward});
                }
            }
        }
    }
}

/// Gives an open face its flux, from its cell's state half a step on.
template <class Real>
void apply_boundary_flux(const StepContext<Real>& step, const OpenFace& open,
                         const Inside<Real>& at, const Toll& toll) {
    const double out = at.outward;
    const double ratio = step.dt / step.water.strip.grid.spacing(at.axis);
    const auto half_depth = [&](Index k) { return at.cell(Cell::h, k) + at.cell(Cell::rise, k); };
    const double h = half_depth(0);
    const double bed_jump = at.cell(Cell::bed) - at.cell(Cell::bed, -1);
    const bool smooth = !std::isnan(bed_jump) && at.face(Along::regime, -1) >= 0;
    double opposite = at.face(std::isnan(bed_jump) ? Along::u : Along::half_u, -1);
    // The surface goes on at its slope. So does the bed under a flow, but not under still water.
    const BoundaryCondition& kind = step.boundaries.kind_of(open);
    const double old_u = out * at.face(Along::u);
    double level_jump = smooth ? bed_jump + (h - half_depth(-1)) : 0;
    // A held level absorbs no energy, so it must make none: the face has only its own inertia, and
    // the surface may only fall along the flow.
    const bool held =
        kind.holds_level && !kind.keeps_far_field && out * opposite <= std::sqrt(step.gravity * h);
    level_jump = held && (level_jump * old_u >= 0 || open.side == Side::nodata) ? 0 : level_jump;
    const double bed_rise =
        smooth ? std::clamp(2 * level_jump, std::min(bed_jump, 0.0), std::max(bed_jump, 0.0)) / 2
               : 0;
    if (!smooth && !std::isnan(bed_jump)) {
        // What comes over a step or in a film spreads through the cell's depth.
        opposite = std::clamp(at.face(Along::mass, -1) / (ratio * std::max(h, dry_depth)),
                              -std::abs(opposite), std::abs(opposite));
    }
    FaceState inside;
    if (h > dry_depth) {
        inside.h = h + std::clamp((level_jump / 2) - bed_rise, -h / 4, h / 4);
        inside.u = held ? old_u * h / inside.h : (old_u + (out * opposite)) / 2;
        if (const double share = following(step, open, at); share > 0) {
            inside.u += share * ((old_u * h / inside.h) + (out * at.half_gain()) - inside.u);
        }
    }
    const double entering = std::min(old_u, 0.0);
    const double drawdown = toll.paid * entering * entering / (2 * step.gravity);
    const double passing = step.water.strip.halo > 0
                               ? (at.across(Along::old_mass, 0) - at.across(Along::old_mass, 1)) / 2
                               : 0;
    FaceState state = step.boundaries.state(open, inside, bed_rise + drawdown, passing);
    if (held && 2 * inside.h > state.h && state.u * state.u < 0.999 * step.gravity * state.h) {
        // A corner has two such faces, so each answers by half. On a ragged rim, a current that
        // comes in and goes out again is also damped.
        const double damping = open.side == Side::nodata ? 0.15 * toll.recirculating : 0;
        state = {inside.h, (state.u + inside.u) / (2 * (1 + damping))};
    }
    if (smooth && out * opposite > 0) {
        const double most = std::abs(opposite) / 4;
        const double going_on =
            out * (opposite +
                   std::clamp<double>(at.face(Along::u, -1) - at.face(Along::u, -2), -most, most));
        if (state.u == inside.u && !kind.shares_total &&
            state.u > std::sqrt(step.gravity * state.h)) {
            state.u = going_on;  // supercritical outflow hears nothing from outside
        } else if (level_jump < 0 && !kind.admits_water && !kind.shares_total) {
            // A brink steepens the last half cell by less than the depth, and friction goes as u².
            const double fastest = going_on * std::sqrt(1 - (h / level_jump));
            state = state.h * state.u > inside.h * fastest ? FaceState{inside.h, fastest} : state;
        }
    }
    const double discharge = out * state.h * state.u;
    at.face(Along::mass) = static_cast<Real>(ratio * discharge);
    // The next step takes the face to be as deep as its cell.
    const double fastest = std::max(std::abs(state.u), std::sqrt(step.gravity * state.h));
    at.face(Along::half_u) =
        static_cast<Real>(std::clamp(discharge / std::max(h, dry_depth), -fastest, fastest));
}

/// The step's gain in the velocity along an open face, from the water that enters with another.
template <class Real>
void add_entering_push(const StepContext<Real>& step, const OpenFace& open,
                       const Inside<Real>& at) {
    const double entered = -at.outward * at.face(Along::mass);
    if (entered <= 0) {
        return;
    }
    const double v = step.boundaries.kind_of(open).keeps_far_field ? open.site.far_field.v : 0;
    at.row->of(at.axis == Axis::x ? Axis::y : Axis::x, Along::half_push)[at.column] +=
        static_cast<Real>(entered / std::max(at.cell(Cell::new_h), entered) *
                          (v - ((at.across(Along::u, 0) + at.across(Along::u, 1)) / 2)));
}

/// An open face ends the step with the velocity that it had midway, and any gain that it follows.
template <class Real>
void keep_boundary_velocity(const StepContext<Real>& step, const OpenFace& open,
                            const Inside<Real>& at) {
    const Real mass = at.face(Along::mass);
    const double share = mass != 0 ? following(step, open, at) : 0;
    const double gain = share > 0 ? share * at.half_gain() : 0;
    at.face(Along::new_u) = mass != 0 ? static_cast<Real>(at.face(Along::half_u) + gain) : 0;
    at.face(Along::new_discharge) = static_cast<Real>(
        (mass * step.water.strip.grid.spacing(at.axis) / step.dt) + (gain * at.cell(Cell::h)));
}

}  // namespace thalweg::staggered
