// A cell's water is a pool, a film that runs, and what hollows hold.
#pragma once

#include "core/area.hpp"
#include "core/numbers.hpp"
#include "thalweg/core/model.hpp"

namespace thalweg::subgrid {

using namespace scalar;  // NOLINT(google-build-using-namespace)

/// What follows from the planes of a `Flow`, or from their values X in a device's kernel.
template <class Planes, class X>
class Pools {
public:
    using W = Wide<X>;

    /// The pool's, or minus infinity if there is none.
    template <class Cell = Place>
    [[nodiscard]] W level(Cell cell) const {
        const W over = flow().depth(cell.row, cell.column);
        return select(over > 0, flow().water.elevation(cell.row, cell.column) + over, -never);
    }
    [[nodiscard]] W film_in(Place cell) const {
        const auto [j, i] = cell;
        return flow().film.empty() ? W{0} : W{min(flow().film(j, i), flow().water.h(j, i))};
    }
    [[nodiscard]] W held_in(Place cell) const {
        return flow().held.empty() ? W{0}
                                   : min(W{flow().held(cell.row, cell.column)}, film_in(cell));
    }
    [[nodiscard]] W pool_in(Place cell) const {
        return flow().water.h(cell.row, cell.column) - film_in(cell);
    }
    /// The pool that the last levels were found from, if it was enough to be one.
    [[nodiscard]] W level_pool(Place cell) const {
        const auto [j, i] = cell;
        return select(flow().depth(j, i) > 0, flow().pool(j, i), X{0});
    }
    /// The share of a cell's ground that has water on it; 1 if none has.
    [[nodiscard]] W wetted_share(Place cell) const {
        const auto [j, i] = cell;
        const auto pooled = flow().depth(j, i) > 0 && film_in(cell) <= held_in(cell);
        return select(pooled, min(W{flow().wet(j, i) / flow().tables->extent(j, i)}, 1.0), 1);
    }
    /// What the film of the cell before a face has just sent through it, less what came back.
    [[nodiscard]] W film_through(std::size_t axis, Place face) const {
        if (flow().film.empty()) {
            return 0;
        }
        const auto sent = [&](Place from, std::size_t way) {
            return W{flow().shed(from.row, from.column)} *
                   flow().tables->film_shares[way](from.row, from.column);
        };
        return sent(face - step_along(both_axes[axis]), (2 * axis) + 1) - sent(face, 2 * axis);
    }

private:
    friend Planes;
    Pools() = default;

    [[nodiscard]] const Planes& flow() const { return static_cast<const Planes&>(*this); }
};

/// Adds to a cell's water, or takes from it. Returns the share of all of it that has just come.
template <class X>
inline Wide<X> add_water(X& h, X& carry, Wide<X> amount) {
    const Wide<X> before = h;
    const Wide<X> due = amount + carry;
    h = static_cast<X>(max(before + due, 0.0));
    carry = static_cast<X>(due - (h - before));
    return amount / (before + amount);
}

template <class X>
X blended(X own, Wide<X> share, Wide<X> entering) {
    return static_cast<X>(own + (share * (entering - own)));
}

}  // namespace thalweg::subgrid
