#pragma once

#include <array>
#include <limits>

#include "core/water.hpp"
#include "thalweg/shallow_water/shallow_water.hpp"

namespace thalweg {

/// The maps of the highest values so far, and of when the water arrived.
template <class Real>
class Maxima {
public:
    Maxima() = default;
    /// Water has arrived once it is `arrival_depth` deeper than now.
    Maxima(const Water<Real>& water, double arrival_depth) {
        const Strip& strip = water.strip;
        planes_.fill(Plane<Real>(strip.rows(), strip.columns()));
        planes_[level] = {};
        planes_[arrival] =
            Plane<Real>(strip.rows(), strip.columns(), 0, std::numeric_limits<Real>::infinity());
        strip.each_cell([&](Index j, Index i) {
            planes_[threshold](j, i) = static_cast<Real>(water.h(j, i) + arrival_depth);
        });
    }

    [[nodiscard]] bool empty() const { return planes_[0].empty(); }

    [[nodiscard]] Peaks<Real> row(Index j) {
        return {planes_[0].row(j), planes_[place_of(level)].row(j), planes_[2].row(j),
                planes_[3].row(j), planes_[arrival].row(j),         planes_[threshold].row(j)};
    }

    [[nodiscard]] const Plane<Real>& plane(Field field) const {
        return planes_.at(
            place_of(static_cast<std::size_t>(field) - static_cast<std::size_t>(Field::max_depth)));
    }

    /// Keeps the highest level where it was when the bed under it moves.
    void raise_bed(Index j, Index i, double rise) {
        if (planes_[level].empty()) {
            planes_[level] = planes_[0];
        }
        Real& above = row(j).level_above_bed[i];
        above = static_cast<Real>(std::max(above - rise, 0.0));
    }

    void save(Checkpoint& state) const {
        for (std::size_t k = 0; k < names.size() && !empty(); ++k) {
            planes_[place_of(k)].save(state, names[k]);
        }
    }

    void restore(const Checkpoint& state) {
        if (empty()) {
            return;
        }
        const bool differs =
            checkpoint_table(state, names[level], 1) != checkpoint_table(state, names[0], 1);
        planes_[level] = differs ? planes_[0] : Plane<Real>();
        for (std::size_t k = 0; k < names.size(); ++k) {
            planes_[place_of(k)].restore(state, names[k]);
        }
    }

private:
    /// In the order of `Field` and of `Peaks`.
    static constexpr std::array names{"max_depth",       "max_level_above_bed", "max_speed",
                                      "max_depth_speed", "arrival_time",        "arrival_depth"};
    static constexpr std::size_t level = 1;
    static constexpr std::size_t arrival = 4;
    static constexpr std::size_t threshold = 5;

    /// Until the bed moves, the greatest depth is also the highest level above it.
    [[nodiscard]] std::size_t place_of(std::size_t k) const {
        return planes_.at(k).empty() ? 0 : k;
    }

    std::array<Plane<Real>, names.size()> planes_;
};

}  // namespace thalweg
