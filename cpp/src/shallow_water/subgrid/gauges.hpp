#pragma once

#include <map>

#include "core/gauge_table.hpp"
#include "shallow_water/subgrid/edges.hpp"
#include "shallow_water/subgrid/links.hpp"
#include "shallow_water/subgrid/surface.hpp"
#include "structures/structure_list.hpp"

namespace thalweg::subgrid {

/// Samples the gauges after every step. A point reads its own terrain cell. A section adds up the
/// flows between the cells whose anchors it parts, so its discharge agrees with the budget.
template <class Real>
class GaugeRecorder {
public:
    GaugeRecorder() = default;
    GaugeRecorder(Gauges gauges, const Grid& terrain, const structures::StructureList& structures)
        : gauges_(std::move(gauges)),
          structures_(&structures),
          table_(4 * gauges_.points.size(), gauges_.sections.size(), gauges_.every) {
        const auto require_on_grid = [&](Place at) {
            if (!area_of(terrain).contains(at)) {
                throw std::invalid_argument("a gauge lies outside the grid");
            }
        };
        for (const auto [j, i] : gauges_.points) {
            require_on_grid({j, i});
        }
        for (const auto& section : gauges_.sections) {
            for (const auto& [face, sign] : section) {
                require_on_grid({face.row, face.column});
            }
        }
    }

    /// After the ground or the boundaries have changed.
    void place(const Flow<Real>& flow, const Edges<Real>& edges) {
        sections_.clear();
        for (const auto& crossings : gauges_.sections) {
            sections_.push_back(placed(crossings, flow, edges));
        }
    }

    /// Whether each section parts any two cells, or a cell from an open face.
    [[nodiscard]] std::vector<bool> measuring() const {
        std::vector<bool> measures(sections_.size());
        std::transform(sections_.begin(), sections_.end(), measures.begin(),
                       [](const Terms& terms) {
                           return !(terms.faces.empty() && terms.links.empty() &&
                                    terms.edges.empty() && terms.passages.empty());
                       });
        return measures;
    }

    /// The cells whose pond or faces a sample reads, and the numbers of its links.
    void list_cells(const Tables& tables, const LinkFlows& flows, std::vector<Place>& cells,
                    std::vector<Index>& links) const {
        for (const auto [j, i] : gauges_.points) {
            cells.push_back(tables.owner({j, i}));
        }
        for (const Terms& terms : sections_) {
            for (const auto& face : terms.faces) {
                cells.push_back(std::get<Place>(face));
            }
            for (const auto& [tile, link, sign] : terms.links) {
                links.push_back(flows.number(tile, link));
            }
        }
    }

    void clear() { table_.clear(); }
    [[nodiscard]] const std::vector<double>& table() const { return table_.rows(); }

    /// Before any step, `dt` is 0, and a section takes the discharge of its cells.
    void sample(const Flow<Real>& flow, const Edges<Real>& edges, const LinkFlows& links,
                double gravity, double time, double dt) {
        if (!table_.has_columns()) {
            return;
        }
        // Each number comes from the rank that owns its cell.
        std::vector<double> parts;
        Surface surface(*flow.tables, gravity);
        for (const auto [j, i] : gauges_.points) {
            const Place at{j, i};
            const Place cell = flow.tables->owner(at);
            if (!flow.strips->owns(cell)) {
                parts.insert(parts.end(), 4, 0);
                continue;
            }
            const auto members = surface.spread_moving(cell, pond_of(flow, cell));
            const Surface::Member& own = *std::ranges::find(members, at, &Surface::Member::at);
            parts.insert(parts.end(), {own.depth, own.velocity[0], own.velocity[1],
                                       flow.tables->ground.z(at) + own.depth});
        }
        std::vector ends{parts.size()};
        for (const Terms& terms : sections_) {
            add_flows(terms, flow, edges, links, dt, parts);
            ends.push_back(parts.size());
        }
        parts = flow.strips->join(std::move(parts));
        const auto part = [&](std::size_t m) { return parts.begin() + static_cast<Index>(m); };
        std::vector row{time};
        row.insert(row.end(), parts.begin(), part(ends[0]));
        for (std::size_t m = 1; m < ends.size(); ++m) {
            row.push_back(std::accumulate(part(ends[m - 1]), part(ends[m]), 0.0));
        }
        table_.add(row);
    }

    void declare(State& state) { table_.declare(state, "gauges"); }

private:
    struct Terms {
        std::vector<std::tuple<Place, std::size_t, double>> faces;
        std::vector<std::tuple<std::size_t, std::size_t, double>> links;
        std::vector<std::pair<std::size_t, double>> edges;
        std::vector<std::tuple<Place, std::size_t, double>> passages;
    };

    void add_flows(const Terms& terms, const Flow<Real>& flow, const Edges<Real>& edges,
                   const LinkFlows& links, double dt, std::vector<double>& parts) const {
        const auto add = [&](Place cell, double discharge) {
            parts.push_back(flow.strips->owns(cell) ? discharge : 0);
        };
        for (const auto& [cell, axis, sign] : terms.faces) {
            const auto [j, i] = cell;
            const double length = flow.grid().face_length(both_axes[axis]);
            const double area = dt > 0 ? flow.area[axis](j, i) : flow.pool(j, i);
            const double film =
                dt > 0 ? flow.film_through(axis, cell) * flow.grid().cell_area() / dt : 0;
            add(cell, sign * ((flow.u[axis](j, i) * area * length) + film));
        }
        for (const auto& [tile, link, sign] : terms.links) {
            add(flow.tables->links[tile][link].end(0),
                sign * links.discharges(0, links.number(tile, link)));
        }
        for (const auto& [face, sign] : terms.edges) {
            add(edges.faces()[face].owner, sign * edges.faces()[face].discharge);
        }
        for (const auto& [cell, passage, sign] : terms.passages) {
            add(cell, sign * structures_->flow_in(passage));
        }
    }

    /// The terrain's faces that a section has, by the row, column and axis of their high cell.
    struct Fence {
        /// How often a straight walk crosses it forwards, less backwards.
        [[nodiscard]] double crossed(Place from, Place to) const {
            const Place way = to - from;
            double sum = 0;
            for (Place at = from; at != to;) {
                const Place gone = at - from;
                const bool along_x = ((2 * std::abs(gone.column)) + 1) * std::abs(way.row) <
                                     ((2 * std::abs(gone.row)) + 1) * std::abs(way.column);
                const Index step = (along_x ? way.column : way.row) > 0 ? 1 : -1;
                const Place next = at + (along_x ? Place{0, step} : Place{step, 0});
                const Place high = step > 0 ? next : at;
                if (const auto found = signs.find({high.row, high.column, along_x ? 0 : 1});
                    found != signs.end()) {
                    sum += static_cast<double>(step * found->second);
                }
                at = next;
            }
            return sum;
        }

        std::map<std::array<Index, 3>, int> signs;
    };

    [[nodiscard]] Terms placed(const std::vector<Gauges::Crossing>& crossings,
                               const Flow<Real>& flow, const Edges<Real>& edges) const {
        const Ground& ground = flow.tables->ground;
        Fence fence;
        Plane<std::uint8_t> near(flow.grid().rows, flow.grid().columns);
        for (const auto& [face, sign] : crossings) {
            const Place at{face.row, face.column};
            const Place high = face.outward > 0 ? at + step_along(face.axis) : at;
            fence.signs[{high.row, high.column, static_cast<Index>(index_of(face.axis))}] +=
                sign * face.outward;
            Area::of(ground.home(at)).widened(3, area_of(flow.grid())).each([&](Place cell) {
                near(cell.row, cell.column) = 1;
            });
        }
        const auto is_near = [&](Place cell) { return near(cell.row, cell.column) != 0; };
        Terms terms;
        area_of(flow.grid()).each([&](Place cell) {
            for (const std::size_t axis : {0, 1}) {
                const Place before = flow.around(cell - step_along(both_axes[axis]));
                if (flow.has(before) && flow.has(cell) && (is_near(before) || is_near(cell))) {
                    add_face(fence, flow, cell, axis, terms);
                }
            }
        });
        for (std::size_t tile = 0; tile < flow.tables->links.size(); ++tile) {
            for (std::size_t m = 0; const Link& link : flow.tables->links[tile]) {
                const double sign = is_near(link.end(0)) ? fence.crossed(ground.anchor(link.end(0)),
                                                                         ground.anchor(link.end(1)))
                                                         : 0;
                if (sign != 0) {
                    terms.links.emplace_back(tile, m, sign);
                }
                ++m;
            }
        }
        for (std::size_t m = 0; const EdgeFace& open : edges.faces()) {
            const Place at = open.place();
            const double sign = is_near(open.owner) ? fence.crossed(ground.anchor(open.owner), at) +
                                                          fence.crossed(at, at + sides[open.way()])
                                                    : 0;
            if (sign != 0) {
                terms.edges.emplace_back(m, sign);
            }
            ++m;
        }
        if (!structures_->empty()) {
            add_passages(fence, ground, structures_->network(), terms);
        }
        return terms;
    }

    /// Those of weirs, gates and bridges. Culverts and pumps go under a section.
    static void add_passages(const Fence& fence, const Ground& ground,
                             const structures::Network& network, Terms& terms) {
        const auto cell = [&](std::size_t end) {
            return Place{network.ends[end].row, network.ends[end].column};
        };
        for (const structures::Member& member : network.members) {
            for (auto m = member.first_passage; member.is_line && m < member.end_passage; ++m) {
                const Place from = cell(network.passages[m].from);
                const Place to = cell(network.passages[m].to);
                if (const double sign = fence.crossed(ground.anchor(from), ground.anchor(to));
                    sign != 0) {
                    terms.passages.emplace_back(from, m, sign);
                }
            }
        }
    }

    /// For the way from the cell before `cell` along an axis, which may be round an edge that
    /// wraps.
    static void add_face(const Fence& fence, const Flow<Real>& flow, Place cell, std::size_t axis,
                         Terms& terms) {
        const Ground& ground = flow.tables->ground;
        const Place beside = cell - step_along(both_axes[axis]);
        const Place before = flow.around(beside);
        const Place from = ground.anchor(before);
        const Place to = ground.anchor(cell);
        const Place period{(before - beside).row * ground.k, (before - beside).column * ground.k};
        const double sign =
            before == beside ? fence.crossed(from, to)
                             : fence.crossed(from, to + period) + fence.crossed(from - period, to);
        if (sign != 0) {
            terms.faces.emplace_back(cell, axis, sign);
        }
    }

    Gauges gauges_;
    const structures::StructureList* structures_ = nullptr;
    std::vector<Terms> sections_;
    GaugeTable table_;
};

}  // namespace thalweg::subgrid
