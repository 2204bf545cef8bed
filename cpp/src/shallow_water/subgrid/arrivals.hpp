#pragma once

#include <bit>

#include "core/state.hpp"
#include "shallow_water/subgrid/maps.hpp"

namespace thalweg::subgrid {

/// When the depth in each terrain cell first rose by some mark. That takes two bytes: its delay
/// after the first arrival in the cell that owns it, to one part in 2,000.
template <class Real>
class Arrivals {
public:
    explicit Arrivals(double mark) : mark_(mark) {}

    [[nodiscard]] double mark() const { return mark_; }
    [[nodiscard]] double start_pool(Place cell) const { return start_pool_(cell.row, cell.column); }

    /// Starts afresh. `set_start` then gives each wet cell the water that rises are measured from.
    void begin(const Ground& ground) {
        kept_ = {};
        start_pool_ = Plane<Real>(ground.cells.rows, ground.cells.columns);
        // One by one, so that those which are never written take no memory.
        for (Plane<float>& plane : records_) {
            plane = Plane<float>(ground.cells.rows, ground.cells.columns);
        }
        delays_ = Plane<std::uint16_t>(ground.terrain.rows, ground.terrain.columns);
    }

    void set_start(Place cell, const Pond& pond) {
        start_pool_(cell.row, cell.column) = static_cast<Real>(pond.pool);
        for (const auto& [record, value] : {std::pair(start_film, pond.film),
                                            {start_held, pond.held},
                                            {start_tilt_x, pond.tilt[0]},
                                            {start_tilt_y, pond.tilt[1]}}) {
            if (value != 0) {
                records_[record](cell.row, cell.column) = static_cast<float>(value);
            }
        }
    }

    /// Before the ground changes, and with it the owners, writes out the maps that rest on them.
    void keep(const Flow<Real>& flow, Plane<double> times, double gravity, int threads) {
        const Grid& terrain = flow.tables->ground.terrain;
        std::array maps{Plane<double>(terrain.rows, terrain.columns), std::move(times)};
        each_cell(flow, gravity, threads, [&](Place cell, Surface& surface) {
            const std::vector<double> depths = start_depths(cell, surface);
            for (std::size_t m = 0; const auto& member : surface.spread(cell, {})) {
                maps[0](member.at.row, member.at.column) = depths[m++];
            }
        });
        begin(flow.tables->ground);
        kept_ = std::move(maps);
    }

    /// After `keep`. Water that was there at the start is measured from the same level as before.
    void raise_bed(const Ground& from, const Ground& to) {
        if (!kept_[0].empty()) {
            area_of(from.terrain).each([&](Place at) {
                double& start = kept_[0](at.row, at.column);
                start = start > 0 ? std::max(start - (to.z(at) - from.z(at)), 0.0) : 0;
            });
        }
    }

    /// Whether so much water in a cell may have reached another of its terrain cells. cell(plane)
    /// is that plane's value.
    template <class W>
    [[nodiscard]] auto is_due(auto cell, W pool, W film) const {
        return pool > cell(records_[next_pool]) || film > cell(records_[next_film]);
    }
    /// The planes that it reads, which only `update` writes.
    [[nodiscard]] std::vector<const Plane<float>*> dues() const {
        return {&records_[next_pool], &records_[next_film]};
    }

    void update(const Flow<Real>& flow, Place cell, double time, Surface& surface) {
        const auto [j, i] = cell;
        const Pond pond = pond_of(flow, cell);
        const std::vector<double> depths = start_depths(cell, surface);
        double pool_gap = never;
        double film_gap = never;
        double wet = 0;
        for (std::size_t m = 0; const Surface::Member& member : surface.spread(cell, pond)) {
            const double lacking = mark_ + depths[m++] - member.depth;
            wet += member.pool > 0 ? 1 : 0;
            if (time_at(cell, member.at) < never) {
                continue;
            }
            if (lacking <= 0) {
                stamp(cell, member.at, time);
            } else {
                film_gap = std::min(film_gap, lacking);
                pool_gap =
                    std::min(pool_gap, lacking + std::max(member.height - surface.level(), 0.0));
            }
        }
        // Either may close half of the gap. It looks again no sooner than for a tenth of the mark.
        const double least = mark_ / 10;
        records_[next_pool](j, i) =
            static_cast<float>(pond.pool + (std::max(pool_gap / 2, least) * std::max(wet, 1.0) *
                                            flow.tables->ground.share()));
        records_[next_film](j, i) = static_cast<float>(
            pond.film + pond.held + (std::max(film_gap / 2, least) * flow.tables->extent(j, i)));
    }

    /// Infinity if the water has not arrived.
    [[nodiscard]] double time_at(Place cell, Place at) const {
        if (const std::uint32_t code = delays_(at.row, at.column); code != 0) {
            const auto delay = std::bit_cast<float>(least_bits + ((code - 1) << dropped_bits));
            return double{records_[first_time](cell.row, cell.column) - tiny} +
                   (delay - least_delay);
        }
        return kept_[1].empty() ? never : kept_[1](at.row, at.column);
    }

    /// Of a cell's members, in their order.
    [[nodiscard]] std::vector<double> start_depths(Place cell, Surface& surface) const {
        const auto record = [&](Record which) -> double {
            return records_[which](cell.row, cell.column);
        };
        const auto members = surface.spread(cell, {start_pool_(cell.row, cell.column),
                                                   record(start_film),
                                                   record(start_held),
                                                   {record(start_tilt_x), record(start_tilt_y)}});
        std::vector<double> depths(members.size());
        std::ranges::transform(members, depths.begin(), [&](const Surface::Member& member) {
            return kept_[0].empty() ? member.depth : kept_[0](member.at.row, member.at.column);
        });
        return depths;
    }

    void declare(State& state, const Grid& terrain) {
        state.add("arrival_delays", delays_);
        state.add("arrival_start_pool", start_pool_);
        for (std::size_t m = 0; m < records; ++m) {
            state.add("arrival_record_" + std::to_string(m), records_[m]);
        }
        for (std::size_t m = 0; m < kept_.size(); ++m) {
            const std::string key = "arrival_kept_" + std::to_string(m);
            if (state.brings(key)) {
                kept_[m] = Plane<double>(terrain.rows, terrain.columns);
            }
            state.add_if_there(key, kept_[m]);
        }
    }

private:
    // This order is the checkpoint's.
    enum Record : std::uint8_t {
        first_time,  ///< 0 until there is one
        next_pool,
        next_film,
        start_film,
        start_held,
        start_tilt_x,
        start_tilt_y,
        records
    };

    /// A delay's code is the bits of a float, counted from this, less the lowest of them.
    static constexpr float least_delay = 1.0F / 16;
    static constexpr auto least_bits = std::bit_cast<std::uint32_t>(least_delay);
    static constexpr int dropped_bits = 12;
    static constexpr float tiny = std::numeric_limits<float>::min();

    void stamp(Place cell, Place at, double time) {
        float& first = records_[first_time](cell.row, cell.column);
        first = first > 0 ? first : std::max(static_cast<float>(time), tiny);
        const float delay = std::max(static_cast<float>(time) - first, 0.0F) + least_delay;
        delays_(at.row, at.column) = static_cast<std::uint16_t>(std::min(
            1 + ((std::bit_cast<std::uint32_t>(delay) - least_bits) >> dropped_bits), 0xFFFFU));
    }

    double mark_;
    Plane<std::uint16_t> delays_;
    Plane<Real> start_pool_;
    std::array<Plane<float>, records> records_;
    /// Empty until the ground changes in a run: the depths at the start, and the arrivals till
    /// then.
    std::array<Plane<double>, 2> kept_;
};

}  // namespace thalweg::subgrid
