#include "shallow_water/open_faces.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "forcing/rim.hpp"
#include "shallow_water/face_index.hpp"

namespace thalweg {

namespace {

double weight_of(const BoundaryRule& rule, const Face& face, Side side, const Strip& strip) {
    return std::ranges::find(rule.sides, side) == rule.sides.end()
               ? 0
               : rule.where.at(strip.grid, strip.grid_row(face.row), face.column);
}

double value_of(const BoundaryRule& rule, std::size_t knot, const Face& face, const Strip& strip) {
    const auto& values = *rule.values;
    return values.size() == values.shape()[0] ? values(knot, 0, 0)
                                              : values(knot, strip.grid_row(face.row), face.column);
}

/// A checkpoint row is this key, then the h, u and v outside.
using FaceKey = std::array<double, 4>;
constexpr std::size_t saved_width = 7;

FaceKey key_of(const Face& face, const Strip& strip) {
    return {static_cast<double>(strip.grid_row(face.row)), static_cast<double>(face.column),
            face.axis == Axis::x ? 0.0 : 1.0, static_cast<double>(face.outward)};
}

void set_outside(std::vector<OpenFace>& faces, const std::map<FaceKey, FaceState>& outside,
                 const Strip& strip) {
    for (OpenFace& open : faces) {
        if (const auto found = outside.find(key_of(open.face, strip)); found != outside.end()) {
            open.outside = found->second;
        }
    }
}

}  // namespace

template <class Real>
OpenFaces<Real>::OpenFaces(std::vector<BoundaryRule> rules, const Water<Real>& water,
                           double gravity, Communicator& communicator)
    : gravity_(gravity), rules_(std::move(rules)), blends_(rules_.size()) {
    if (rules_.empty()) {
        return;
    }
    const Strip& strip = water.strip;
    Plane<Ground> ground(strip, Ground::hole);
    strip.each_cell([&](Index j, Index i) {
        ground(j, i) = water.in_domain(j, i) ? Ground::domain : Ground::hole;
    });
    mark_exterior(strip, ground, communicator);
    for (const RimFace& rim : find_rim(strip, ground)) {
        if (std::ranges::any_of(rules_, [&](const BoundaryRule& rule) {
                return rule.kind != BoundaryKind::wall &&
                       weight_of(rule, rim.face, rim.side, strip) > 0;
            })) {
            faces_.push_back(
                {.face = rim.face, .side = rim.side, .outside = water.seen_from(rim.face)});
        }
    }
    sort_by_face(faces_);
    for (const BoundaryRule& rule : rules_) {
        auto& peaks = knot_peaks_.emplace_back(rule.schedule.value_count(), -never);
        for (const OpenFace& open : faces_) {
            if (weight_of(rule, open.face, open.side, strip) > 0) {
                for (std::size_t knot = 0; knot < peaks.size(); ++knot) {
                    peaks[knot] = std::max(peaks[knot], value_of(rule, knot, open.face, strip));
                }
            }
        }
        for (double& peak : peaks) {
            peak = communicator.max(peak);
        }
    }
}

template <class Real>
void OpenFaces<Real>::match_outside(const Water<Real>& water, bool depth_only) {
    for (OpenFace& open : faces_) {
        const FaceState inside = water.seen_from(open.face);
        open.outside = depth_only ? FaceState{inside.h, open.outside.u, open.outside.v} : inside;
    }
}

template <class Real>
void OpenFaces<Real>::keep_sea_of(const OpenFaces& earlier, const Strip& strip) {
    std::map<FaceKey, FaceState> sea;
    for (const OpenFace& open : earlier.faces_) {
        if (std::ranges::any_of(earlier.rules_, [&](const BoundaryRule& rule) {
                return faces_sea(rule) && weight_of(rule, open.face, open.side, strip) > 0;
            })) {
            sea[key_of(open.face, strip)] = open.outside;
        }
    }
    set_outside(faces_, sea, strip);
}

template <class Real>
void OpenFaces<Real>::choose_rules(double time, const Strip& strip, Communicator& communicator) {
    const std::size_t count = rules_.size();
    std::vector<bool> acting(count);
    for (std::size_t k = 0; k < count; ++k) {
        acting[k] = rules_[k].schedule.acts_at(time);
    }
    if (acting == acting_) {
        return;
    }
    acting_ = acting;
    std::vector<double> lengths(static_cast<std::size_t>(strip.rows()) * count);
    for (OpenFace& open : faces_) {
        open.rule = OpenFace::closed;
        for (std::size_t k = 0; k < count; ++k) {
            const double weight = acting[k] ? weight_of(rules_[k], open.face, open.side, strip) : 0;
            if (weight > 0) {
                const bool wall = rules_[k].kind == BoundaryKind::wall;
                open.rule = wall ? OpenFace::closed : static_cast<int>(k);
                open.share = weight;
            }
        }
        if (open.is_open() && strip.owns(open.face.row)) {
            lengths[(static_cast<std::size_t>(open.face.row) * count) +
                    static_cast<std::size_t>(open.rule)] +=
                open.share * strip.grid.face_length(open.face.axis);
        }
    }
    const auto totals = communicator.sum_rows(lengths, count);
    for (OpenFace& open : faces_) {
        if (open.is_open()) {
            open.share /= totals[static_cast<std::size_t>(open.rule)];
        }
    }
}

template <class Real>
void OpenFaces<Real>::begin_step(double from, double to) {
    for (std::size_t k = 0; k < rules_.size(); ++k) {
        blends_[k] = rules_[k].schedule.mean(from, to);
    }
}

template <class Real>
double OpenFaces<Real>::next_event(double time) const {
    double next = never;
    for (const BoundaryRule& rule : rules_) {
        next = std::min(next, rule.schedule.next_jump(time));
    }
    return next;
}

template <class Real>
double OpenFaces<Real>::entering_rate(double from, double to, const Water<Real>& water) const {
    std::vector<double> peaks(rules_.size());
    for (std::size_t k = 0; k < rules_.size(); ++k) {
        peaks[k] = rules_[k].schedule.highest(knot_peaks_[k], from, to);
    }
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
    return {.kind = kind, .value = value, .outside = open.outside};
}

template <class Real>
FaceState OpenFaces<Real>::state(const OpenFace& open, const FaceState& inside, double bed_rise,
                                 const Water<Real>& water) const {
    double value = 0;
    for (const auto [knot, weight] : blends_[static_cast<std::size_t>(open.rule)]) {
        value += weight * value_of(rule_of(open), knot, open.face, water.strip);
    }
    return open_face_state(inside, condition(open, value, bed_rise, water), gravity_);
}

template <class Real>
void OpenFaces<Real>::save(Checkpoint& state, const Strip& strip) const {
    auto& saved = state["outside"];
    for (const OpenFace& open : faces_) {
        if (strip.owns(open.face.row)) {
            const FaceKey key = key_of(open.face, strip);
            saved.insert(saved.end(), key.begin(), key.end());
            saved.insert(saved.end(), {open.outside.h, open.outside.u, open.outside.v});
        }
    }
}

template <class Real>
void OpenFaces<Real>::restore(const Checkpoint& state, const Strip& strip) {
    const auto& saved = checkpoint_table(state, "outside", saved_width);
    std::map<FaceKey, FaceState> outside;
    for (std::size_t k = 0; k < saved.size(); k += saved_width) {
        outside[{saved[k], saved[k + 1], saved[k + 2], saved[k + 3]}] = {
            .h = saved[k + 4], .u = saved[k + 5], .v = saved[k + 6]};
    }
    set_outside(faces_, outside, strip);
}

template class OpenFaces<float>;
template class OpenFaces<double>;

}  // namespace thalweg
