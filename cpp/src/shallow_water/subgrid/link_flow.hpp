// The flow through one `Link`: that of a face, with no advection.
#pragma once

#include "core/roots.hpp"
#include "shallow_water/subgrid/pools.hpp"
#include "shallow_water/subgrid/tables/tables.hpp"

namespace thalweg::subgrid {

/// The most of the stable step that one link's waves may use, beside those of the faces.
inline constexpr double stiffest_link = 0.15;

/// Between the middles of its ends.
inline double length_of(const Link& link, const Grid& cells) {
    const Place way = link.end(1) - link.end(0);
    const double east = static_cast<double>(way.column) * cells.dx;
    const double north = static_cast<double>(way.row) * cells.dy;
    return std::sqrt((east * east) + (north * north));
}

/// Both are positive from the first end to the second.
template <class W>
struct LinkFlow {
    W u = 0;
    /// As a depth over a cell, before it is limited.
    W amount = 0;
};

/// The `link` has a Link's members, and length() gives its `length_of`.
template <class X>
inline LinkFlow<Wide<X>> link_flow(const auto& flow, const auto& link, auto length, Wide<X> old,
                                   Given<X> dt, Given<X> g) {
    using W = Wide<X>;
    const std::array ends{link.end(0), link.end(1)};
    const std::array<W, 2> over{flow.level(ends[0]) - link.sill, flow.level(ends[1]) - link.sill};
    const W deeper = max(over[0], over[1]);
    auto idle = deeper <= dry_depth || min(over[0], over[1]) > 2 * link.depth;
    if (all(idle)) {
        return {};
    }
    const auto at = [&](const auto& plane, std::size_t end) -> W {
        return plane(ends[end].row, ends[end].column);
    };
    const Given<X> cell_area = flow.grid().cell_area();
    const W apart = length();
    const W fall =
        (at(flow.ground, 0) - at(flow.ground, 1)) + (at(flow.depth, 0) - at(flow.depth, 1));
    const W stiffness = g * dt * dt * deeper * (link.strips[0].width + link.strips[1].width) /
                        (stiffest_link * apart * cell_area);
    const W least_wet =
        min(select(over[0] > 0, at(flow.wet, 0), 1), select(over[1] > 0, at(flow.wet, 1), 1));
    const W eased = dt * least_wet / max(stiffness, least_wet);
    const W free = old + (eased * g * fall / apart);
    const W head = select(free > 0, over[0], over[1]);
    idle = idle || head <= dry_depth || free == 0;
    if (all(idle)) {
        return {};
    }
    W area = 0;
    W width = 0;
    W conveyance = 0;
    for (const auto& strip : link.strips) {
        const W d = head - strip.rise;
        if (const auto wet = d > 0 && strip.width > 0; any(wet)) {
            area += select(wet, strip.width * d, 0);
            width += select(wet, strip.width, 0);
            conveyance += select(wet, strip.smoothness * d * d * inverse_cube_root(d), 0);
        }
    }
    const W k = eased * g * (area / conveyance) * (area / conveyance);
    const auto weir = head < 0.8 * select(free > 0, at(flow.depth, 0), at(flow.depth, 1));
    const W limit = select(weir, 8.0 / 27 * g * area / width, 2 * g * (head + abs(fall)));
    const W u = copysign(min(abs(free) / (0.5 + sqrt(0.25 + (k * abs(free)))), sqrt(limit)), free);
    return {select(idle, 0, u), select(idle, 0, u * area * dt / cell_area)};
}

/// Between them, links take at most half of a pool. This is the share of `wanted` that they get.
template <class W>
W share_for_links(W wanted, W pool) {
    return select(wanted > pool / 2, pool / 2 / wanted, 1);
}

}  // namespace thalweg::subgrid
