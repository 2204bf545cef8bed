#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/state.hpp"
#include "core/views.hpp"
#include "thalweg/core/budget.hpp"

namespace thalweg {

/// How far a cell's update reaches: slopes, fluxes and their limiting each add a cell.
inline constexpr Index stencil = 3;

template <class Real>
inline constexpr Real outside_domain = std::numeric_limits<Real>::quiet_NaN();

/// Copies a row, with ghost cells from its other end at each of its own.
template <class Real>
Real* wrap_row(const Real* from, Index columns, Real* to) {
    std::copy_n(from, columns, to);
    for (Index ghost = 0; ghost < stencil; ++ghost) {
        to[-1 - ghost] = from[wrapped(-1 - ghost, columns)];
        to[columns + ghost] = from[wrapped(ghost, columns)];
    }
    return to;
}

/// The state of a strip. It holds depth, not level, which float32 could not resolve at altitude.
template <class Real>
struct Water {
    explicit Water(const Strip& where)
        : strip(where), h(where), u(where), v(where), bed(where, outside_domain<Real>) {}

    Strip strip;
    Plane<Real> h;
    Plane<Real> u;
    Plane<Real> v;
    /// The velocities on each cell's western and southern faces, and on the grid's far edges; empty
    /// unless the scheme is staggered. Then `u` and `v` only report them, and take edits.
    Plane<Real> face_u;
    Plane<Real> face_v;
    /// Height above `datum`, as the kernels see it: with the head of any pressure or body.
    Plane<Real> bed;
    /// The same without those heads; empty unless there are any.
    Plane<Real> unloaded_bed;
    /// The thickness of each column that bodies take up; empty without bodies.
    Plane<Real> displaced;
    /// Water that has arrived but is too little to change the depth yet; empty until some may.
    Plane<Real> carry;
    double datum = 0;
    /// g n²: empty without friction, and a single row if it is uniform.
    Plane<Real> drag;
    bool drag_is_uniform = true;

    /// Each returns whether it changed anything. Water no deeper than `dry` stands still.
    bool set_depth(CellValues depth, double dry);
    bool set_velocity(CellValues east, CellValues north, double dry);
    /// Speeds up a cell of a whole, 2-D grid.
    void add_velocity(Index j, Index i, double east, double north);
    /// Throws std::invalid_argument unless the same cells are outside the domain.
    [[nodiscard]] Plane<double> rise_to(CellValues elevations) const;
    void set_bed(CellValues elevations, Communicator& communicator);
    void set_manning(CellValues manning, double gravity, Communicator& communicator);
    void set_wrapping(bool along_x, bool along_y);
    void make_carry();
    /// Takes the heads off the bed, which may be loaded `again`.
    void unload_bed(bool again);
    /// Each brings halos up to date.
    void exchange(Communicator& communicator);
    void exchange_ground(Communicator& communicator);

    /// Between neighbouring cells.
    [[nodiscard]] double largest_drop() const;
    void declare(State& state);
    void offer(State& state, const FieldInfo& info, const Plane<Real>& plane) const;
    /// NaN outside the domain.
    void read(const Plane<Real>& plane, std::span<double> out) const;
    /// Every `stride`th row and column of each plane. The depth includes what bodies displace.
    void sample(const std::vector<const Plane<Real>*>& planes, Index stride,
                std::span<float> out) const;

    /// The sum of value(row, column) × area over the whole grid.
    template <class Value>
    [[nodiscard]] double integral(Communicator& communicator, Value value) const {
        std::vector<double> rows;
        for (Index j = 0; j < strip.rows(); ++j) {
            Sum sum;
            for (Index i = 0; i < strip.columns(); ++i) {
                sum.add(value(j, i));
            }
            rows.push_back(sum.value());
        }
        return communicator.sum_rows(rows, 1)[0] * strip.grid.cell_area();
    }
    [[nodiscard]] double held(Index j, Index i) const {
        return h(j, i) + (carry.empty() ? 0.0 : carry(j, i));
    }
    [[nodiscard]] double volume(Communicator& communicator) const {
        return integral(communicator, [&](Index j, Index i) { return held(j, i); });
    }

    [[nodiscard]] bool in_domain(Index j, Index i) const { return !std::isnan(bed(j, i)); }

    /// The bed, without the head of any pressure or body.
    [[nodiscard]] const Plane<Real>& unloaded() const {
        return unloaded_bed.empty() ? bed : unloaded_bed;
    }
    [[nodiscard]] double elevation(Index j, Index i) const { return datum + unloaded()(j, i); }

    /// The surface's elevation. It passes through bodies.
    [[nodiscard]] double level(Index j, Index i) const {
        const double water = elevation(j, i) + h(j, i);
        return displaced.empty() || h(j, i) == 0 ? water : water + displaced(j, i);
    }

    [[nodiscard]] const Real* drag_row(Index j) const {
        return drag.empty() ? nullptr : drag.row(drag_is_uniform ? 0 : j);
    }

    /// A row, as a sweep along x sees it.
    [[nodiscard]] Cells<Real> cells(Index j) {
        return {
            .h = h.row(j), .u = u.row(j), .v = v.row(j), .bed = bed.row(j), .drag = drag_row(j)};
    }

    /// The depth, and the velocities out through `face` and along it.
    [[nodiscard]] FaceState seen_from(const Face& face) const {
        const double x = u(face.row, face.column);
        const double y = v(face.row, face.column);
        return FaceState{.h = h(face.row, face.column),
                         .u = face.outward * (face.axis == Axis::x ? x : y),
                         .v = face.axis == Axis::x ? y : x};
    }
};

}  // namespace thalweg
