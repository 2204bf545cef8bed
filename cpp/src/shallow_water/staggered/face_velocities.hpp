// The velocities on faces, outside a step: how edits reach them, and how they are stored.
#pragma once

#include <map>

#include "boundaries/open_faces.hpp"

namespace thalweg::staggered {

/// A cell's part in an edit: its weight, and its velocity before and after.
struct Edited {
    double h = 0;
    double before = 0;
    double after = 0;
};

/// A face takes the mean of its cells' new velocities. It keeps its own departure from their mean
/// as far as they keep their difference, so a slight edit leaves the flow over a weir alone.
inline double edited_velocity(double face, Edited low, Edited high) {
    const double mass = low.h + high.h;
    const double difference = high.before - low.before;
    const double kept =
        difference == 0 ? 0 : std::clamp((high.after - low.after) / difference, 0.0, 1.0);
    const double before = ((low.h * low.before) + (high.h * high.before)) / mass;
    const double after = ((low.h * low.after) + (high.h * high.after)) / mass;
    return mass > 0 ? after + (kept * (face - before)) : 0;
}

/// Whether the low face of a cell is an open boundary.
template <class Real>
bool is_open(const OpenFaces<Real>& boundaries, Axis axis, Index j, Index i) {
    const auto has = [&](Index row, Index column, int outward) {
        return std::ranges::any_of(boundaries.on_row(axis, row), [&](const OpenFace& open) {
            return open.is_open() && open.face.column == column && open.face.outward == outward;
        });
    };
    return has(j, i, -1) || (axis == Axis::x ? has(j, i - 1, 1) : has(j - 1, i, 1));
}

/// Edits each face of an axis if either of its cells has changed from `old`; and every face afresh,
/// if that is empty. Halos must be up to date.
template <Axis axis, class Real>
void spread_along(const Water<Real>& water, const OpenFaces<Real>& boundaries,
                  const Plane<Real>& old, const Plane<Real>& u, Plane<Real>& faces) {
    const Strip& strip = water.strip;
    constexpr Index north = axis == Axis::y ? 1 : 0;
    const bool wraps = axis == Axis::x && strip.wraps_x;
    const auto changed = [&](Index j, Index i) { return old.empty() || old(j, i) != u(j, i); };
    const auto cell = [&](Index j, Index i) {
        return Edited{water.h(j, i), old.empty() ? 0.0 : old(j, i), u(j, i)};
    };
    const Index columns = strip.columns() + (wraps ? 0 : 1 - north);
    for (Index j = 0; j < strip.rows() + north; ++j) {
        for (Index i = 0; i < columns; ++i) {
            const Index low = wraps ? wrapped(i - 1, columns) : i - (1 - north);
            if (!changed(j - north, low) && !changed(j, i)) {
                continue;
            }
            // Beyond the domain a cell is empty, so an open face follows the one inside.
            const bool wall = water.in_domain(j - north, low) != water.in_domain(j, i) &&
                              !is_open(boundaries, axis, j, i);
            faces(j, i) = wall ? 0
                               : static_cast<Real>(edited_velocity(
                                     faces(j, i), cell(j - north, low), cell(j, i)));
        }
    }
}

template <class Real>
void spread_to_faces(Water<Real>& water, const OpenFaces<Real>& boundaries,
                     const Plane<Real>& old_u, const Plane<Real>& old_v) {
    spread_along<Axis::x>(water, boundaries, old_u, water.u, water.face_u);
    if (water.strip.halo > 0) {
        spread_along<Axis::y>(water, boundaries, old_v, water.v, water.face_v);
    }
}

/// After the wrapping has changed from `before`, the faces on those edges start from rest.
template <class Real>
void stop_rejoined_faces(Water<Real>& water, const Strip& before) {
    const Strip& strip = water.strip;
    for (Index j = 0; j < strip.rows() && strip.wraps_x != before.wraps_x; ++j) {
        water.face_u(j, 0) = water.face_u(j, strip.columns()) = 0;
    }
    for (const Index edge : {Index{0}, strip.grid.rows}) {
        const Index j = edge - strip.owned.begin;
        if (strip.wraps_y != before.wraps_y && Span{0, strip.rows() + 1}.contains(j)) {
            std::fill_n(water.face_v.row(j), strip.columns(), Real{0});
        }
    }
}

/// Each cell stores its western and southern faces. The grid's eastern and northern edges are a
/// table of those that move: the row, column and axis, then the velocity.
template <class Real>
void declare_faces(State& state, Water<Real>& water) {
    const Strip& strip = water.strip;
    const bool has_north = strip.halo > 0 && !strip.on_grid(strip.rows());
    state.add("face_u", water.face_u);
    if (strip.halo > 0) {
        state.add("face_v", water.face_v);
    }
    const auto each_edge = [&](auto visit) {
        for (Index j = 0; j < strip.rows(); ++j) {
            visit(j, strip.columns(), 0, water.face_u(j, strip.columns()));
        }
        for (Index i = 0; i < strip.columns() && has_north; ++i) {
            visit(strip.rows(), i, 1, water.face_v(strip.rows(), i));
        }
    };
    const auto key = [&](Index j, Index i, Index axis) {
        return std::array{static_cast<double>(strip.owned.begin + j), static_cast<double>(i),
                          static_cast<double>(axis)};
    };
    const auto save = [&] {
        State::Values saved;
        each_edge([&](Index j, Index i, Index axis, Real u) {
            if (u != 0) {
                std::ranges::copy(key(j, i, axis), std::back_inserter(saved));
                saved.push_back(u);
            }
        });
        return saved;
    };
    state.add("edge_faces", EntryLayout::face_table, 4, save, [&](const auto& saved) {
        std::map<std::array<double, 3>, double> moving;
        for (auto row = saved.begin(); row != saved.end(); row += 4) {
            moving[{row[0], row[1], row[2]}] = row[3];
        }
        each_edge([&](Index j, Index i, Index axis, Real& u) {
            u = static_cast<Real>(moving[key(j, i, axis)]);
        });
    });
}

}  // namespace thalweg::staggered
