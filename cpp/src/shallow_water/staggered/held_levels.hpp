#pragma once

#include <vector>

#include "shallow_water/step_context.hpp"

namespace thalweg::staggered {

/// Sums of these are exact, so their order does not matter.
template <class W>
W coarse(W speed) {
    constexpr double whole = 0x1p52;  // from here on, a sum is rounded to a whole number
    return ((speed * 0x1p24) + whole) - whole;
}

/// Water that entered at a held level with its speed for nothing could feed a slosh or an eddy.
template <class W>
struct BasicToll {
    /// The share of u²/2g by which it enters lower, as from a still lake. It is 0 for a river that
    /// passes through, to leave by a lower level or another kind of boundary.
    W paid = 0;
    /// How far water is going out again at that level.
    W recirculating = 0;
};
using Toll = BasicToll<double>;

/// The row that counts a face's speed. The northern faces of a strip's last row belong to the next.
inline Index counting_row(const Face& face, const Strip& strip) {
    return face.row +
           (face.axis == Axis::y && face.outward > 0 && strip.on_grid(face.row + 1) ? 1 : 0);
}

/// For each rule, the speeds on its faces, summed inward and then outward.
template <class Real>
std::vector<double> speeds_by_rule(const StepContext<Real>& step, std::size_t rules) {
    const Water<Real>& water = step.water;
    const Strip& strip = water.strip;
    std::vector<double> flows(static_cast<std::size_t>(strip.rows()) * 2 * rules);
    for (const OpenFace& open : step.boundaries.faces()) {
        const auto [j, i, axis, outward] = open.face;
        const Index high = outward > 0 ? 1 : 0;
        const Index row = counting_row(open.face, strip);
        if (open.is_open() && strip.owns(row)) {
            const Index column = strip.wraps_x ? wrapped(i + high, strip.columns()) : i + high;
            const double u =
                outward * (axis == Axis::x ? water.face_u(j, column) : water.face_v(j + high, i));
            const auto account = (2 * static_cast<std::size_t>(open.rule)) + (u > 0 ? 1 : 0);
            flows[(static_cast<std::size_t>(row) * 2 * rules) + account] += coarse(std::abs(u));
        }
    }
    return step.communicator.sum_rows(flows, 2 * rules);
}

/// The toll of each boundary rule. find_speeds(step, rules) does as `speeds_by_rule`.
template <class Real, class Speeds>
std::vector<Toll> tolls(const StepContext<Real>& step, Speeds find_speeds) {
    const std::vector<double> levels = step.boundaries.held_levels(step.end - step.dt, step.end);
    const std::size_t rules = levels.size();
    std::vector<Toll> shares(rules);
    if (std::ranges::all_of(levels, [](double level) { return std::isnan(level); })) {
        return shares;
    }
    const std::vector<double> totals = find_speeds(step, rules);
    for (std::size_t k = 0; k < rules; ++k) {
        double in = 0;
        double out = 0;
        double onward = 0;
        for (std::size_t other = 0; other < rules; ++other) {
            in += levels[other] >= levels[k] ? totals[2 * other] : 0;
            (levels[other] >= levels[k] ? out : onward) += totals[(2 * other) + 1];
        }
        if (in > 0 && !std::isnan(levels[k])) {
            const double recirculating = std::min(4 * out / in, 1.0);
            shares[k] = {std::max(1 - (4 * onward / in), recirculating), recirculating};
        }
    }
    return shares;
}

}  // namespace thalweg::staggered
