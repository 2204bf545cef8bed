#include "erosion/ghost_cells.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "thalweg/portable/elementary.hpp"

namespace thalweg::erosion {

namespace {

/// Beyond an outflow the ground goes on falling as it did at the edge for this many cells, to a
/// base level that never changes.
constexpr double cells_to_base = 8;

struct Cell {
    Index j = 0;
    Index i = 0;
};

/// The cell `steps` outward from a face's own, on the earth's planes.
Cell beyond(const Face& face, Index steps) {
    const Index way = steps * face.outward;
    return {.j = margin + face.row + (face.axis == Axis::y ? way : 0),
            .i = margin + face.column + (face.axis == Axis::x ? way : 0)};
}

/// The cell of which one in a periodic edge's margin is a copy.
Cell original(const Strip& strip, Cell cell) {
    return {.j = strip.wraps_y ? margin + wrapped(cell.j - margin, strip.rows()) : cell.j,
            .i = strip.wraps_x ? margin + wrapped(cell.i - margin, strip.columns()) : cell.i};
}

}  // namespace

OuterCells::OuterCells(std::vector<BoundaryRule> rules, const Earth& earth,
                       Communicator& communicator)
    : RuledFaces(std::move(rules), earth.strip, communicator,
                 [&](Index j, Index i) { return earth.inside(j + margin, i + margin); }) {
    for (OuterFace& outer : faces_) {
        const auto [row, column] = original(earth.strip, beyond(outer.face, 1));
        const auto [j, i] = beyond(outer.face, 0);
        const Cell inner = beyond(outer.face, -1);
        const double fall =
            earth.inside(inner.j, inner.i) ? earth.bed(inner.j, inner.i) - earth.bed(j, i) : 0;
        outer.row = row;
        outer.column = column;
        outer.bed = earth.bed(j, i) - std::max(fall, 0.0);
        outer.base = earth.bed(j, i) - (cells_to_base * std::max(fall, 0.0));
    }
}

void OuterCells::match_sea(const Earth& earth, const PipeWater& water) {
    for (OuterFace& outer : faces_) {
        const auto [j, i] = beyond(outer.face, 0);
        const double depth = water.depth(j, i);
        outer.rest_depth = depth > 0 ? std::max(earth.bed(j, i) + depth - outer.bed, 0.0) : 0;
    }
}

void OuterCells::inherit(const OuterCells& earlier) {
    const auto key = [](const Face& face) {
        return std::tuple(face.row, face.column, face.axis, face.outward);
    };
    std::map<decltype(key(Face{})), const OuterFace*> known;
    for (const OuterFace& outer : earlier.faces_) {
        known[key(outer.face)] = &outer;
    }
    for (OuterFace& outer : faces_) {
        if (const auto found = known.find(key(outer.face)); found != known.end()) {
            outer.bed = found->second->bed;
            outer.base = found->second->base;
            outer.rest_depth = found->second->rest_depth;
        }
    }
}

void OuterCells::extend(Plane<double>& property) const {
    if (property.rows() == 1) {
        return;
    }
    for (const OuterFace& outer : faces_) {
        const auto [j, i] = beyond(outer.face, 0);
        property(outer.row, outer.column) = property(j, i);
    }
}

void OuterCells::open(double time, const Earth& earth, Communicator& communicator) {
    if (!choose_rules(time, earth.strip, communicator)) {
        return;
    }
    roles_ = Plane<Role>(earth.height(), earth.width(), 1);
    for (OuterFace& outer : faces_) {
        Role& role = roles_(outer.row, outer.column);
        outer.leads =
            outer.is_open() && rule_of(outer).kind != BoundaryKind::discharge && role == Role::none;
        if (outer.leads) {
            role = rule_of(outer).kind == BoundaryKind::outflow ? Role::outlet : Role::sea;
        }
    }
    for (Index j = 0; j < earth.height(); ++j) {
        for (Index i = 0; i < earth.width(); ++i) {
            const Cell from = original(earth.strip, {j, i});
            roles_(j, i) = roles_(from.j, from.i);
        }
    }
    find_valves(earth);
}

void OuterCells::find_valves(const Earth& earth) {
    valves_.assign(static_cast<std::size_t>(earth.height()), {});
    for (Index j = 0; j < earth.height(); ++j) {
        for (Index i = 0; i < earth.width(); ++i) {
            for (std::size_t k = 0; k < pipes; ++k) {
                const Role near = roles_(j, i);
                const Role far = roles_(j + pipe_north[k], i + pipe_east[k]);
                const bool both = near != Role::none && far != Role::none;
                if (both || near == Role::outlet || far == Role::outlet) {
                    valves_[static_cast<std::size_t>(j)].push_back(
                        {.column = i,
                         .pipe = k,
                         .forward = !both && far == Role::outlet,
                         .backward = !both && near == Role::outlet});
                }
            }
        }
    }
}

double OuterCells::entering_speed(double from, double to, const Earth& earth, double wave_depth,
                                  Drive& drive) const {
    const std::vector<double> highest = highest_values(from, to);
    double depth = 0;
    double rise = 0;
    for (const OuterFace& outer : faces_) {
        if (!outer.is_open()) {
            continue;
        }
        const double value = highest[static_cast<std::size_t>(outer.rule)];
        const BoundaryKind kind = rule_of(outer).kind;
        if (kind == BoundaryKind::discharge) {
            rise = std::max(rise, value * outer.share / earth.grid().spacing(outer.face.axis));
        } else if (kind != BoundaryKind::outflow) {
            depth = std::max(
                depth, kind == BoundaryKind::absorbing ? outer.rest_depth : value - outer.bed);
        }
    }
    drive.rise += rise;
    return std::sqrt(gravity * std::min(depth, wave_depth));
}

// A wave that leaves stands q/c above the sea, so a sea that stands as high does not reflect it.
double OuterCells::sea_depth(const OuterFace& outer, const PipeRules& rules, const Earth& earth,
                             const PipeWater& water) const {
    const BoundaryKind kind = rule_of(outer).kind;
    const double held = step_value(outer, earth.strip) - outer.bed;
    if (kind == BoundaryKind::level || outer.rest_depth == 0) {
        return kind == BoundaryKind::absorbing ? 0 : held;
    }
    const Cell owner = beyond(outer.face, outer.face.outward > 0 ? 0 : 1);
    const double leaving =
        outer.face.outward * water.flow[outer.face.axis == Axis::x ? 0 : 1](owner.j, owner.i);
    // Where the sea is a film, a flow stands no higher than its critical depth.
    const double celerity =
        std::max(std::sqrt(gravity * std::min(outer.rest_depth, rules.wave_depth)),
                 portable::cbrt(gravity * std::abs(leaving)));
    const double arriving = kind == BoundaryKind::wave ? 2 * (held - outer.rest_depth) : 0;
    return outer.rest_depth + arriving + (leaving / celerity);
}

double OuterCells::fall_beyond(const OuterFace& outer, const Earth& earth) const {
    const auto [j, i] = beyond(outer.face, 0);
    const double slope = step_value(outer, earth.strip);
    return slope > 0 ? slope * earth.grid().spacing(outer.face.axis)
                     : std::max(earth.bed(j, i) - outer.base, 0.0) / cells_to_base;
}

void OuterCells::fill(const PipeRules& rules, Earth& earth, PipeWater& water, Ledger& ledger) {
    for (OuterFace& outer : faces_) {
        if (!outer.is_open()) {
            continue;
        }
        const auto [j, i] = beyond(outer.face, 0);
        const BoundaryKind kind = rule_of(outer).kind;
        const double spacing = earth.grid().spacing(outer.face.axis);
        if (kind == BoundaryKind::discharge) {
            const double before = water.depth(j, i);
            water.depth(j, i) += step_value(outer, earth.strip) * outer.share * rules.dt / spacing;
            ledger.book(outer.face.row, Account::inflow, water.depth(j, i) - before);
        }
        if (!outer.leads) {
            continue;
        }
        if (kind == BoundaryKind::outflow) {
            outer.depth = step_value(outer, earth.strip) > 0 ? water.depth(j, i) : 0;
            earth.bed(outer.row, outer.column) = earth.bed(j, i) - fall_beyond(outer, earth);
        } else {
            outer.depth = std::max(sea_depth(outer, rules, earth, water), 0.0);
            earth.bed(outer.row, outer.column) = outer.bed;
        }
        water.depth(outer.row, outer.column) = outer.depth;
    }
}

void OuterCells::shut_valves(Index j, const PipeRow& row, const PipeWork& work) const {
    if (valves_.empty()) {
        return;
    }
    for (const auto [i, k, forward, backward] : valves_[static_cast<std::size_t>(j)]) {
        if (!(row.flow[k][i] > 0 ? forward : backward) ||
            !(work.moved[k][i] > 0 ? forward : backward)) {
            row.flow[k][i] = work.moved[k][i] = work.fall[k][i] = 0;
        }
    }
}

double OuterCells::empty(Earth& earth, PipeWater& water, Ledger& ledger) const {
    double soil = 0;
    for (const OuterFace& outer : faces_) {
        if (outer.leads) {
            const double gain =
                std::exchange(water.depth(outer.row, outer.column), 0) - outer.depth;
            ledger.book(outer.face.row, gain > 0 ? Account::outflow : Account::inflow,
                        std::abs(gain));
            soil += std::exchange(water.sediment(outer.row, outer.column), 0);
            earth.bed(outer.row, outer.column) = outside;
        }
    }
    return soil;
}

double OuterCells::shed(const SlipRules& rules, const Plane<double>* scour, Earth& earth) const {
    double soil = 0;
    for (const OuterFace& outer : faces_) {
        if (!outer.is_open() || rule_of(outer).kind != BoundaryKind::outflow) {
            continue;
        }
        const auto [j, i] = beyond(outer.face, 0);
        const double length = earth.grid().spacing(outer.face.axis);
        const double fall = fall_beyond(outer, earth);
        const double creep = rules.creep + (scour != nullptr ? rules.scour * (*scour)(j, i) : 0);
        const double slide = rules.slide * std::max(fall - (rules.repose_slope * length), 0.0);
        soil += earth.dig(j, i,
                          std::min(slide + (creep * fall), rules.most * fall) / (length * length));
    }
    return soil;
}

void OuterCells::save(Checkpoint& state) const {
    auto& saved = state["outer"];
    for (const OuterFace& outer : faces_) {
        saved.insert(saved.end(), {outer.bed, outer.base, outer.rest_depth});
    }
}

void OuterCells::restore(const Checkpoint& state) {
    auto next = checkpoint_entry(state, "outer", 3 * faces_.size()).begin();
    for (OuterFace& outer : faces_) {
        outer.bed = *next++;
        outer.base = *next++;
        outer.rest_depth = *next++;
    }
}

}  // namespace thalweg::erosion
