#pragma once

#include "shallow_water/staggered/rows.hpp"
#include "shallow_water/step_context.hpp"

namespace thalweg::staggered {

/// An open face, and the arrays around the cell inside it. Offsets are towards the face.
template <class Real>
struct Inside {
    using W = double;

    const StepContext<Real>& step;
    const OpenFace& open;
    const RowArrays<Real>* row;
    Index column;
    const BoundaryCondition& kind = step.boundaries.kind_of(open);
    Axis axis = open.face.axis;
    int outward = open.face.outward;

    [[nodiscard]] double out() const { return outward; }
    [[nodiscard]] double gravity() const { return step.gravity; }
    [[nodiscard]] double dt() const { return step.dt; }
    [[nodiscard]] double spacing() const { return step.water.strip.grid.spacing(axis); }
    [[nodiscard]] bool is_planar() const { return step.water.strip.halo > 0; }
    [[nodiscard]] bool is_plain() const { return step.boundaries.is_plain(); }
    [[nodiscard]] bool is_ragged() const { return open.side == Side::nodata; }
    [[nodiscard]] bool faces_north() const { return axis == Axis::y && outward > 0; }
    [[nodiscard]] const FaceSite& site() const { return open.site; }
    [[nodiscard]] FaceState state(const FaceState& inside, double bed_rise, double passing) const {
        return step.boundaries.state(open, inside, bed_rise, passing);
    }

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
    void set(Along what, double value) const { face(what) = static_cast<Real>(value); }
};

/// Calls visit(inside) for the open faces of a row's cells in `span`. On a wrapped row, a face near
/// one end is also among the ghost cells at the other.
template <class Real, class Visit>
void each_open(const StepContext<Real>& step, const RowArrays<Real>* row, Index j, Span span,
               Visit visit) {
    const Strip& strip = step.water.strip;
    const Index copies = strip.wraps_x ? 1 + (reach / strip.columns()) : 0;
    for (const Axis axis : {Axis::x, Axis::y}) {
        for (const OpenFace& open : step.boundaries.on_row(axis, j)) {
            for (Index copy = -copies; copy <= copies && open.is_open(); ++copy) {
                if (const Index i = open.face.column + (copy * strip.columns()); span.contains(i)) {
                    visit(Inside<Real>{step, open, row, i});
                }
            }
        }
    }
}

}  // namespace thalweg::staggered
