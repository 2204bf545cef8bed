#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "boundaries/boundary_faces.hpp"
#include "boundaries/section.hpp"
#include "boundaries/sites.hpp"
#include "boundaries/swell.hpp"
#include "core/state.hpp"
#include "sampling/at_a_cell.hpp"

namespace thalweg {

struct OpenFace : BoundaryFace {
    /// Its depth is below 0 if the bed has risen out of the sea.
    FaceState far_field;
    double swell = 0;
    /// What a rating let out of each metre in the last step.
    double rated = 0;
    /// For this step.
    FaceSite site;
    /// The depth that the flow along the side has brought its cell in this step. Only the thread
    /// that has the row writes it.
    mutable double passing = 0;
};

/// The water and the ground inside an open face.
struct EdgeWater {
    FaceState water;
    double bed = 0;
    double drag = 0;
    /// Another rank has it.
    bool is_stale = false;
};

/// Where a device has the faces, the host still has those that share a total.
enum class Faces : std::uint8_t { all, sharing };

/// What lies beyond the open faces of shallow water, on plain or subgrid cells. Every `inside`
/// gives the EdgeWater of a face that the strip owns; `Open` derives from OpenFace.
template <class Open>
class WaterFaces : public BoundaryFaces<Open> {
public:
    using BoundaryFaces<Open>::kind_of;

    [[nodiscard]] std::span<const Open> faces() const { return faces_; }
    [[nodiscard]] bool is_plain() const { return is_plain_; }
    [[nodiscard]] bool has_sea() const { return std::ranges::any_of(rules_, faces_sea); }

    /// barometer(face) is how far the air holds the sea down there.
    template <class Inside, class Barometer>
    void supply(double from, double to, const Inside& inside, Barometer barometer,
                Faces which = Faces::all) {
        this->begin_step(from, to);
        if (which == Faces::sharing && !has_sharing()) {
            return;
        }
        const auto velocities =
            velocity_blends([&](const Schedule& s) { return s.mean(from, to); });
        std::vector<double> totals(rules_.size());
        for (std::size_t k = 0; k < rules_.size(); ++k) {
            totals[k] = rules_[k].condition->shares_total ? this->step_total(k) : 0;
        }
        const std::vector<double> flows = shared_flows(totals, from, true, inside);
        for (std::size_t n = 0; n < faces_.size(); ++n) {
            Open& open = faces_[n];
            open.passing = open.rated = 0;
            if (is_among(open, which)) {
                const BoundaryCondition& kind = kind_of(open);
                const double value = kind.shares_total ? flows[n] : this->step_value(open, strip_);
                open.site = site_of(open, inside(open), value,
                                    kind.keeps_far_field ? barometer(open) : 0, velocities);
                open.rated = is_rating(kind) ? value : 0;
            }
        }
        if (has_sharing()) {
            copy_to_halos([](Open& open) -> double& { return open.site.value; });
        }
    }

    /// The state on `open` in this step. See `boundaries::within_step`.
    [[nodiscard]] FaceState state(const Open& open, const FaceState& inside, double bed_rise,
                                  double passing) const {
        const BoundaryCondition& kind = kind_of(open);
        return kind.face_state(
            inside, boundaries::within_step(open.site, is_plain_ && kind.keeps_far_field, bed_rise,
                                            passing));
    }

    /// Before the first step's `supply`, parts the sea from what it began with: a wave that runs
    /// along the side, and if the water `is_balanced` with the air, the barometer.
    template <class Inside, class Barometer>
    void begin_sea(double time, bool is_balanced, const Inside& inside, Barometer barometer) {
        for (Open& open : faces_) {
            if (is_balanced && open.far_field.h > 0) {
                open.far_field.h += barometer(open);
            }
        }
        supply(time, just_after(time), inside, barometer);
        for (Open& open : faces_) {
            open.rated = 0;
            if (!open.is_open() || !kind_of(open).holds_level) {
                continue;
            }
            const EdgeWater edge = inside(open);
            if (const boundaries::Disturbance<double> wave(kind_of(open), open.site, edge.water);
                wave.has_swell) {
                const double running =
                    std::min(std::abs(wave.height), std::abs(edge.water.v) * wave.height_per_speed);
                open.swell = std::copysign(running, wave.height);
                open.far_field.v -= std::copysign(running / wave.height_per_speed, edge.water.v);
            }
        }
        share_swell();
        copy_to_halos([](Open& open) -> double& { return open.far_field.v; });
    }

    /// After a step on `cells`, whose velocities `lag` their levels by that share of it.
    template <class Inside>
    void follow_swell(double dt, double lag, const Grid& cells, Inside inside) {
        if (!has_swell()) {
            return;
        }
        for (Open& open : faces_) {
            const Axis axis = open.face.axis;
            open.swell =
                open.is_open() && strip_.owns(open.face.row)
                    ? boundaries::next_swell<double>(
                          kind_of(open), open.site, inside(open).water,
                          {dt, open.passing, lag, cells.spacing(axis), side_length(cells, axis)})
                    : 0;
        }
        share_swell();
    }
    [[nodiscard]] bool has_swell() const {
        return strip_.grid.dimensions == 2 && has_sea() && !is_plain_;
    }
    /// Of a side whose faces are of this axis.
    static double side_length(const Grid& cells, Axis axis) {
        return static_cast<double>(axis == Axis::x ? cells.rows : cells.columns) *
               cells.face_length(axis);
    }
    void share_swell() {
        copy_to_halos([](Open& open) -> double& { return open.swell; });
    }

    /// Before a second sweep reads what passed in the first.
    void share_passing() const {
        if (has_sea()) {
            exchange(faces_, [](const Open& open) -> double& { return open.passing; });
        }
    }

    /// The sea keeps its level while the bed of each face that the strip owns has a rise(face).
    template <class Rise>
    void keep_sea_level(Rise rise) {
        for (Open& open : faces_) {
            if (strip_.owns(open.face.row) && open.far_field.h != 0) {
                open.far_field.h -= rise(open);
            }
        }
        copy_to_halos([](Open& open) -> double& { return open.far_field.h; });
    }

protected:
    using BoundaryFaces<Open>::faces_;
    using BoundaryFaces<Open>::rules_;
    /// A face's row in the grid, its column, its axis and its direction.
    using Key = std::array<double, 4>;

    WaterFaces() = default;
    template <class InDomain>
    WaterFaces(std::vector<Rule> rules, const Strip& strip, double gravity,
               Communicator& communicator, InDomain in_domain)
        : BoundaryFaces<Open>(std::move(rules), strip, communicator, in_domain),
          strip_(strip),
          gravity_(gravity),
          communicator_(&communicator) {}

    static bool is_rating(const BoundaryCondition& kind) {
        return kind.shares_total && !kind.admits_water;
    }
    [[nodiscard]] bool has_sharing() const {
        return std::ranges::any_of(rules_, [](const Rule& r) { return r.condition->shares_total; });
    }
    [[nodiscard]] bool is_among(const Open& open, Faces which) const {
        return open.is_open() && (which == Faces::all || kind_of(open).shares_total);
    }
    [[nodiscard]] bool has_memory() const {
        return (has_sea() && !is_plain_) ||
               std::ranges::any_of(rules_, [](const Rule& r) { return is_rating(*r.condition); });
    }
    static bool faces_sea(const Rule& rule) { return rule.condition->keeps_far_field; }
    [[nodiscard]] Key key_of(const Open& open) const {
        const Face& face = open.face;
        return {static_cast<double>(strip_.grid_row(face.row)), static_cast<double>(face.column),
                face.axis == Axis::x ? 0.0 : 1.0, static_cast<double>(face.outward)};
    }

    /// The fastest wave that can come in during [from, to), in `cells` a second.
    template <class Inside>
    [[nodiscard]] double fastest_entry(double from, double to, const Grid& cells,
                                       const Inside& inside, Faces which = Faces::all) const {
        if (which == Faces::sharing && !has_sharing()) {
            return 0;
        }
        const std::vector<double> peaks = this->highest_values(from, to);
        const std::vector<double> flows = shared_flows(peaks, from, false, inside);
        const auto velocities =
            velocity_blends([&](const Schedule& s) { return instant(s, from); });
        double rate = 0;
        for (std::size_t n = 0; n < faces_.size(); ++n) {
            const Open& open = faces_[n];
            if (is_among(open, which) && kind_of(open).admits_water && strip_.owns(open.face.row)) {
                const BoundaryCondition& kind = kind_of(open);
                const double peak =
                    kind.shares_total ? flows[n] : peaks[static_cast<std::size_t>(open.rule)];
                const EdgeWater edge = inside(open);
                const FaceState state =
                    edge.is_stale
                        ? FaceState{}
                        : kind.face_state(edge.water, site_of(open, edge, peak, 0, velocities));
                rate = std::max(
                    rate, boundaries::wave_speed(state, gravity_) / cells.spacing(open.face.axis));
            }
        }
        return rate;
    }

    /// Where `earlier` had an open sea, it stays as it was; and a rating goes on as it ran.
    void inherit(const WaterFaces& earlier) {
        std::map<Key, const Open*> known;
        for (const Open& open : earlier.faces_) {
            known[earlier.key_of(open)] = &open;
        }
        for (Open& open : faces_) {
            const auto found = known.find(key_of(open));
            if (found == known.end()) {
                continue;
            }
            const Open& was = *found->second;
            open.swell = was.swell;
            open.rated = was.rated;
            if (std::ranges::any_of(earlier.rules_, [&](const Rule& rule) {
                    return faces_sea(rule) && this->weight_of(rule, was, earlier.strip_) > 0;
                })) {
                open.far_field = was.far_field;
            }
        }
    }

    /// Gives each face in a halo the value(face) that its own strip has.
    template <class Value>
    void copy_to_halos(Value value) {
        exchange(faces_, value);
    }

    /// For each rule, blend(schedule) of the velocity that it gives the sea, if any.
    template <class Blending>
    [[nodiscard]] std::vector<Blend> velocity_blends(Blending blend) const {
        std::vector<Blend> blends(rules_.size());
        std::ranges::transform(rules_, blends.begin(), [&](const Rule& rule) {
            return rule.velocity() != nullptr ? blend(rule.velocity()->schedule()) : Blend{};
        });
        return blends;
    }

    [[nodiscard]] boundaries::Inputs<double> inputs_of(const Open& open, double value,
                                                       double barometer,
                                                       const std::vector<Blend>& velocities) const {
        const auto k = static_cast<std::size_t>(open.rule);
        const auto part = [&](std::size_t component) {
            return !kind_of(open).takes_velocity || rules_[k].velocity() == nullptr
                       ? 0
                       : sample_cell(*rules_[k].velocity(), velocities[k], component,
                                     strip_.grid_row(open.face.row), open.face.column);
        };
        return {value, barometer, part(0), part(1)};
    }

    Strip strip_;
    double gravity_ = 0;
    /// As a run of release 0.1 had them: the sea heeds neither the air, the flow along its side
    /// nor the bed's slope, and a river enters evenly.
    bool is_plain_ = false;

private:
    template <class List, class Value>
    void exchange(List& all, Value value) const {
        const Index halo = strip_.halo;
        if (rules_.empty() || (strip_.rows() == strip_.grid.rows && !strip_.wraps_y)) {
            return;
        }
        const Index skipped = std::max(strip_.rows() - (2 * halo), Index{0});
        Plane<double> ends(strip_.rows() - skipped, 4 * strip_.columns(), halo);
        const auto slot = [&](const Face& face) -> double& {
            const Index way = (face.axis == Axis::x ? 0 : 2) + (face.outward > 0 ? 1 : 0);
            return ends(face.row < halo ? face.row : face.row - skipped, (4 * face.column) + way);
        };
        for (auto& open : all) {
            if (strip_.owns(open.face.row) && !Span{halo, halo + skipped}.contains(open.face.row)) {
                slot(open.face) = value(open);
            }
        }
        ends.exchange(*communicator_, strip_.wraps_y);
        for (auto& open : all) {
            if (!strip_.owns(open.face.row)) {
                value(open) = slot(open.face);
            }
        }
    }

    [[nodiscard]] FaceSite site_of(const Open& open, const EdgeWater& edge, double value,
                                   double barometer, const std::vector<Blend>& velocities) const {
        return boundaries::supplied<double>({.gravity = gravity_,
                                             .bed = edge.bed,
                                             .drag = edge.drag,
                                             .far_field = open.far_field,
                                             .swell = open.swell},
                                            inputs_of(open, value, barometer, velocities),
                                            kind_of(open).takes_velocity, open.face.axis == Axis::x,
                                            open.face.outward);
    }

    /// What passes each metre of the strip's own faces, for the rules that share a total at `time`.
    template <class Inside>
    [[nodiscard]] std::vector<double> shared_flows(const std::vector<double>& totals, double time,
                                                   bool with_ratings, const Inside& inside) const {
        std::vector<double> flows(faces_.size());
        for (std::size_t k = 0; k < rules_.size(); ++k) {
            const BoundaryCondition& kind = *rules_[k].condition;
            if (!kind.shares_total || !rules_[k].strength->schedule().acts_at(time) ||
                (is_rating(kind) ? !with_ratings : !(totals[k] > 0))) {
                continue;
            }
            std::vector<std::size_t> places;
            std::vector<Section::Part> parts;
            for (std::size_t n = 0; n < faces_.size(); ++n) {
                if (std::cmp_equal(faces_[n].rule, k) && strip_.owns(faces_[n].face.row)) {
                    places.push_back(n);
                    parts.push_back(part_of(faces_[n], inside(faces_[n])));
                }
            }
            const Section section(std::move(parts), strip_.rows(), gravity_, *communicator_);
            const std::vector<double> own = is_rating(kind) ? section.outflows(*rules_[k].strength)
                                                            : section.inflows(totals[k]);
            for (std::size_t n = 0; n < places.size(); ++n) {
                flows[places[n]] = is_plain_ ? totals[k] * faces_[places[n]].share : own[n];
            }
        }
        return flows;
    }

    [[nodiscard]] Section::Part part_of(const Open& open, const EdgeWater& edge) const {
        return {
            .row = open.face.row,
            .width = strip_.grid.face_length(open.face.axis),
            .share = open.share,
            .bed = edge.bed,
            .depth = edge.water.h,
            .manning = std::sqrt(edge.drag / gravity_),
            .leaving = open.rated > 0 ? open.rated : std::max(edge.water.h * edge.water.u, 0.0)};
    }

    Communicator* communicator_ = nullptr;
};

}  // namespace thalweg
