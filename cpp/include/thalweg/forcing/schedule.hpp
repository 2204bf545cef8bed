#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "thalweg/core/model.hpp"

namespace thalweg {

struct KnotWeight {
    std::size_t knot = 0;
    double weight = 1;
};

/// A mean over time, as weights on the values at a schedule's knots.
using Blend = std::vector<KnotWeight>;

/// When a forcing or a boundary acts, and how its value runs between knots.
/// The first and last values hold beyond the knots; without knots there is one constant value.
struct Schedule {
    double start = -never;
    double end = never;
    std::vector<double> knots;
    bool stepwise = false;

    [[nodiscard]] std::size_t value_count() const { return knots.empty() ? 1 : knots.size(); }

    /// Whether it acts during a step that begins at `time`.
    [[nodiscard]] bool acts_at(double time) const { return start <= time && time < end; }

    /// The first time after `time` at which the value jumps.
    [[nodiscard]] double next_jump(double time) const;

    /// The exact mean over [from, to], however many knots that spans.
    [[nodiscard]] Blend mean(double from, double to) const;

    /// The most that a quantity with these values at the knots reaches in [from, to).
    [[nodiscard]] double highest(std::span<const double> values, double from, double to) const;

    /// Throws std::invalid_argument unless the knots rise and there are `values` of them.
    void check(std::size_t values) const;
};

}  // namespace thalweg
