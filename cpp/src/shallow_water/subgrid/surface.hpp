// Brings a cell's water down to the terrain cells that it owns.
#pragma once

#include "core/roots.hpp"
#include "shallow_water/subgrid/flow.hpp"

namespace thalweg::subgrid {

/// A cell's water: volumes over a whole cell's area, and the surface's rise for each terrain cell.
struct Pond {
    double pool = 0;
    double film = 0;  ///< that which runs
    double held = 0;
    std::array<double, 2> tilt{};
    std::array<double, 2> velocity{};
};

/// The rise of a pool's surface along an axis, over one cell.
template <class Real>
double surface_rise(const Flow<Real>& flow, Place cell, std::size_t axis) {
    const auto [j, i] = cell;
    const double level = flow.level(cell);
    std::array<double, 2> rises{};
    std::size_t count = 0;
    double drowned = 0;
    for (const std::size_t high : {0, 1}) {
        const Place other = flow.around(cell + sides[(2 * axis) + high]);
        const Place face = high == 1 ? other : cell;
        if (flow.has(other) && flow.area[axis](face.row, face.column) > 0 &&
            flow.level(other) > -never) {
            rises[count++] = high == 1 ? flow.level(other) - level : level - flow.level(other);
            drowned = std::min(flow.depth(j, i), flow.depth(other.row, other.column));
        }
    }
    if (count != 1) {
        return std::clamp((rises[0] + rises[1]) / 2,
                          std::min(2 * std::max(rises[0], rises[1]), 0.0),
                          std::max(2 * std::min(rises[0], rises[1]), 0.0));
    }
    if (std::abs(rises[0]) <= drowned / 8) {
        return rises[0];
    }
    // One neighbour may be over a waterfall, so a steep surface needs the friction to match.
    const Ground& ground = flow.tables->ground;
    const Area area = ground.under(cell);
    const Place middle{(area.rows.begin + area.rows.end) / 2,
                       (area.columns.begin + area.columns.end) / 2};
    const double n = ground.n(std::isnan(ground.z(middle)) ? ground.anchor(cell) : middle);
    const double root = inverse_cube_root(std::max<double>(flow.pool(j, i) / flow.wet(j, i), 1e-9));
    const double u = flow.water.u(j, i);
    const double v = flow.water.v(j, i);
    const double lost = n * n * ((u * u) + (v * v)) * (root * root) * (root * root) *
                        flow.grid().spacing(both_axes[axis]);
    const double limit = std::max(4 * lost, drowned / 8);
    return std::clamp(rises[0], -limit, limit);
}

template <class Real>
Pond pond_of(const Flow<Real>& flow, Place cell) {
    const auto [j, i] = cell;
    const double held = flow.held_in(cell);
    if (flow.depth(j, i) == 0) {
        return {.film = flow.water.h(j, i) - held, .held = held};
    }
    const auto k = static_cast<double>(flow.tables->ground.k);
    return {flow.pool_in(cell),
            flow.film_in(cell) - held,
            held,
            {surface_rise(flow, cell, 0) / k, surface_rise(flow, cell, 1) / k},
            {flow.water.u(j, i), flow.water.v(j, i)}};
}

/// One thread's working space.
class Surface {
public:
    struct Member {
        Place at;
        /// The ground, over the cell's lowest point, less the surface's tilt.
        double height = 0;
        double pool = 0;
        double held = 0;
        double depth = 0;
        std::array<double, 2> velocity{};

        [[nodiscard]] double speed() const {
            return std::sqrt((velocity[0] * velocity[0]) + (velocity[1] * velocity[1]));
        }
    };

    Surface(const Tables& tables, double gravity)
        : tables_(&tables), gravity_(gravity), basins_(tables.ground) {}

    /// The pool's surface is a tilted plane, at the height that holds its volume exactly. Hollows
    /// fill towards their brims, and the film lies evenly.
    std::span<const Member> spread(Place cell, const Pond& pond);
    /// The same with velocities. The pool's are shared by Manning's law, and the film's run down
    /// the ground.
    std::span<const Member> spread_moving(Place cell, const Pond& pond);
    /// That of the last pool, over its cell's lowest point.
    [[nodiscard]] double level() const { return level_; }

private:
    void fill_pool(double pool);
    /// A steep surface may come down on ground beyond its stream's bank. That ground loses its
    /// tilt. Returns whether there is any.
    bool shut_off_banks(Place cell);
    /// The wet area of a cell's two faces over their conveyance, under the last pool.
    [[nodiscard]] double face_slowness(Place cell, std::size_t axis, double rise) const;
    /// Returns the volume that they have no room for.
    double fill_hollows(double held);
    [[nodiscard]] std::array<double, 2> film_velocity(Place at, double depth) const;

    const Tables* tables_;
    double gravity_;
    Basins basins_;
    double level_ = 0;
    std::vector<Member> members_;
    std::vector<double> unreached_;
    std::vector<Place> reached_;
};

}  // namespace thalweg::subgrid
