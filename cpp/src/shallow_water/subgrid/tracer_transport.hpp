// Tracers on subgrid cells. A cell's film and pool share one concentration, and nothing mixes
// across a face that holds the water back.
#pragma once

#include "shallow_water/subgrid/pools.hpp"

namespace thalweg::subgrid {

/// `Planes` is a `Flow`, or its values X in a device's kernel.
template <class Planes, class X>
class TracerTransport {
public:
    using W = Wide<X>;

    TracerTransport(const Planes& flow, Given<X> dt) : flow_(&flow), dt_(dt) {}

    /// A cell's concentration once the step's water has moved. It never leaves its neighbours'
    /// range.
    [[nodiscard]] W advected(const auto& c, Place cell) const {
        const W own = c(cell.row, cell.column);
        W h = flow_->water.h(cell.row, cell.column);
        W excess = 0;
        for (std::size_t way = 0; way < sides.size(); ++way) {
            if (const W out = leaving(cell, way); any(out != 0)) {
                W carried = any(out > 0) ? on_face(c, cell, way) : own;
                if (!all(out > 0)) {
                    carried = select(out > 0, carried,
                                     on_face(c, flow_->around(cell + sides[way]), way ^ 1));
                }
                excess -= select(out != 0, out * (carried - own), 0);
                h -= out;
            }
        }
        return select(h > 0, own + (excess / h), 0);
    }

    /// The same once it has spread by `diffusion`, in m²/s, through the wet part of each face.
    [[nodiscard]] W diffused(const auto& c, Place cell, Given<X> diffusion) const {
        const auto& h = flow_->water.h;
        const W own = c(cell.row, cell.column);
        W gain = 0;
        for (std::size_t way = 0; way < sides.size(); ++way) {
            const auto [j, i] = flow_->around(cell + sides[way]);
            if (const auto has = flow_->has({j, i}); any(has)) {
                const Place face = face_of(cell, way);
                const W area = min(min(flow_->area[way / 2](face.row, face.column), h(j, i)),
                                   h(cell.row, cell.column));
                gain +=
                    select(has, area * (c(j, i) - own) / (length(way / 2) * length(way / 2)), 0);
            }
        }
        return select(gain != 0, own + (diffusion * dt_ * gain / h(cell.row, cell.column)), own);
    }

private:
    [[nodiscard]] Given<X> length(std::size_t axis) const {
        return flow_->grid().spacing(both_axes[axis]);
    }

    [[nodiscard]] Place face_of(Place cell, std::size_t way) const {
        return way % 2 == 0 ? cell : flow_->around(cell + sides[way]);
    }

    /// The depth that is about to leave a cell by one side.
    [[nodiscard]] W leaving(Place cell, std::size_t way) const {
        const Place other = cell + sides[way];
        const auto walled = isnan(flow_->ground(other.row, other.column));
        if (all(walled)) {
            return 0;
        }
        const std::size_t axis = way / 2;
        const auto [j, i] = way % 2 == 0 ? cell : other;
        const Place before = Place{j, i} - step_along(both_axes[axis]);
        const W u = flow_->next_u[axis](j, i);
        const X allowed =
            select(u > 0, flow_->allowed(before.row, before.column), flow_->allowed(j, i));
        const W moved = (u * flow_->next_area[axis](j, i) * allowed * dt_ / length(axis)) +
                        flow_->film_through(axis, {j, i});
        return select(walled, 0, way % 2 == 0 ? -moved : moved);
    }

    /// What a cell sends out by one side, with a slope if water comes in by the other.
    [[nodiscard]] W on_face(const auto& c, Place cell, std::size_t way) const {
        const auto at = [&](Place place) -> W {
            const auto [j, i] = flow_->around(place);
            return c(j, i);
        };
        const W own = at(cell);
        const Place next = flow_->around(cell + sides[way]);
        const W ahead = at(next) - own;
        auto level =
            ahead == 0 || flow_->water.h(next.row, next.column) == 0 || leaving(cell, way ^ 1) >= 0;
        if (all(level)) {
            return own;
        }
        const W behind = own - at(cell - sides[way]);
        level = level || ahead * behind <= 0;
        if (all(level)) {
            return own;
        }
        W outflow = 0;
        for (std::size_t each = 0; each < sides.size(); ++each) {
            outflow += max(leaving(cell, each), 0.0);
        }
        const W stays = max(1 - (outflow / flow_->water.h(cell.row, cell.column)), 0.0);
        const W slope = min(min(abs(ahead), abs(behind)), abs(ahead + behind) / 4);
        return select(level, own, own + (stays * copysign(slope, ahead)));
    }

    const Planes* flow_;
    Given<X> dt_;
};

}  // namespace thalweg::subgrid
