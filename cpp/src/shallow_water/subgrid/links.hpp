#pragma once

#include "core/state.hpp"
#include "shallow_water/subgrid/flow.hpp"
#include "shallow_water/subgrid/link_flow.hpp"

namespace thalweg::subgrid {

/// The flow through every `Link`. They are numbered tile by tile.
class LinkFlows {
public:
    /// Those that were not in the `old` tables start from rest.
    void follow(const Tables& tables, const Tables* old, const std::vector<std::size_t>& tiles) {
        const LinkFlows before = std::exchange(*this, {});
        for (const std::vector<Link>& links : tables.links) {
            firsts_.push_back(firsts_.back() + std::ssize(links));
        }
        u = Plane<double>(1, firsts_.back());
        discharges = Plane<float>(1, firsts_.back());
        for (std::size_t tile = 0; tile < tables.links.size() && old != nullptr; ++tile) {
            const bool is_new = std::ranges::binary_search(tiles, tile);
            for (std::size_t m = 0; m < tables.links[tile].size(); ++m) {
                const std::size_t was =
                    is_new ? place_of(tables.links[tile][m], old->links[tile]) : m;
                if (was < old->links[tile].size()) {
                    u(0, number(tile, m)) = before.u(0, before.number(tile, was));
                    discharges(0, number(tile, m)) = before.discharges(0, before.number(tile, was));
                }
            }
        }
    }

    [[nodiscard]] Index number(std::size_t tile, std::size_t link) const {
        return firsts_[tile] + static_cast<Index>(link);
    }
    /// Calls visit(link, number) for each.
    template <class Visit>
    static void each(const Tables& tables, Visit visit) {
        for (Index n = 0; const std::vector<Link>& links : tables.links) {
            for (const Link& link : links) {
                visit(link, n++);
            }
        }
    }

    /// Every flow comes from the water as it was, so none depends on the links' order.
    template <class Real>
    void step(Flow<Real>& flow, double dt, double gravity) {
        moves_.clear();
        each(*flow.tables, [&](const Link& link, Index n) {
            if (!flow.strips->steps(link.rows[0]) || !flow.strips->steps(link.rows[1])) {
                return;
            }
            const auto length = [&] { return length_of(link, flow.grid()); };
            const auto [speed, amount] = link_flow<Real>(flow, link, length, u(0, n), dt, gravity);
            u(0, n) = speed;
            discharges(0, n) = 0;
            if (amount != 0) {
                moves_.push_back({link.end(amount > 0 ? 0 : 1), link.end(amount > 0 ? 1 : 0),
                                  std::abs(amount), n});
            }
        });
        limit_outflow(flow, dt);
        move_water(flow);
    }

    void declare(State& state, const Tables& tables, const Strips& strips) {
        state.add_derived(u, discharges);
        if (state.saving != nullptr) {
            u.fetch();
        }
        std::vector<std::pair<double*, Place>> velocities;
        each(tables,
             [&](const Link& link, Index n) { velocities.emplace_back(&u(0, n), link.end(0)); });
        strips.declare(state, "link_u", velocities);
    }

    /// One row, with a column for each link: in m/s and m³/s, from its first end to its second.
    Plane<double> u;
    Plane<float> discharges;

private:
    struct Move {
        Place from;
        Place to;
        double amount;
        Index link;
    };

    static std::size_t place_of(const Link& link, const std::vector<Link>& among) {
        const auto same = std::ranges::find_if(among, [&](const Link& other) {
            return other.rows == link.rows && other.columns == link.columns &&
                   other.sill == link.sill;
        });
        return static_cast<std::size_t>(same - among.begin());
    }

    template <class Real>
    void limit_outflow(Flow<Real>& flow, double dt) {
        Plane<Real>& leaving = flow.allowed;  // which is free until the faces have moved
        for (const Move& move : moves_) {
            leaving(move.from.row, move.from.column) = 0;
        }
        for (const Move& move : moves_) {
            leaving(move.from.row, move.from.column) += static_cast<Real>(move.amount);
        }
        for (Move& move : moves_) {
            move.amount *= share_for_links<double>(leaving(move.from.row, move.from.column),
                                                   flow.pool_in(move.from));
            discharges(0, move.link) = static_cast<float>(
                std::copysign(move.amount, u(0, move.link)) * flow.grid().cell_area() / dt);
        }
    }

    template <class Real>
    void move_water(Flow<Real>& flow) {
        carried_.clear();
        for (const Move& move : moves_) {
            for (std::size_t k = 0; k < flow.tracers.size(); ++k) {
                carried_.push_back(flow.tracers.concentration(k)(move.from.row, move.from.column));
            }
            flow.take(move.from, move.amount);
        }
        for (std::size_t m = 0; m < moves_.size(); ++m) {
            flow.add(moves_[m].to, moves_[m].amount,
                     [&](std::size_t k) { return carried_[(m * flow.tracers.size()) + k]; });
        }
    }

    std::vector<Index> firsts_{0};
    /// One step's flows, and the concentrations in them.
    std::vector<Move> moves_;
    std::vector<double> carried_;
};

}  // namespace thalweg::subgrid
