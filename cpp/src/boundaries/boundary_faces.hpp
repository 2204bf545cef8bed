#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "boundaries/condition.hpp"
#include "boundaries/perimeter.hpp"
#include "thalweg/forcing/sampler.hpp"

namespace thalweg {

struct Rule : Spec {
    const BoundaryCondition* condition;

    /// Null unless it gives one.
    [[nodiscard]] const Sampler* velocity() const {
        const auto found = properties.find("velocity");
        return found == properties.end() ? nullptr : found->second.get();
    }
};

/// Throws std::invalid_argument unless all are sound.
inline std::vector<Rule> rules_of(const std::vector<Spec>& specs) {
    std::vector<Rule> rules;
    for (const Spec& spec : specs) {
        const Rule rule{spec, &boundary_condition(spec.kind)};
        const BoundaryCondition& kind = *rule.condition;
        Spec rest = spec;
        if (kind.takes_velocity && rule.velocity() != nullptr &&
            rule.velocity()->components() == 2) {
            rest.properties.erase("velocity");
        }
        require_inputs(rest, 1, nullptr);
        if (kind.shares_total && !kind.admits_water && spec.strength->schedule().knots.size() < 2) {
            throw std::invalid_argument("a rating curve needs at least two levels");
        }
        rules.push_back(rule);
    }
    return rules;
}

/// A face that some boundary rule covers.
struct BoundaryFace {
    static constexpr int closed = -1;

    Face face;
    Side side = Side::west;
    /// The rule now in force.
    int rule = closed;
    /// For a discharge, the part that enters through each metre of this face.
    double share = 0;

    [[nodiscard]] bool is_open() const { return rule != closed; }
};

/// Which rule holds on each face of a strip's perimeter. A model keeps what else it needs in
/// `Open`.
template <class Open>
class BoundaryFaces {
public:
    /// Gives each face to the rule that holds at `time`, and returns whether any rule changed.
    bool choose_rules(double time, const Strip& strip, Communicator& communicator) {
        const std::size_t count = rules_.size();
        std::vector<bool> acting(count);
        for (std::size_t k = 0; k < count; ++k) {
            acting[k] = rules_[k].strength->schedule().acts_at(time);
        }
        if (acting == acting_) {
            return false;
        }
        acting_ = acting;
        ++edition_;
        std::vector<double> lengths(static_cast<std::size_t>(strip.rows()) * count);
        for (Open& open : faces_) {
            choose_rule(open, strip);
            if (open.is_open() && strip.owns(open.face.row)) {
                lengths[(static_cast<std::size_t>(open.face.row) * count) +
                        static_cast<std::size_t>(open.rule)] +=
                    open.share * strip.grid.face_length(open.face.axis);
            }
        }
        const auto totals = communicator.sum_rows(lengths, count);
        for (Open& open : faces_) {
            if (open.is_open()) {
                open.share /= totals[static_cast<std::size_t>(open.rule)];
            }
        }
        return true;
    }

    void begin_step(double from, double to) {
        for (std::size_t k = 0; k < rules_.size(); ++k) {
            blends_[k] = rules_[k].strength->schedule().mean(from, to);
        }
    }

    [[nodiscard]] double next_event(double time) const {
        double next = never;
        for (const Rule& rule : rules_) {
            next = std::min(next, rule.strength->schedule().next_jump(time));
            if (rule.velocity() != nullptr) {
                next = std::min(next, rule.velocity()->schedule().next_jump(time));
            }
        }
        return next;
    }

    [[nodiscard]] std::span<const Rule> rules() const { return rules_; }
    /// It changes whenever the faces' rules do.
    [[nodiscard]] std::size_t edition() const { return edition_; }
    [[nodiscard]] const BoundaryCondition& kind_of(const Open& open) const {
        return *rules_[static_cast<std::size_t>(open.rule)].condition;
    }

protected:
    BoundaryFaces() = default;

    /// in_domain(row, column) is asked of the strip's own cells.
    template <class InDomain>
    BoundaryFaces(std::vector<Rule> rules, const Strip& strip, Communicator& communicator,
                  InDomain in_domain)
        : rules_(std::move(rules)), blends_(rules_.size()) {
        if (rules_.empty()) {
            return;
        }
        Plane<Region> ground(strip, Region::hole);
        strip.each_cell([&](Index j, Index i) {
            ground(j, i) = in_domain(j, i) ? Region::domain : Region::hole;
        });
        mark_exterior(strip, ground, communicator);
        for (const PerimeterFace& perimeter : find_perimeter(strip, ground)) {
            Open open;
            open.face = perimeter.face;
            open.side = perimeter.side;
            if (std::ranges::any_of(rules_, [&](const Rule& rule) {
                    return rule.condition->face_state && weight_of(rule, open, strip) > 0;
                })) {
                faces_.push_back(open);
            }
        }
        for (const Rule& rule : rules_) {
            knot_peaks_.push_back(peaks_of(rule, strip, communicator));
        }
    }

    static double weight_of(const Rule& rule, const Open& open, const Strip& strip) {
        return std::ranges::find(rule.sides, open.side) == rule.sides.end()
                   ? 0
                   : rule.strength->where().at(strip.grid, strip.grid_row(open.face.row),
                                               open.face.column);
    }

    /// The mean value of a face's rule during this step.
    [[nodiscard]] double step_value(const Open& open, const Strip& strip) const {
        double value = 0;
        const auto k = static_cast<std::size_t>(open.rule);
        for (const auto [knot, weight] : blends_[k]) {
            value += weight *
                     rules_[k].strength->at(knot, strip.grid_row(open.face.row), open.face.column);
        }
        return value;
    }

    /// The same for a rule that is one number for all its faces.
    [[nodiscard]] double step_total(std::size_t rule) const {
        double total = 0;
        for (const auto [knot, weight] : blends_[rule]) {
            total += weight * knot_peaks_[rule][knot];
        }
        return total;
    }

    /// The highest value of each rule, on any face, in [from, to).
    [[nodiscard]] std::vector<double> highest_values(double from, double to) const {
        std::vector<double> values(rules_.size());
        for (std::size_t k = 0; k < rules_.size(); ++k) {
            values[k] = rules_[k].strength->schedule().highest(knot_peaks_[k], from, to);
        }
        return values;
    }

    std::vector<Rule> rules_;
    std::vector<Open> faces_;

private:
    std::vector<double> peaks_of(const Rule& rule, const Strip& strip,
                                 Communicator& communicator) const {
        std::vector<double> peaks(rule.strength->schedule().value_count(), -never);
        for (const Open& open : faces_) {
            for (std::size_t knot = 0; knot < peaks.size() && weight_of(rule, open, strip) > 0;
                 ++knot) {
                peaks[knot] = std::max(
                    peaks[knot],
                    rule.strength->at(knot, strip.grid_row(open.face.row), open.face.column));
            }
        }
        for (double& peak : peaks) {
            peak = communicator.max(peak);
        }
        return peaks;
    }

    void choose_rule(Open& open, const Strip& strip) const {
        open.rule = BoundaryFace::closed;
        for (std::size_t k = 0; k < rules_.size(); ++k) {
            const double weight = acting_[k] ? weight_of(rules_[k], open, strip) : 0;
            if (weight > 0) {
                const bool wall = rules_[k].condition->face_state == nullptr;
                open.rule = wall ? BoundaryFace::closed : static_cast<int>(k);
                open.share = weight;
            }
        }
    }

    std::vector<bool> acting_;
    std::size_t edition_ = 0;
    /// For each rule, its highest value on any face at each knot.
    std::vector<std::vector<double>> knot_peaks_;
    std::vector<Blend> blends_;
};

}  // namespace thalweg
