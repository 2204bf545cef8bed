#include "thalweg/forcing/schedule.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>

namespace thalweg {

namespace {

/// How many knots lie at or before `time`.
std::size_t knots_passed(const std::vector<double>& knots, double time) {
    return static_cast<std::size_t>(std::ranges::upper_bound(knots, time) - knots.begin());
}

/// The value at `time` is (1 − share) of the value at `low` and `share` of that at `high`.
struct Position {
    std::size_t low = 0;
    std::size_t high = 0;
    double share = 0;
};

Position locate(const Schedule& schedule, std::size_t passed, double time) {
    const auto& knots = schedule.knots;
    const std::size_t low = passed == 0 ? 0 : passed - 1;
    if (passed == 0 || passed == knots.size() || schedule.stepwise) {
        return {.low = low, .high = low};
    }
    return {
        .low = low, .high = passed, .share = (time - knots[low]) / (knots[passed] - knots[low])};
}

void accumulate(Blend& blend, std::size_t knot, double weight) {
    if (!blend.empty() && blend.back().knot == knot) {
        blend.back().weight += weight;
    } else {
        blend.push_back({.knot = knot, .weight = weight});
    }
}

}  // namespace

double Schedule::next_jump(double time) const {
    if (time < start) {
        return start;
    }
    if (time >= end) {
        return never;
    }
    const std::size_t passed = knots_passed(knots, time);
    return stepwise && passed < knots.size() ? std::min(knots[passed], end) : end;
}

Blend Schedule::mean(double from, double to) const {
    Blend blend;
    std::size_t passed = knots_passed(knots, from);
    for (double time = from; time < to; ++passed) {
        const double next = passed < knots.size() ? std::min(knots[passed], to) : to;
        const double weight = (next - time) / (to - from);
        const Position middle = locate(*this, passed, (time + next) / 2);
        accumulate(blend, middle.low, weight * (1 - middle.share));
        accumulate(blend, middle.high, weight * middle.share);
        time = next;
    }
    return blend;
}

double Schedule::highest(std::span<const double> values, double from, double to) const {
    const auto value_at = [&](std::size_t passed, double time) {
        const Position at = locate(*this, passed, time);
        return values[at.low] + (at.share * (values[at.high] - values[at.low]));
    };
    std::size_t passed = knots_passed(knots, from);
    double most = value_at(passed, from);
    for (; passed < knots.size() && knots[passed] < to; ++passed) {
        most = std::max(most, values[passed]);
    }
    return std::max(most, value_at(passed, to));
}

void Schedule::check(std::size_t values) const {
    if (values != value_count() ||
        std::ranges::adjacent_find(knots, std::greater_equal{}) != knots.end()) {
        throw std::invalid_argument("a schedule needs rising times, and one value for each");
    }
}

}  // namespace thalweg
