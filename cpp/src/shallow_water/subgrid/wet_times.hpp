#pragma once

#include <algorithm>
#include <numeric>

#include "core/state.hpp"
#include "shallow_water/subgrid/surface.hpp"

namespace thalweg::subgrid {

/// How long each terrain cell has been under some depth of water, with nothing kept on the
/// terrain's grid. Each cell has a histogram of time against the root of its pool, which goes
/// roughly as the shore does. The bins double in width as the pool grows, until the last of them
/// begins where all the ground is wet.
template <class Real>
class WetTimes {
public:
    explicit WetTimes(double mark) : mark_(mark) {}

    void begin(const Grid& cells) {
        // One by one, so that those which are never written take no memory.
        for (Plane<float>& plane : times_) {
            plane = Plane<float>(cells.rows, cells.columns);
        }
        scale_ = Plane<float>(cells.rows, cells.columns);
        doublings_ = Plane<std::uint8_t>(cells.rows, cells.columns);
    }

    /// Counts a step for some cells of a row.
    void update(const Flow<Real>& flow, Index j, Span columns, double from, double to) {
        for (Index i = columns.begin; i < columns.end && !scale_.empty(); ++i) {
            if (flow.water.h(j, i) == 0) {
                continue;
            }
            const Stand<Real> now(flow, {j, i}, mark_);
            if (!now.counts()) {
                continue;
            }
            if (scale_(j, i) == 0) {
                start(*flow.tables, {j, i});
            }
            while (doublings_(j, i) > 0 && now.position(scale_(j, i)) >= last) {
                widen({j, i});
            }
            times_[static_cast<std::size_t>(now.position(scale_(j, i)))](j, i) += elapsed(from, to);
        }
    }

    /// The same in a device's kernel, where cell(plane) is that plane's value. It returns whether
    /// the cell's bins must change, and so it is left to `update`.
    template <class X>
    auto update_printed(const auto& flow, auto cell, double from, double to) {
        const Stand<X> now(flow, {}, mark_);
        const Wide<X> reached = now.position(cell(scale_));
        const auto is_left = cell(scale_) == 0 || (cell(doublings_) > 0 && reached >= last);
        const Single<X> dt(Given<X>{elapsed(from, to)});
        for (std::size_t bin = 0; bin < bins; ++bin) {
            auto& time = cell(times_[bin]);
            time = select(now.counts() && !is_left && reached >= bin && reached < bin + 1,
                          time + dt, time);
        }
        return now.counts() && is_left;
    }

    [[nodiscard]] bool empty() const { return scale_.empty(); }
    [[nodiscard]] const Plane<std::uint8_t>& doublings() const { return doublings_; }
    /// The bins and the scale.
    [[nodiscard]] std::vector<const Plane<float>*> planes() const {
        std::vector all{&scale_};
        for (const Plane<float>& plane : times_) {
            all.push_back(&plane);
        }
        return all;
    }

    /// For each of the `members` of a cell, as they were under the `fullest` pond. NaN after a
    /// checkpoint that lacks the record.
    [[nodiscard]] std::vector<double> durations(const Flow<Real>& flow, Place cell,
                                                std::span<const Surface::Member> members,
                                                const Pond& fullest, double first_pool) const {
        std::vector<double> found(members.size(), scale_.empty() ? outside_domain<double> : 0);
        if (scale_.empty() || scale_(cell.row, cell.column) == 0) {
            return found;
        }
        std::vector<double> heights(members.size());
        std::ranges::transform(members, heights.begin(), &Surface::Member::height);
        std::ranges::sort(heights);
        std::vector<double> sums(heights.size() + 1);
        std::partial_sum(heights.begin(), heights.end(), sums.begin() + 1);
        const Stops stops{
            position(cell, flow.pool_in(cell)), position(cell, first_pool),
            is_sheet<Real>(flow, cell, fullest.film, mark_) ? bins : position(cell, fullest.pool)};
        std::ranges::transform(members, found.begin(), [&](const Surface::Member& member) {
            const double level = member.height + mark_;
            const auto under = static_cast<std::size_t>(std::ranges::lower_bound(heights, level) -
                                                        heights.begin());
            const double pool = std::max((static_cast<double>(under) * level) - sums[under], 0.0);
            return time_above(cell, position(cell, pool * flow.tables->ground.share()), stops);
        });
        return found;
    }

    void declare(State& state) {
        if (state.restoring != nullptr && !state.brings("wet_scale")) {
            *this = WetTimes(mark_);
        }
        state.add("wet_scale", scale_);
        state.add("wet_doublings", doublings_);
        for (std::size_t bin = 0; bin < bins; ++bin) {
            state.add("wet_time_" + std::to_string(bin), times_[bin]);
        }
    }

private:
    static constexpr std::size_t bins = 8;
    static constexpr std::size_t last = bins - 1;
    static constexpr std::uint8_t most_doublings = 8;

    /// The positions at which a pool may have stood for long.
    struct Stops {
        double now, first, most;
    };

    /// Whether the rain that runs over a cell is enough to wet all of it.
    template <class X>
    static auto is_sheet(const auto& flow, Place cell, Wide<X> film, Given<X> mark) {
        return film > 0 && film >= mark * Wide<X>{flow.tables->extent(cell.row, cell.column)};
    }

    /// A cell's water, as the histogram sees it.
    template <class X>
    struct Stand {
        Stand(const auto& flow, Place cell, Given<X> mark)
            : pool(flow.level_pool(cell)),
              sheet(is_sheet<X>(flow, cell, flow.film_in(cell) - flow.held_in(cell), mark)) {}

        [[nodiscard]] auto counts() const { return pool != 0 || sheet; }
        /// In bins, up to the last.
        [[nodiscard]] Wide<X> position(Single<X> scale) const {
            constexpr double end = last;
            return select(sheet, end, min(sqrt(pool) * scale, end));
        }

        Wide<X> pool;
        decltype(pool > 0) sheet;
    };

    /// A difference of rounded times adds to a float with no further rounding.
    static float elapsed(double from, double to) {
        return static_cast<float>(to) - static_cast<float>(from);
    }

    /// In bins.
    [[nodiscard]] double position(Place cell, double pool) const {
        return std::sqrt(pool) * scale_(cell.row, cell.column);
    }

    void start(const Tables& tables, Place cell) {
        double highest = -never;
        tables.each_member(cell,
                           [&](Place at) { highest = std::max(highest, tables.ground.z(at)); });
        double full = 0;
        tables.each_member(cell,
                           [&](Place at) { full += (highest - tables.ground.z(at)) + mark_; });
        scale_(cell.row, cell.column) =
            static_cast<float>((last << most_doublings) / std::sqrt(full * tables.ground.share()));
        doublings_(cell.row, cell.column) = most_doublings;
    }

    void widen(Place cell) {
        const auto [j, i] = cell;
        for (std::size_t bin = 1; bin < bins; ++bin) {
            if (float& time = times_[bin](j, i); time != 0) {
                times_[bin / 2](j, i) += std::exchange(time, 0);
            }
        }
        scale_(j, i) /= 2;
        --doublings_(j, i);
    }

    [[nodiscard]] double time_above(Place cell, double needed, const Stops& stops) const {
        const auto time = [&](std::size_t bin) -> double {
            return bin < bins ? times_[bin](cell.row, cell.column) : 0;
        };
        if (needed > stops.most && stops.most < bins) {
            return 0;
        }
        if (needed >= last) {
            return time(last);
        }
        const auto bin = static_cast<std::size_t>(needed);
        const auto low = static_cast<double>(bin);
        const double high = std::min(low + 1, stops.most);
        double sum = 0;
        for (std::size_t above = bin + 1; above < bins; ++above) {
            sum += time(above);
        }
        // A pool passes evenly through a bin. If it began there or is there now, the time beyond
        // that in the bins on either side was spent at rest.
        const auto holds = [&](double stop) { return stop > 0 && std::floor(stop) == low; };
        const double rest = holds(stops.now) ? stops.now : stops.first;
        const double beside = std::max(bin > 0 ? time(bin - 1) : 0, time(bin + 1));
        const double passing = holds(rest) ? std::min(time(bin), beside) : time(bin);
        return sum + (high > needed ? passing * (high - needed) / (high - low) : 0) +
               (needed <= rest ? time(bin) - passing : 0);
    }

    double mark_;
    std::array<Plane<float>, bins> times_;
    /// The bins in a unit of the pool's root; 0 until there has been a pool.
    Plane<float> scale_;
    /// How many more times the bins may widen.
    Plane<std::uint8_t> doublings_;
};

}  // namespace thalweg::subgrid
