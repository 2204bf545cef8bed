// Between a strip's water and the pools that structures work on.
#pragma once

#include "shallow_water/tracers/tracers.hpp"
#include "structures/structure_list.hpp"

namespace thalweg {

/// Calls visit(end, row, column) for the ends in a strip.
template <class Visit>
void each_own_end(const structures::Network& network, const Strip& strip, Visit visit) {
    const auto first = std::ranges::lower_bound(network.ends, structures::Cell{strip.owned.begin});
    for (auto at = first; at != network.ends.end() && at->row < strip.owned.end; ++at) {
        visit(static_cast<std::size_t>(at - network.ends.begin()), at->row - strip.owned.begin,
              at->column);
    }
}

/// describe(end, row, column) gives each pool its bed and its water, and `more` what faces carried.
template <class Real, class Describe, class More>
void fill_pools(structures::Pools& pools, const structures::Network& network, const Strip& strip,
                const Tracers<Real>& tracers, Communicator& communicator, Describe describe,
                More more) {
    const bool split = strip.is_split();
    if (split) {
        pools.clear();
    }
    each_own_end(network, strip, describe);
    for (std::size_t k = 0; k < pools.tracers(); ++k) {
        const Plane<Real>& c = tracers.concentration(k);
        each_own_end(network, strip, [&](std::size_t end, Index j, Index i) {
            pools.concentration(k, end) = c(j, i);
        });
    }
    more();
    if (split) {
        pools.share(communicator);
    }
}

/// Gives the strip's cells what a step of the structures has left in them, and calls
/// changed(row, column) for each in order.
template <class Real, class Changed>
void empty_pools(structures::Pools& pools, const structures::StructureList& list,
                 Water<Real>& water, Tracers<Real>& tracers, Ledger& ledger, Changed changed) {
    const Strip& strip = water.strip;
    const auto& ends = list.network().ends;
    for (const std::uint32_t end : list.touched()) {
        const Index j = ends[end].row - strip.owned.begin;
        const Index i = ends[end].column;
        if (!strip.owns(j)) {
            continue;
        }
        const double total = pools.held(end) + pools.apart(end);
        const auto h = static_cast<Real>(std::max(total, 0.0));
        water.h(j, i) = h;
        water.carry(j, i) = static_cast<Real>(total - h);
        if (h <= dry_depth) {
            water.u(j, i) = water.v(j, i) = 0;
        }
        for (std::size_t k = 0; k < pools.tracers(); ++k) {
            tracers.concentration(k)(j, i) =
                h > 0 ? static_cast<Real>(pools.concentration(k, end)) : 0;
        }
        changed(j, i);
    }
    for (const auto& removal : list.removals()) {
        if (const Index j = ends[removal.end].row - strip.owned.begin; strip.owns(j)) {
            ledger.book(j, Account::losses, removal.water);
            for (std::size_t k = 0; k < pools.tracers(); ++k) {
                tracers.ledger(k).book(j, Account::losses, removal.tracers[k]);
            }
        }
    }
}

}  // namespace thalweg
