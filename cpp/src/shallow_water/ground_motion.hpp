#pragma once

#include <algorithm>
#include <vector>

#include "core/strip.hpp"
#include "sampling/at_a_cell.hpp"

namespace thalweg {

/// How far some uplifts raise the ground, at a moment or over a step.
class GroundMotion {
public:
    using Uplifts = std::vector<const Sampler*>;

    static GroundMotion at_once(const Sampler& metres) {
        GroundMotion motion;
        motion.add(metres, {KnotWeight{}}, {});
        return motion;
    }

    static GroundMotion jumps(const Uplifts& uplifts, double time) {
        GroundMotion motion;
        for (const Sampler* metres : uplifts) {
            const Schedule& schedule = metres->schedule();
            if (time == schedule.start && !is_ramp(schedule)) {
                motion.add(*metres, instant(schedule, time), {});
            } else if (schedule.stepwise && std::ranges::binary_search(schedule.knots, time)) {
                motion.add(*metres, instant(schedule, time), instant(schedule, just_before(time)));
            }
        }
        return motion;
    }

    static GroundMotion between(const Uplifts& uplifts, double from, double to) {
        GroundMotion motion;
        for (const Sampler* metres : uplifts) {
            const Schedule& schedule = metres->schedule();
            if (!schedule.acts_at(from)) {
                continue;
            }
            if (is_ramp(schedule)) {
                motion.add(*metres, {{.weight = (to - from) / (schedule.end - schedule.start)}},
                           {});
            } else if (!schedule.stepwise) {
                motion.add(*metres, instant(schedule, to), instant(schedule, from));
            }
        }
        return motion;
    }

    [[nodiscard]] bool empty() const { return parts_.empty(); }
    [[nodiscard]] const auto& parts() const { return parts_; }

    /// Calls visit(row, columns, rise) for the strip's rows that move, with a `share` of the rise.
    template <class Visit>
    void each_row(const Strip& strip, double share, Visit visit) const {
        std::vector<double> rise(static_cast<std::size_t>(strip.columns()));
        for (Index j = 0; j < strip.rows(); ++j) {
            const Index row = strip.grid_row(j);
            Span columns{strip.columns(), 0};
            for (const auto& [metres, blend] : parts_) {
                if (metres->rows().contains(row)) {
                    columns = {std::min(columns.begin, metres->columns().begin),
                               std::max(columns.end, metres->columns().end)};
                    metres->add_row(blend, 0, share, row, metres->columns(), rise.data());
                }
            }
            if (columns.begin < columns.end) {
                visit(j, columns, rise.data());
                std::fill(rise.begin() + columns.begin, rise.begin() + columns.end, 0);
            }
        }
    }

    [[nodiscard]] double at(Index row, Index column) const {
        double rise = 0;
        for (const auto& [metres, blend] : parts_) {
            rise += sample_cell(*metres, blend, 0, row, column);
        }
        return rise;
    }

private:
    static bool is_ramp(const Schedule& schedule) {
        return schedule.knots.empty() && schedule.end < never;
    }

    void add(const Sampler& metres, Blend after, const Blend& before) {
        for (const auto [knot, weight] : before) {
            const auto same = std::ranges::find(after, knot, &KnotWeight::knot);
            (same == after.end() ? after.emplace_back(knot, 0) : *same).weight -= weight;
        }
        std::erase_if(after, [](const KnotWeight& each) { return each.weight == 0; });
        if (!after.empty()) {
            parts_.emplace_back(&metres, std::move(after));
        }
    }

    std::vector<std::pair<const Sampler*, Blend>> parts_;
};

}  // namespace thalweg
