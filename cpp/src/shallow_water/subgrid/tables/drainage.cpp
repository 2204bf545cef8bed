#include "shallow_water/subgrid/tables/drainage.hpp"

#include <algorithm>
#include <ranges>

#include "core/roots.hpp"

namespace thalweg::subgrid {

namespace {

/// The heights of a terrain cell's neighbours above it.
struct Relief {
    Relief(const Ground& ground, Place at) {
        for (std::size_t s = 0; s < sides.size(); ++s) {
            rise[s] = ground.beside(at, sides[s]) - ground.z(at);
        }
    }

    /// Whether the ground rises on both sides, or falls nowhere.
    [[nodiscard]] bool gathers() const {
        const auto trough = [&](std::size_t s) {
            return std::min(rise[s], rise[s + 1]) > 0 && std::min(rise[s], rise[s + 1]) < never &&
                   std::max(rise[s], rise[s + 1]) < never;
        };
        return trough(0) || trough(2) || std::ranges::min(rise) >= 0;
    }

    /// Has a slope go on beyond an open edge. A film that runs there joins its cell's pool, which
    /// the boundary lets out.
    void extend(const Ground& ground, Place at) {
        for (std::size_t s = 0; s < sides.size(); ++s) {
            if (rise[s] == never && rise[s ^ 1] > 0 && rise[s ^ 1] < never &&
                ground.is_outlet(at, s)) {
                rise[s] = -rise[s ^ 1];
            }
        }
    }

    std::array<double, 4> rise{};
};

/// The levels at which water first leaves a cell, and at which its lowest stream comes in.
std::pair<double, double> outlet_and_inlet(const Ground& ground, const Basins& basins, Place cell) {
    const Area home = ground.under(cell);
    const double lowest = ground.z(ground.anchor(cell));
    double outlet = never;
    double inlet = never;
    for (const Place side : sides) {
        if (!area_of(ground.cells).contains(cell + side)) {
            continue;
        }
        double sill = never;
        home.each([&](Place at) {
            if (!home.contains(at + side)) {
                sill = std::min(sill, std::max(basins[at].pass, ground.beside(at, side)));
            }
        });
        outlet = std::min(outlet, sill);
        inlet = ground.z(ground.anchor(cell + side)) > lowest ? std::min(inlet, sill) : inlet;
    }
    return {outlet, inlet < never ? inlet : -never};
}

}  // namespace

void find_hollows(const Ground& ground, const Basins& basins, Place cell,
                  std::span<const Place> members, std::span<double> caught, Entries out) {
    for (Index entry = 0; entry < Hollows::entries; ++entry) {
        out[entry] = 0;
    }
    const auto is_sunk = [&](Place at) {
        return basins[at].spill > ground.z(at) && basins[at].spill < never;
    };
    if (std::ranges::none_of(members, is_sunk)) {
        return;
    }
    // One that reaches the domain's edge may well drain through it.
    std::vector<double> open_brims;
    for (const Place at : members) {
        if (is_sunk(at) && std::ranges::max(Relief(ground, at).rise) == never) {
            open_brims.push_back(basins[at].spill);
        }
    }
    const auto [outlet, inlet] = outlet_and_inlet(ground, basins, cell);
    const Area& area = basins.area();
    const double lowest = ground.z(members[0]);
    std::array<double, Hollows::entries> sums{};
    for (const Place at : members) {
        const double brim = basins[at].spill;
        double& share = caught[area.index(at)];
        share = 0;
        if (is_sunk(at) && brim > outlet && std::ranges::count(open_brims, brim) == 0) {
            const double depth = brim - ground.z(at);
            share = 1;
            sums[Hollows::room] += depth;
            sums[Hollows::stream_room] += brim <= inlet ? depth : 0;
            sums[Hollows::floor] += depth * (ground.z(at) - lowest);
            sums[Hollows::brim] += depth * (brim - lowest);
        } else {
            const Relief relief(ground, at);
            const auto* steepest = std::ranges::min_element(relief.rise);
            const Place to = at + sides[static_cast<std::size_t>(steepest - relief.rise.data())];
            if (*steepest < 0 && area.contains(to) && basins.owner(to) == cell) {
                share = caught[area.index(to)];
            }
        }
        sums[Hollows::catchment] += share;
    }
    if (const double room = sums[Hollows::room]; room > 0) {
        out[Hollows::room] = static_cast<float>(room * ground.share());
        out[Hollows::stream_room] = static_cast<float>(sums[Hollows::stream_room] * ground.share());
        out[Hollows::catchment] =
            static_cast<float>(sums[Hollows::catchment] / static_cast<double>(members.size()));
        out[Hollows::floor] = static_cast<float>(sums[Hollows::floor] / room);
        out[Hollows::brim] = static_cast<float>(sums[Hollows::brim] / room);
    }
}

Drainage find_drainage(const Ground& ground, const Basins& basins, Place cell,
                       std::span<const Place> members, std::span<double> flows) {
    const Area& area = basins.area();
    const std::array spacing{ground.terrain.dx, ground.terrain.dy};
    const auto is_owned = [&](Place at, Place by) {
        return area.contains(at) && !std::isnan(ground.z(at)) && basins.owner(at) == by;
    };
    const auto is_member = [&](Place at) { return is_owned(at, cell); };
    for (const Place at : members) {
        flows[area.index(at)] = 1;
    }
    Drainage drainage;
    double fed = 0;
    double stored = 0;
    for (const Place at : members | std::views::reverse) {
        Relief relief(ground, at);
        relief.extend(ground, at);
        fed += 1;
        if (std::ranges::min(relief.rise) >= 0) {
            continue;
        }
        // A gully delays the rain too, but leaves the cell as a stream and not as a film.
        const bool gully = relief.gathers();
        double& flow = flows[area.index(at)];
        std::array<double, 4> weights{};
        std::array<double, 2> slope{};
        std::array<bool, 4> inner{};
        double total = 0;
        for (std::size_t s = 0; s < sides.size(); ++s) {
            const double fall = -relief.rise[s] / spacing[s / 2];
            inner[s] = is_member(at + sides[s]);
            weights[s] = std::max(fall, 0.0) / spacing[s / 2];
            slope[s / 2] = std::max(slope[s / 2], fall);
            total += weights[s];
            // A slope that goes on uphill brings the rain of about a cell's length.
            if (fall < 0 && fall > -never && !inner[s] && !gully &&
                !Relief(ground, at + sides[s]).gathers()) {
                flow += static_cast<double>(ground.k);
                fed += static_cast<double>(ground.k);
            }
        }
        // flow = depth^(5/3) Σ (fall / length) / (n √slope)
        const double root_slope =
            std::sqrt(std::sqrt((slope[0] * slope[0]) + (slope[1] * slope[1])));
        const double root = fifth_root(flow * ground.n(at) * root_slope / total);
        stored += root * root * root;
        for (std::size_t s = 0; s < sides.size(); ++s) {
            const Place to = at + sides[s];
            const double passed = flow * weights[s] / total;
            if (passed > 0 && inner[s]) {
                flows[area.index(to)] += passed;
            } else if (passed > 0 && !gully && is_owned(to, cell + sides[s])) {
                drainage.shares[s] += passed;
            }
        }
    }
    for (double& share : drainage.shares) {
        share /= fed;
    }
    const double film = std::max(stored * ground.share(), 1e-9);
    drainage.rate = fed * ground.share() / (film * film * inverse_cube_root(film));
    return drainage;
}

}  // namespace thalweg::subgrid
