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
OpenFaces<Real>::OpenFaces(std::vector<BoundaryRule> rules, const Water<Real>& water,
                           double gravity, Communicator& communicator)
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
        if (std::ranges::any_of(earlier.rules_, [&](const BoundaryRule& rule) {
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
            const FaceState state = open_face_state(water.seen_from(open.face),
                                                    condition(open, peak, 0, water), gravity_);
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
OpenCondition OpenFaces<Real>::condition(const OpenFace& open, double value, double bed_rise,
                                         const Water<Real>& water) const {
    const BoundaryKind kind = rule_of(open).kind;
    const auto [j, i, axis, outward] = open.face;
    if (kind == BoundaryKind::discharge) {
        value *= open.share;
    } else if (kind == BoundaryKind::level) {
        value -= water.elevation(j, i) + bed_rise;
    } else if (kind == BoundaryKind::wave) {
        value -= water.elevation(j, i);
    } else if (kind == BoundaryKind::outflow) {
        const Real* drag = water.drag_row(j);
        value = drag != nullptr && drag[i] > 0 ? std::sqrt(value * gravity_ / drag[i]) : 0;
    }
    return {.kind = kind, .value = value, .far_field = open.far_field};
}

template <class Real>
FaceState OpenFaces<Real>::state(const OpenFace& open, const FaceState& inside, double bed_rise,
                                 const Water<Real>& water) const {
    const double value = step_value(open, water.strip);
    return open_face_state(inside, condition(open, value, bed_rise, water), gravity_);
}

template <class Real>
void OpenFaces<Real>::save(Checkpoint& state, const Strip& strip) const {
    auto& saved = state["outside"];
    for (const OpenFace& open : faces_) {
        if (strip.owns(open.face.row)) {
            const FaceKey key = key_of(open.face, strip);
            saved.insert(saved.end(), key.begin(), key.end());
            saved.insert(saved.end(), {open.far_field.h, open.far_field.u, open.far_field.v});
        }
    }
}

template <class Real>
void OpenFaces<Real>::restore(const Checkpoint& state, const Strip& strip) {
    const auto& saved = checkpoint_table(state, "outside", saved_width);
    std::map<FaceKey, FaceState> far_field;
    for (std::size_t k = 0; k < saved.size(); k += saved_width) {
        far_field[{saved[k], saved[k + 1], saved[k + 2], saved[k + 3]}] = {
            .h = saved[k + 4], .u = saved[k + 5], .v = saved[k + 6]};
    }
    set_far_field(faces_, far_field, strip);
}

template class OpenFaces<float>;
template class OpenFaces<double>;

}  // namespace thalweg
