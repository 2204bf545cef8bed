#pragma once

#include <map>
#include <numeric>

#include "boundaries/barometer.hpp"
#include "boundaries/water_faces.hpp"
#include "shallow_water/subgrid/surface.hpp"

namespace thalweg::subgrid {

struct EdgeFace : OpenFace {
    Place owner;
    /// The terrain cell's elevation, or that of a ridge between it and its owner's pool.
    double bed = 0;
    /// What left in the last step, in m³/s.
    double discharge = 0;

    [[nodiscard]] Place place() const { return {face.row, face.column}; }
    [[nodiscard]] std::size_t way() const {
        return (2 * index_of(face.axis)) + (face.outward > 0 ? 1 : 0);
    }
};

/// The boundaries. They stay on the terrain's own faces, each of which meets its owner's pool, so
/// that `where`, an outline of NaN and a narrow inlet are as sharp as they were.
template <class Real>
class Edges : public WaterFaces<EdgeFace> {
public:
    Edges() = default;
    Edges(std::vector<Rule> rules, const Flow<Real>& flow, double gravity)
        : WaterFaces(std::move(rules), strip_of(flow), gravity, alone(),
                     [&](Index j, Index i) { return !std::isnan(flow.tables->ground.z({j, i})); }) {
        follow_ground(flow);
        match_far_field(flow, false);
    }

    void choose(double time) { choose_rules(time, strip_, alone()); }

    [[nodiscard]] Outlets outlets() const {
        Outlets found;
        for (const EdgeFace& open : faces_) {
            found.push_back({open.face.row, open.face.column, static_cast<Index>(open.way())});
        }
        std::ranges::sort(found);
        return found;
    }

    /// The sea outside keeps its level.
    void follow_ground(const Flow<Real>& flow) {
        const Ground& ground = flow.tables->ground;
        order_.resize(faces_.size());
        std::iota(order_.begin(), order_.end(), 0);
        const auto sort_by = [&](auto cell_of) {
            std::ranges::sort(order_, {}, [&](std::size_t m) {
                const Place cell = cell_of(faces_[m]);
                return std::tuple(cell.row, cell.column, m);
            });
        };
        sort_by([&](const EdgeFace& open) { return ground.home(open.place()); });
        Basins basins(ground);
        for (const std::size_t m : order_) {
            EdgeFace& open = faces_[m];
            const Place at = open.place();
            if (!basins.area().contains(at)) {
                basins.survey(Area::of(ground.home(at)));
            }
            open.owner = basins.owner(at);
            const double foot = std::max(ground.z(at), ground.z(ground.anchor(open.owner)));
            const double spill = basins[at].spill;
            const double bed = spill > foot + least_ridge && spill < never ? spill : ground.z(at);
            open.far_field.h -= open.far_field.h != 0 ? bed - open.bed : 0;
            open.bed = bed;
        }
        sort_by([](const EdgeFace& open) { return open.owner; });
        groups_.clear();
        for (std::size_t n = 0; n < order_.size(); ++n) {
            const EdgeFace& open = faces_[order_[n]];
            if (groups_.empty() || groups_.back().cell != open.owner) {
                groups_.push_back({.cell = open.owner, .begin = n});
            }
            Group& group = groups_.back();
            group.end = n + 1;
            group.reports[open.way()] = !flow.has(flow.around(open.owner + sides[open.way()]));
        }
    }

    /// Takes the water beyond each face to be as it is now inside, or only as deep.
    void match_far_field(const Flow<Real>& flow, bool depth_only) {
        for (EdgeFace& open : faces_) {
            const FaceState now = inside(open, flow);
            open.far_field =
                depth_only ? FaceState{now.h, open.far_field.u, open.far_field.v} : now;
            open.swell = 0;
        }
    }

    /// Any open sea stays as it was, and the cells' faces that are no longer open stop.
    void succeed(const Edges& earlier, Flow<Real>& flow) {
        inherit(earlier);
        std::map<Key, double> discharges;
        for (const EdgeFace& open : earlier.faces_) {
            discharges[earlier.key_of(open)] = open.discharge;
        }
        for (EdgeFace& open : faces_) {
            open.discharge = discharges[key_of(open)];
        }
        each_report(*this, [&](Group& group, std::size_t way, Place face) {
            group.u[way] = flow.u[way / 2](face.row, face.column);
            group.area[way] = flow.area[way / 2](face.row, face.column);
        });
        earlier.stop(flow);
        report(flow.u, flow.area);
    }

    void stop(Flow<Real>& flow) const {
        each_report(*this, [&](const Group&, std::size_t way, Place face) {
            for (auto* planes : {&flow.u, &flow.area, &flow.next_u, &flow.next_area}) {
                (*planes)[way / 2](face.row, face.column) = 0;
            }
        });
    }

    /// The fastest wave that can come in during [from, to), in cells a second.
    [[nodiscard]] double entering_rate(double from, double to, const Flow<Real>& flow) const {
        return fastest_entry(from, to, flow.grid(), inside_of(flow));
    }

    /// `barometer` is on the model's cells, and empty if the air has no pressure.
    void begin_step(const Clock& clock, double end, const Flow<Real>& flow,
                    const Barometer& barometer, Communicator& communicator) {
        const auto at_face = [&](const EdgeFace& open) {
            return barometer ? barometer(open.owner.row, open.owner.column) : 0;
        };
        const auto edges = inside_of(flow);
        if (clock.steps == 0 && has_sea()) {
            const auto level = [&](Index j, Index i) {
                const bool counts = flow.strips->owns({j, i}) && flow.depth(j, i) > 0;
                return counts ? flow.level({j, i}) : std::nan("");
            };
            begin_sea(clock.time,
                      barometer && is_balanced_with(barometer, flow.water, level, communicator),
                      edges, at_face);
        }
        supply(clock.time, end, edges, at_face);
    }

    void end_step(const Flow<Real>& flow, double dt) {
        if (!has_sea()) {
            return;
        }
        for (const Group& group : groups_) {
            const std::array<double, 2> gains = inflows(group, flow);
            const double wet =
                flow.wet(group.cell.row, group.cell.column) * flow.grid().cell_area();
            for (std::size_t n = group.begin; n < group.end; ++n) {
                const EdgeFace& open = faces_[order_[n]];
                open.passing = wet > 0 ? dt * gains[1 - index_of(open.face.axis)] / wet : 0;
            }
        }
        follow_swell(dt, 0.5, flow.grid(),
                     [&](const EdgeFace& open) { return edge_water(open, flow); });
    }

    /// Moves the water through every open face, and books it.
    void step(Flow<Real>& flow, double dt) {
        for (Group& group : groups_) {
            if (flow.strips->steps(group.cell.row)) {
                find_discharges(group, flow, dt);
                pass(group, flow, dt);
            }
        }
    }

    /// A sliver of a cell may pass more in a step than it holds. The rest goes once the faces have
    /// brought it, or the sliver would dam its river.
    [[nodiscard]] bool owes_water() const {
        return std::ranges::any_of(groups_, [](const Group& group) { return group.owed > 0; });
    }
    void let_out_owed(Flow<Real>& flow) {
        for (Group& group : groups_) {
            if (const double owed = std::exchange(group.owed, 0); owed > 0) {
                // Implicitly, in proportion to what stays, or the sliver would empty by turns.
                const double came = flow.pool_in(group.cell);
                const double stays = (group.left + came) * group.left / ((2 * group.left) + owed);
                const double more = let_out(group.cell, came - stays, flow);
                scale_outflow(group, 1 + (more / group.left), flow);
            }
        }
    }

    /// Gives the faces on the cells' own perimeter what crossed there.
    void report(std::array<Plane<Real>, 2>& u, std::array<Plane<Real>, 2>& area) const {
        each_report(*this, [&](const Group& group, std::size_t way, Place face) {
            u[way / 2](face.row, face.column) = static_cast<Real>(group.u[way]);
            area[way / 2](face.row, face.column) = static_cast<Real>(group.area[way]);
        });
    }

    /// The faces of one axis that `report` writes.
    [[nodiscard]] std::vector<Place> reported(std::size_t axis) const {
        std::vector<Place> faces;
        each_report(*this, [&](const Group&, std::size_t way, Place face) {
            if (way / 2 == axis) {
                faces.push_back(face);
            }
        });
        return faces;
    }

    void declare(State& state, const Strips& strips) {
        std::vector<std::pair<double*, Place>> sea;
        for (EdgeFace& open : faces_) {
            for (double* number :
                 {&open.far_field.h, &open.far_field.u, &open.far_field.v, &open.discharge}) {
                sea.emplace_back(number, open.owner);
            }
        }
        strips.declare(state, "far_field", sea);
        if (state.restoring != nullptr ? state.brings("edge_swell") : has_memory()) {
            std::vector<std::pair<double*, Place>> memory;
            for (EdgeFace& open : faces_) {
                memory.insert(memory.end(), {{&open.swell, open.owner}, {&open.rated, open.owner}});
            }
            strips.declare(state, "edge_swell", memory);
        }
    }

private:
    /// The faces of one owner, and what its own four faces report.
    struct Group {
        Place cell;
        std::size_t begin = 0;
        std::size_t end = 0;
        std::array<bool, 4> reports{};
        std::array<double, 4> u{};
        std::array<double, 4> area{};
        /// In this step: what has gone out, and what more would have if the pool had held it.
        double left = 0;
        double owed = 0;
    };

    /// Every rank has all of the faces.
    static Communicator& alone() {
        static Communicator one;
        return one;
    }
    static Strip strip_of(const Flow<Real>& flow) {
        const Grid& terrain = flow.tables->ground.terrain;
        return {terrain, {0, terrain.rows}, 1, flow.water.strip.wraps_x, flow.water.strip.wraps_y};
    }

    template <class Self, class Visit>
    static void each_report(Self& self, Visit visit) {
        for (auto& group : self.groups_) {
            for (std::size_t way = 0; way < sides.size(); ++way) {
                if (group.reports[way]) {
                    visit(group, way, way % 2 == 0 ? group.cell : group.cell + sides[way]);
                }
            }
        }
    }

    /// What came into a cell along each axis, in m³/s. On a slanting rim, some open faces lie
    /// inside it.
    [[nodiscard]] std::array<double, 2> inflows(const Group& group, const Flow<Real>& flow) const {
        std::array<double, 2> gains{};
        for (std::size_t way = 0; way < sides.size(); ++way) {
            const auto [j, i] = way % 2 == 0 ? group.cell : group.cell + sides[way];
            const std::size_t axis = way / 2;
            const double through = double{flow.u[axis](j, i)} * flow.area[axis](j, i) *
                                   flow.grid().face_length(both_axes[axis]);
            if (!group.reports[way]) {
                gains[axis] += way % 2 == 0 ? through : -through;
            }
        }
        for (std::size_t n = group.begin; n < group.end; ++n) {
            const EdgeFace& open = faces_[order_[n]];
            gains[index_of(open.face.axis)] -= open.discharge;
        }
        return gains;
    }

    static FaceState inside(const EdgeFace& open, const Flow<Real>& flow) {
        const double h = flow.level(open.owner) - open.bed;
        if (h <= dry_depth) {
            return {};
        }
        FaceState state = flow.water.seen_from(
            {open.owner.row, open.owner.column, open.face.axis, open.face.outward});
        state.h = h;
        return state;
    }

    [[nodiscard]] EdgeWater edge_water(const EdgeFace& open, const Flow<Real>& flow) const {
        const Ground& ground = flow.tables->ground;
        const double n = ground.at(ground.manning.values, open.place());
        return {inside(open, flow), open.bed, gravity_ * n * n, !flow.strips->owns(open.owner)};
    }

    /// Every rank shares out a total alike, so each gets the water of those faces from their
    /// owners.
    [[nodiscard]] auto inside_of(const Flow<Real>& flow) const {
        const auto is_joined = [this, &flow](const EdgeFace& open) {
            return flow.strips->is_split() && open.is_open() && kind_of(open).shares_total;
        };
        std::vector<double> joined;
        if (std::ranges::any_of(faces_, is_joined)) {
            for (const EdgeFace& open : faces_) {
                const FaceState own =
                    flow.strips->owns(open.owner) ? inside(open, flow) : FaceState{};
                joined.insert(joined.end(), {own.h, own.u});
            }
        }
        return [this, &flow, is_joined,
                joined = flow.strips->join(std::move(joined))](const EdgeFace& open) {
            EdgeWater edge = edge_water(open, flow);
            if (is_joined(open)) {
                const auto first = 2 * static_cast<std::size_t>(&open - faces_.data());
                edge.water = {joined[first], joined[first + 1]};
            }
            return edge;
        };
    }

    [[nodiscard]] bool is_held(const EdgeFace& open) const {
        return open.is_open() && kind_of(open).holds_level &&
               (!kind_of(open).keeps_far_field || open.far_field.h == 0);
    }

    /// At a held level, water leaves with the face's own momentum, as its cell may be a slow pond.
    /// That is at most critical flow on the deeper side, as a sliver of a cell empties in a step.
    /// Water never enters faster than the face had it, or a wide face that followed a narrow one
    /// inside would pump it round.
    [[nodiscard]] FaceState steadied(const EdgeFace& open, FaceState within) const {
        if (within.h > 0 && is_held(open)) {
            const double own =
                open.discharge / (strip_.grid.face_length(open.face.axis) * within.h);
            const double h = std::max(within.h, open.site.value - open.bed);
            const double fastest = std::max(within.u, h * std::sqrt(gravity_ * h) / within.h);
            within.u = own > 0 ? std::min(own, fastest) : std::clamp(within.u, own, 0.0);
        }
        return within;
    }

    /// For each way, how far the surface falls from a cell's middle to a free outflow there. As at
    /// an inner face, it leaves at least the pool's own section.
    [[nodiscard]] std::array<double, 4> drawdowns(const Group& group,
                                                  const Flow<Real>& flow) const {
        std::array<double, 4> areas{};
        std::array<double, 4> widths{};
        for (std::size_t n = group.begin; n < group.end; ++n) {
            const EdgeFace& open = faces_[order_[n]];
            if (const double h = flow.level(open.owner) - open.bed; h > 0) {
                areas[open.way()] += h;
                widths[open.way()] += 1;
            }
        }
        const auto [j, i] = group.cell;
        const double section = static_cast<double>(flow.tables->ground.k) * flow.pool(j, i) /
                               flow.tables->extent(j, i);
        std::array<double, 4> falls{};
        for (std::size_t way = 0; way < falls.size(); ++way) {
            if (areas[way] > section && widths[way] > 0) {
                const double rise = surface_rise(flow, group.cell, way / 2) / 2;
                falls[way] = std::clamp(way % 2 == 0 ? rise : -rise, 0.0,
                                        (areas[way] - section) / widths[way]);
            }
        }
        return falls;
    }

    void find_discharges(Group& group, const Flow<Real>& flow, double dt) {
        const std::array<double, 4> falls = drawdowns(group, flow);
        group.area = {};
        steady_.clear();
        double response = 0;
        for (std::size_t n = group.begin; n < group.end; ++n) {
            EdgeFace& open = faces_[order_[n]];
            FaceState within = steadied(open, inside(open, flow));
            if (open.is_open() && !kind_of(open).admits_water && !kind_of(open).shares_total) {
                within.h = std::max(within.h - falls[open.way()], 0.0);
            }
            open.discharge = 0;
            steady_.push_back(0);
            if (!open.is_open() || (within.h == 0 && !kind_of(open).admits_water)) {
                continue;
            }
            const FaceState state = this->state(open, within, 0, 0);
            const double length = strip_.grid.face_length(open.face.axis);
            const double h =
                std::max({state.h, within.h, is_held(open) ? open.site.value - open.bed : 0});
            const bool is_sea = kind_of(open).admits_water && !kind_of(open).shares_total;
            open.discharge = length * state.h * state.u;
            steady_.back() = is_sea ? length * within.h * within.u : open.discharge;
            // An open sea rises to meet the pool, and so answers half as strongly as a held one.
            response += is_sea ? length * std::sqrt(gravity_ * h) / (is_held(open) ? 1 : 2) : 0;
            group.area[open.way()] += length * h / flow.grid().face_length(open.face.axis);
        }
        // A small pool would overshoot the sea's level, so it gets only a share of the wave.
        const double room =
            flow.wet(group.cell.row, group.cell.column) * flow.grid().cell_area() / dt;
        for (std::size_t n = group.begin; n < group.end && response > room; ++n) {
            double& discharge = faces_[order_[n]].discharge;
            const double steady = steady_[n - group.begin];
            discharge = steady + (room / response * (discharge - steady));
        }
    }

    void pass(Group& group, Flow<Real>& flow, double dt) {
        const Place cell = group.cell;
        const double per_flow = dt / flow.grid().cell_area();
        double leaving = 0;
        for (std::size_t n = group.begin; n < group.end; ++n) {
            const EdgeFace& open = faces_[order_[n]];
            const double amount = open.discharge * per_flow;
            leaving += std::max(amount, 0.0);
            if (amount < 0) {
                flow.ledger.book(cell.row, Account::inflow, -amount);
                flow.add(cell, -amount, [&](std::size_t k) {
                    const double c = flow.tracers.entering(k, static_cast<std::size_t>(open.rule),
                                                           kind_of(open).keeps_far_field,
                                                           {cell.row, cell.column});
                    flow.tracers.ledger(k).book(cell.row, Account::inflow, -amount * c);
                    return c;
                });
            }
        }
        group.left = let_out(cell, leaving, flow);
        group.owed = group.left > 0 ? leaving - group.left : 0;
        scale_outflow(group, group.left < leaving ? group.left / leaving : 1, flow);
    }

    static double let_out(Place cell, double wanted, Flow<Real>& flow) {
        const double left = std::min(wanted, flow.pool_in(cell));
        if (left <= 0) {
            return 0;
        }
        flow.ledger.book(cell.row, Account::outflow, left);
        for (std::size_t k = 0; k < flow.tracers.size(); ++k) {
            flow.tracers.ledger(k).book(
                cell.row, Account::outflow,
                left * flow.tracers.concentration(k)(cell.row, cell.column));
        }
        flow.take(cell, left);
        return left;
    }

    void scale_outflow(Group& group, double factor, const Flow<Real>& flow) {
        group.u = {};
        for (std::size_t n = group.begin; n < group.end; ++n) {
            EdgeFace& open = faces_[order_[n]];
            if (open.discharge != 0) {
                open.discharge *= open.discharge > 0 ? factor : 1;
                group.u[open.way()] +=
                    open.face.outward * open.discharge /
                    (group.area[open.way()] * flow.grid().face_length(open.face.axis));
            }
        }
    }

    /// The faces, by owner.
    std::vector<std::size_t> order_;
    std::vector<Group> groups_;
    /// A group's discharges without their waves.
    std::vector<double> steady_;
};

}  // namespace thalweg::subgrid
