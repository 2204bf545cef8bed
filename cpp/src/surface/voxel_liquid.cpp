#include "surface/voxel_liquid.hpp"

#include <algorithm>
#include <cmath>

namespace thalweg::voxel {

namespace {

/// `beyond` is outside the world or cut away: liquid ends there in a sheer face, with no shore.
enum class Kind : Byte { air, rock, beyond, pool, fall };

struct Cell {
    Kind kind = Kind::air;
    Byte fill = 0;
    Byte flow = 0;

    [[nodiscard]] bool is_wet() const { return kind >= Kind::pool; }
    [[nodiscard]] float share() const { return static_cast<float>(fill) / full; }
};

/// The corners of a voxel's top, anticlockwise. Side i runs from corner i to the next.
constexpr std::array<Place, 4> corners{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
constexpr std::array<Place, 4> outward{{{0, -1}, {1, 0}, {0, 1}, {-1, 0}}};
/// A film is drawn this thick, or it would be lost in the rock beneath.
constexpr float thinnest = 0.04F;

Place operator+(Place a, Place b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
Place lifted(Place at, int layers) {
    return {at.x, at.y, at.z + layers};
}

/// A voxel as one liquid sees it; the other liquid counts as air.
Cell classify(const Volume& grid, Place at, Byte lava) {
    if (!grid.extent.contains(at)) {
        return {at.z < 0 ? Kind::rock : Kind::beyond};
    }
    const std::size_t index = grid.extent.index(at);
    const Byte bits = grid.tags[index];
    if ((bits & (tag::hidden | tag::solid)) != 0) {
        return {(bits & tag::hidden) != 0 ? Kind::beyond : Kind::rock};
    }
    if (grid.fill[index] == 0 || (bits & tag::lava) != lava) {
        return {};
    }
    const Byte flow = bits & tag::flow;
    const std::size_t below = at.z > 0 ? grid.extent.index(lifted(at, -1)) : index;
    // A pool that is being drawn from below has gaps until the next tick's fall closes them.
    const bool is_held_up = grid.fill[below] + grid.fill[index] > full && flow != tag::down &&
                            (grid.tags[below] & tag::flow) != tag::down;
    const bool stands = at.z == 0 || (grid.tags[below] & tag::solid) != 0 || is_held_up;
    return {stands ? Kind::pool : Kind::fall, grid.fill[index], flow};
}

/// One liquid in and around a chunk. A vertex is named by the voxel whose low corner it is.
class Patch {
public:
    Patch(const Volume& grid, Place corner, Byte lava)
        : low_{corner.x - liquid_margin.x, corner.y - liquid_margin.y, corner.z - reach},
          cells_(size.size()) {
        for (int z = 0; z < size.layers; ++z) {
            for (int y = 0; y < size.rows; ++y) {
                for (int x = 0; x < size.columns; ++x) {
                    cells_[size.index({x, y, z})] = classify(grid, low_ + Place{x, y, z}, lava);
                }
            }
        }
    }

    [[nodiscard]] const Cell& at(Place place) const {
        return cells_[size.index({place.x - low_.x, place.y - low_.y, place.z - low_.z})];
    }

    void add_pool(Place place, std::vector<LiquidVertex>& tops,
                  std::vector<LiquidVertex>& sides) const {
        const Kind over = at(lifted(place, 1)).kind;
        if (over != Kind::pool && (over != Kind::rock || at(place).fill < full)) {
            for (const Place corner : corners) {
                tops.push_back(surface_at(place + corner, Kind::pool));
            }
        }
        for (std::size_t side = 0; side < corners.size(); ++side) {
            const Kind beside = at(place + outward[side]).kind;
            if (beside == Kind::pool || beside == Kind::rock) {
                continue;
            }
            const float surface = static_cast<float>(place.z) + column(place, 1);
            for (const auto& [corner, is_top] : ring(side)) {
                LiquidVertex vertex = surface_at(place + corner, Kind::pool);
                vertex.point[2] = is_top ? vertex.point[2] : static_cast<float>(place.z);
                vertex.depth = std::max(surface - vertex.point[2], 0.0F);
                vertex.slope = facing(side);
                sides.push_back(vertex);
            }
        }
    }

    void add_fall(Place place, std::vector<LiquidVertex>& faces) const {
        const Kind under = at(lifted(place, -1)).kind;
        const auto vertex_at = [&](Place corner, bool is_top, std::array<float, 2> looking) {
            const Place own = place + corner;
            LiquidVertex vertex = surface_at(own, Kind::fall);
            // A stream narrows with its fill, and joins the layer above without a seam.
            narrow(vertex, is_top && is_covered(own, Kind::fall) ? lifted(own, 1) : own);
            if (!is_top) {
                vertex.point[2] =
                    static_cast<float>(place.z - static_cast<int>(under == Kind::pool));
            }
            vertex.slope = looking;
            return vertex;
        };
        for (const bool is_top : {true, false}) {
            if (!at(lifted(place, is_top ? 1 : -1)).is_wet()) {
                for (const Place corner : corners) {
                    faces.push_back(vertex_at(corner, is_top, {}));
                }
            }
        }
        for (std::size_t side = 0; side < corners.size(); ++side) {
            const Cell& beside = at(place + outward[side]);
            // A stream that only passes a pool stands above it; one that leaves it is level with
            // it.
            const bool is_open = beside.kind == Kind::pool
                                     ? at(lifted(place, 1)).is_wet() && beside.fill < full
                                     : beside.kind != Kind::fall && beside.kind != Kind::rock;
            if (is_open) {
                for (const auto& [corner, is_top] : ring(side)) {
                    faces.push_back(vertex_at(corner, is_top, facing(side)));
                }
            }
        }
    }

private:
    /// The layers kept above and below the chunk. Each is classified by the one beneath it.
    static constexpr int reach = liquid_margin.z - 1;
    static constexpr Extent size{chunk_side + (2 * liquid_margin.x),
                                 chunk_side + (2 * liquid_margin.y), chunk_side + (2 * reach)};

    /// The four voxels that share a vertex.
    static std::array<Place, 4> around(Place vertex) {
        return {vertex + Place{-1, -1}, vertex + Place{0, -1}, vertex + Place{-1, 0}, vertex};
    }
    static std::array<std::pair<Place, bool>, 4> ring(std::size_t side) {
        const Place next = corners[(side + 1) % corners.size()];
        return {{{corners[side], false}, {next, false}, {next, true}, {corners[side], true}}};
    }
    static std::array<float, 2> facing(std::size_t side) {
        return {static_cast<float>(outward[side].x), static_cast<float>(outward[side].y)};
    }

    /// The pool in this voxel and in those above it (`way` 1) or below (−1), as far as is kept.
    [[nodiscard]] float column(Place place, int way) const {
        float sum = 0;
        for (int step = 0; step <= reach && at(place).kind == Kind::pool; ++step, place.z += way) {
            sum += at(place).share();
        }
        return sum;
    }

    [[nodiscard]] bool is_covered(Place vertex, Kind kind) const {
        return std::ranges::any_of(around(vertex), [&](Place cell) {
            const Cell& over = at(lifted(cell, 1));
            return at(cell).kind == kind &&
                   (kind == Kind::pool ? over.kind == kind : over.is_wet());
        });
    }

    /// Its height is the mean fill of the open voxels that share it.
    [[nodiscard]] LiquidVertex surface_at(Place place, Kind kind) const {
        const auto is_open = [&](Place cell) {
            return at(cell).is_wet() || at(cell).kind == Kind::air;
        };
        const auto cells = around(place);
        LiquidVertex vertex{};
        float height = 0;
        float count = 0;
        for (const Place cell : cells) {
            height += at(cell).share();
            vertex.depth += column(cell, -1);
            count += static_cast<float>(is_open(cell));
        }
        const auto rise = [&](std::size_t from, std::size_t to) {
            const bool is_known = is_open(cells[from]) && is_open(cells[to]);
            return is_known ? (at(cells[to]).share() - at(cells[from]).share()) / 2 : 0;
        };
        height = is_covered(place, kind) ? 1 : std::max(height / count, thinnest);
        vertex.point = {static_cast<float>(place.x), static_cast<float>(place.y),
                        static_cast<float>(place.z) + height};
        vertex.depth = std::max(vertex.depth / count, height);
        vertex.slope = {rise(0, 1) + rise(2, 3), rise(0, 2) + rise(1, 3)};
        survey(place, vertex);
        return vertex;
    }

    /// Counts the shore, the flow and the falls in the 4 × 4 voxels round a vertex.
    void survey(Place place, LiquidVertex& vertex) const {
        constexpr float each = 1.0F / 16;
        for (int y = -2; y < 2; ++y) {
            for (int x = -2; x < 2; ++x) {
                const Cell& cell = at(place + Place{x, y});
                const Cell& over = at(place + Place{x, y, 1});
                const Place flow = toward({}, cell.flow);
                vertex.shore_contacts += static_cast<float>(cell.kind <= Kind::rock);
                vertex.flow[0] += each * static_cast<float>(flow.x);
                vertex.flow[1] += each * static_cast<float>(flow.y);
                vertex.churn += over.kind == Kind::fall ? 0.5F * std::sqrt(over.share()) : 0;
                vertex.churn += cell.kind == Kind::fall ? each : 0;
            }
        }
        vertex.churn = std::min(vertex.churn, 1.0F);
    }

    /// Draws a vertex of a fall in from the air beside it, by the fill at `place`.
    void narrow(LiquidVertex& vertex, Place place) const {
        const auto cells = around(place);
        const auto is = [&](Kind kind, Place cell) { return at(cell).kind == kind; };
        float fill = 0;
        float count = 0;
        for (const Place cell : cells) {
            fill += at(cell).share();
            count += static_cast<float>(at(cell).is_wet());
        }
        vertex.depth = fill / count;
        if (std::ranges::any_of(cells, [&](Place cell) { return is(Kind::pool, cell); })) {
            return;
        }
        for (std::size_t axis = 0; axis < 2; ++axis) {
            const Place step = axis == 0 ? Place{1, 0} : Place{0, 1};
            const Place back{-step.x, -step.y};
            int pull = 0;
            bool is_backed = true;
            for (const Place low : {cells[0], cells[2 - axis]}) {
                const Place high = low + step;
                if (is(Kind::air, low) && is(Kind::fall, high)) {
                    ++pull;
                    is_backed &= !is(Kind::air, high + step);
                } else if (is(Kind::fall, low) && is(Kind::air, high)) {
                    --pull;
                    is_backed &= !is(Kind::air, low + back);
                }
            }
            // With air on both sides, each may come only half-way.
            vertex.point[axis] += static_cast<float>(std::clamp(pull, -1, 1)) *
                                  (is_backed ? 0.8F : 0.45F) * (1 - std::sqrt(vertex.depth));
        }
    }

    Place low_;
    std::vector<Cell> cells_;
};

}  // namespace

LiquidFaces liquid_faces(const Volume& grid, Place corner) {
    std::array<std::vector<Place>, 2> water_and_lava;
    for (Index i = 0; i < Index{chunk_side} * chunk_side * chunk_side; ++i) {
        const Place at = corner + Extent{chunk_side, chunk_side, chunk_side}.place(i);
        if (grid.extent.contains(at) && grid.fill[grid.extent.index(at)] > 0) {
            water_and_lava[(grid.tags[grid.extent.index(at)] & tag::lava) / tag::lava].push_back(
                at);
        }
    }
    LiquidFaces faces;
    for (const Byte lava : {Byte{0}, tag::lava}) {
        const std::vector<Place>& wet = water_and_lava[lava / tag::lava];
        if (wet.empty()) {
            continue;
        }
        const auto part = [&](Part wanted) -> auto& {
            return faces[static_cast<Byte>(lava == 0 ? wanted : Part::lava)];
        };
        const Patch patch(grid, corner, lava);
        for (const Place at : wet) {
            if (patch.at(at).kind == Kind::pool) {
                patch.add_pool(at, part(Part::tops), part(Part::sides));
            } else if (patch.at(at).kind == Kind::fall) {
                patch.add_fall(at, part(Part::falls));
            }
        }
    }
    return faces;
}

}  // namespace thalweg::voxel
