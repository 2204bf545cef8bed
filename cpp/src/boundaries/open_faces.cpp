#include "boundaries/open_faces.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/face_index.hpp"

namespace thalweg {

namespace {

template <class Real>
auto inside_of(const Water<Real>& water) {
    return [&water](const OpenFace& open) {
        const Real* drag = water.drag_row(open.face.row);
        return EdgeWater{.water = water.seen_from(open.face),
                         .bed = water.elevation(open.face.row, open.face.column),
                         .drag = drag != nullptr ? drag[open.face.column] : 0};
    };
}

bool is_one_number(const Sampler& sampler) {
    return sampler.is_uniform() && sampler.regridded() == nullptr;
}

}  // namespace

template <class Real>
OpenFaces<Real>::OpenFaces(std::vector<Rule> rules, const Water<Real>& water, double gravity,
                           Communicator& communicator)
    : WaterFaces(std::move(rules), water.strip, gravity, communicator,
                 [&](Index j, Index i) { return water.in_domain(j, i); }) {
    sort_by_face(faces_);
    match_far_field(water, false);
}

template <class Real>
void OpenFaces<Real>::match_far_field(const Water<Real>& water, bool depth_only) {
    for (OpenFace& open : faces_) {
        const FaceState inside = water.seen_from(open.face);
        open.far_field =
            depth_only ? FaceState{inside.h, open.far_field.u, open.far_field.v} : inside;
        open.swell = 0;
    }
}

template <class Real>
double OpenFaces<Real>::entering_rate(double from, double to, const Water<Real>& water,
                                      Faces which) const {
    return fastest_entry(from, to, water.strip.grid, inside_of(water), which);
}

template <class Real>
void OpenFaces<Real>::begin_step(const Clock& clock, double end, const Water<Real>& water,
                                 const Barometer& barometer, Communicator& communicator,
                                 Faces which) {
    const auto at_face = [&](const OpenFace& open) {
        return barometer && !is_plain_ ? barometer(strip_.grid_row(open.face.row), open.face.column)
                                       : 0;
    };
    if (clock.steps == 0 && has_sea() && !is_plain_) {
        const auto level = [&](Index j, Index i) { return water.level(j, i); };
        begin_sea(clock.time, barometer && is_balanced_with(barometer, water, level, communicator),
                  inside_of(water), at_face);
    }
    supply(clock.time, end, inside_of(water), at_face, which);
}

template <class Real>
void OpenFaces<Real>::end_step(double dt, const Water<Real>& water) {
    follow_swell(dt, 0, water.strip.grid, inside_of(water));
}

template <class Real>
std::span<const OpenFace> OpenFaces<Real>::on_row(Axis axis, Index row) const {
    return faces_on_row(faces_, axis, row);
}

template <class Real>
void OpenFaces<Real>::mark_inlets(Index row, BlockMask& mask) const {
    for (const Axis axis : {Axis::x, Axis::y}) {
        for (const OpenFace& open : on_row(axis, row)) {
            if (open.is_open() && kind_of(open).admits_water) {
                mask.mark(row, {open.face.column, open.face.column + 1});
            }
        }
    }
}

template <class Real>
template <class Varies, class Give>
RuleInputs OpenFaces<Real>::gather_inputs(Varies varies, Give give) const {
    RuleInputs inputs;
    bool any_varies = false;
    for (const Rule& rule : rules_) {
        OpenFace any_face;
        any_face.rule = static_cast<int>(inputs.by_rule.size());
        const Sampler* velocity = rule.velocity();
        const bool by_face =
            varies(rule) ||
            (velocity != nullptr && (!is_one_number(*velocity) || velocity->where().weights));
        inputs.by_rule.push_back(by_face ? std::nullopt : std::optional(give(any_face)));
        any_varies = any_varies || by_face;
    }
    for (std::size_t n = 0; any_varies && n < faces_.size(); ++n) {
        if (faces_[n].is_open() && !inputs.by_rule[static_cast<std::size_t>(faces_[n].rule)]) {
            inputs.first = inputs.by_face.empty() ? n : inputs.first;
            inputs.by_face.resize(n - inputs.first);
            inputs.by_face.push_back(give(faces_[n]));
        }
    }
    return inputs;
}

template <class Real>
RuleInputs OpenFaces<Real>::step_inputs(double from, double to, const Barometer& barometer) const {
    const auto velocities = velocity_blends([&](const Schedule& s) { return s.mean(from, to); });
    const auto is_pressed = [&](const BoundaryCondition& kind) {
        return barometer && !is_plain_ && kind.keeps_far_field;
    };
    return gather_inputs(
        [&](const Rule& rule) {
            return rule.condition->shares_total || is_pressed(*rule.condition) ||
                   !is_one_number(*rule.strength);
        },
        [&](const OpenFace& open) {
            const BoundaryCondition& kind = kind_of(open);
            return inputs_of(
                open, kind.shares_total ? open.site.value : step_value(open, strip_),
                is_pressed(kind) ? barometer(strip_.grid_row(open.face.row), open.face.column) : 0,
                velocities);
        });
}

template <class Real>
RuleInputs OpenFaces<Real>::entering_inputs(double from, double to) const {
    const std::vector<double> peaks = highest_values(from, to);
    const auto velocities = velocity_blends([&](const Schedule& s) { return instant(s, from); });
    return gather_inputs([](const Rule&) { return false; },
                         [&](const OpenFace& open) {
                             return inputs_of(open, peaks[static_cast<std::size_t>(open.rule)], 0,
                                              velocities);
                         });
}

template <class Real>
bool OpenFaces<Real>::may_share(const OpenFace& open) const {
    return std::ranges::any_of(rules_, [&](const Rule& rule) {
        return rule.condition->shares_total && weight_of(rule, open, strip_) > 0;
    });
}

template <class Real>
void OpenFaces<Real>::set_swell(std::span<const double> swell) {
    for (std::size_t n = 0; n < faces_.size(); ++n) {
        faces_[n].swell = swell[n];
    }
}

/// A row of "outside" is a face's key, then the h, u and v beyond it.
template <class Real>
void OpenFaces<Real>::declare(State& state) {
    constexpr std::size_t width = 7;
    const auto save = [&] {
        std::vector<double> saved;
        for (const OpenFace& open : faces_) {
            if (strip_.owns(open.face.row)) {
                std::ranges::copy(key_of(open), std::back_inserter(saved));
                saved.insert(saved.end(), {open.far_field.h, open.far_field.u, open.far_field.v});
            }
        }
        return saved;
    };
    state.add("outside", EntryLayout::face_table, width, save, [&](const auto& saved) {
        std::map<Key, FaceState> far_field;
        for (auto row = saved.begin(); row != saved.end(); row += width) {
            far_field[{row[0], row[1], row[2], row[3]}] = {row[4], row[5], row[6]};
        }
        for (OpenFace& open : faces_) {
            if (const auto found = far_field.find(key_of(open)); found != far_field.end()) {
                open.far_field = found->second;
            }
        }
    });
    if (state.restoring != nullptr) {
        is_plain_ = state.brings("plain_edges") && !rules_.empty();
    }
    if (is_plain_) {
        double mark = 1;
        state.add("plain_edges", {&mark});
    }
    declare_memory(state);
}

/// A row for each face that has a swell or a rated flow: its key, then those two.
template <class Real>
void OpenFaces<Real>::declare_memory(State& state) {
    constexpr std::size_t width = 6;
    const std::string name = "edge_memory";
    if (state.restoring != nullptr ? !state.brings(name) : !has_memory()) {
        return;
    }
    const auto save = [&] {
        std::vector<double> saved;
        for (const OpenFace& open : faces_) {
            if (strip_.owns(open.face.row) && (open.swell != 0 || open.rated != 0)) {
                std::ranges::copy(key_of(open), std::back_inserter(saved));
                saved.insert(saved.end(), {open.swell, open.rated});
            }
        }
        return saved;
    };
    state.add(name, EntryLayout::face_table, width, save, [&](const auto& saved) {
        std::map<Key, std::pair<double, double>> kept;
        for (auto row = saved.begin(); row != saved.end(); row += width) {
            kept[{row[0], row[1], row[2], row[3]}] = {row[4], row[5]};
        }
        for (OpenFace& open : faces_) {
            std::tie(open.swell, open.rated) = kept[key_of(open)];
        }
    });
}

template class OpenFaces<float>;
template class OpenFaces<double>;

}  // namespace thalweg
