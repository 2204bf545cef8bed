#include "boundaries/open_faces.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "core/face_index.hpp"

namespace thalweg {

namespace {

/// A checkpoint row is this key, then the h, u and v outside.
using FaceKey = std::array<double, 4>;
constexpr std::size_t saved_width = 7;

FaceKey key_of(const Face& face, const Strip& strip) {
    return {static_cast<double>(strip.grid_row(face.row)), static_cast<double>(face.column),
            face.axis == Axis::x ? 0.0 : 1.0, static_cast<double>(face.outward)};
}

void set_far_field(std::vector<OpenFace>& faces, const std::map<FaceKey, FaceState>& far_field,
                   const Strip& strip) {
    for (OpenFace& open : faces) {
        if (const auto found = far_field.find(key_of(open.face, strip)); found != far_field.end()) {
            open.far_field = found->second;
        }
    }
}

}  // namespace

template <class Real>
OpenFaces<Real>::OpenFaces(std::vector<Rule> rules, const Water<Real>& water, double gravity,
                           Communicator& communicator)
    : BoundaryFaces(std::move(rules), water.strip, communicator,
                    [&](Index j, Index i) { return water.in_domain(j, i); }),
      gravity_(gravity) {
    sort_by_face(faces_);
    match_far_field(water, false);
}

template <class Real>
void OpenFaces<Real>::match_far_field(const Water<Real>& water, bool depth_only) {
    for (OpenFace& open : faces_) {
        const FaceState inside = water.seen_from(open.face);
        open.far_field =
            depth_only ? FaceState{inside.h, open.far_field.u, open.far_field.v} : inside;
    }
}

template <class Real>
void OpenFaces<Real>::keep_sea_of(const OpenFaces& earlier, const Strip& strip) {
    std::map<FaceKey, FaceState> sea;
    for (const OpenFace& open : earlier.faces_) {
        if (std::ranges::any_of(earlier.rules_, [&](const Rule& rule) {
                return faces_sea(rule) && weight_of(rule, open, strip) > 0;
            })) {
            sea[key_of(open.face, strip)] = open.far_field;
        }
    }
    set_far_field(faces_, sea, strip);
}

template <class Real>
double OpenFaces<Real>::entering_rate(double from, double to, const Water<Real>& water) const {
    const std::vector<double> peaks = highest_values(from, to);
    double rate = 0;
    for (const OpenFace& open : faces_) {
        if (is_inlet(open) && water.strip.owns(open.face.row)) {
            const double peak = peaks[static_cast<std::size_t>(open.rule)];
            const FaceState state = state_for(peak, open, water.seen_from(open.face), 0, water);
            rate = std::max(rate, (std::abs(state.u) + std::sqrt(gravity_ * state.h)) /
                                      water.strip.grid.spacing(open.face.axis));
        }
    }
    return rate;
}

template <class Real>
std::span<const OpenFace> OpenFaces<Real>::on_row(Axis axis, Index row) const {
    return faces_on_row(faces_, axis, row);
}

template <class Real>
void OpenFaces<Real>::mark_inlets(Index row, BlockMask& mask) const {
    for (const Axis axis : {Axis::x, Axis::y}) {
        for (const OpenFace& open : on_row(axis, row)) {
            if (is_inlet(open)) {
                mask.mark(row, {open.face.column, open.face.column + 1});
            }
        }
    }
}

template <class Real>
FaceState OpenFaces<Real>::state_for(double value, const OpenFace& open, const FaceState& inside,
                                     double bed_rise, const Water<Real>& water) const {
    const BoundaryCondition& kind = kind_of(open);
    const Real* drag = water.drag_row(open.face.row);
    return kind.face_state(inside, {.gravity = gravity_,
                                    .value = kind.shares_total ? value * open.share : value,
                                    .bed = water.elevation(open.face.row, open.face.column),
                                    .bed_rise = bed_rise,
                                    .drag = drag != nullptr ? drag[open.face.column] : 0,
                                    .far_field = open.far_field});
}

template <class Real>
void OpenFaces<Real>::declare(State& state, const Strip& strip) {
    const auto save = [&] {
        std::vector<double> saved;
        for (const OpenFace& open : faces_) {
            if (strip.owns(open.face.row)) {
                const FaceKey key = key_of(open.face, strip);
                saved.insert(saved.end(), key.begin(), key.end());
                saved.insert(saved.end(), {open.far_field.h, open.far_field.u, open.far_field.v});
            }
        }
        return saved;
    };
    state.add("outside", EntryLayout::face_table, saved_width, save, [&](const auto& saved) {
        std::map<FaceKey, FaceState> far_field;
        for (auto row = saved.begin(); row != saved.end(); row += saved_width) {
            far_field[{row[0], row[1], row[2], row[3]}] = {row[4], row[5], row[6]};
        }
        set_far_field(faces_, far_field, strip);
    });
}

template class OpenFaces<float>;
template class OpenFaces<double>;

}  // namespace thalweg
