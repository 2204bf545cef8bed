#include "boundaries/perimeter.hpp"

#include <array>
#include <cmath>
#include <queue>
#include <utility>

namespace thalweg {

namespace {

struct Direction {
    Index north;
    Index east;
    Axis axis;
    Side side;
};

constexpr std::array<Direction, 4> directions{{
    {.north = 0, .east = -1, .axis = Axis::x, .side = Side::west},
    {.north = 0, .east = 1, .axis = Axis::x, .side = Side::east},
    {.north = -1, .east = 0, .axis = Axis::y, .side = Side::south},
    {.north = 1, .east = 0, .axis = Axis::y, .side = Side::north},
}};

std::span<const Direction> directions_on(const Grid& grid) {
    return std::span(directions).first(2 * static_cast<std::size_t>(grid.dimensions));
}

bool touches_exterior(const Strip& strip, const Plane<Region>& ground, Index j, Index i) {
    return std::ranges::any_of(directions_on(strip.grid), [&](const Direction& to) {
        return !Span{0, strip.grid.rows}.contains(strip.owned.begin + j + to.north) ||
               !Span{0, strip.columns()}.contains(i + to.east) ||
               ground(j + to.north, i + to.east) == Region::exterior;
    });
}

void flood(const Strip& strip, Plane<Region>& ground, Index row, Index column) {
    std::queue<std::pair<Index, Index>> front;
    const auto reach = [&](Index j, Index i) {
        if (strip.owns(j) && Span{0, strip.columns()}.contains(i) && ground(j, i) == Region::hole) {
            ground(j, i) = Region::exterior;
            front.emplace(j, i);
        }
    };
    for (reach(row, column); !front.empty(); front.pop()) {
        const auto [j, i] = front.front();
        for (const Direction& to : directions) {
            reach(j + to.north, i + to.east);
        }
    }
}

}  // namespace

void mark_exterior(const Strip& strip, Plane<Region>& ground, Communicator& communicator) {
    // Each pass floods this strip; a flood that reaches a neighbour's needs another.
    for (bool spread = true; spread;) {
        spread = false;
        ground.exchange(communicator, strip.wraps_y);
        strip.each_cell([&](Index j, Index i) {
            if (ground(j, i) == Region::hole && touches_exterior(strip, ground, j, i)) {
                flood(strip, ground, j, i);
                spread = true;
            }
        });
        spread = communicator.max(spread ? 1 : 0) > 0;
    }
}

std::vector<PerimeterFace> find_perimeter(const Strip& strip, const Plane<Region>& ground) {
    std::vector<PerimeterFace> perimeter;
    const auto look = [&](Index j, Index i, const Direction& to) {
        const Face face{
            .row = j, .column = i, .axis = to.axis, .outward = to.north + to.east > 0 ? 1 : -1};
        const Index column = strip.wraps_x ? wrapped(i + to.east, strip.columns()) : i + to.east;
        if (!strip.on_grid(j + to.north) || !Span{0, strip.columns()}.contains(column)) {
            perimeter.push_back({.face = face, .side = to.side});
        } else if (ground(j + to.north, column) == Region::exterior) {
            perimeter.push_back({.face = face, .side = Side::nodata});
        }
    };
    const Index margin = std::max(strip.halo - 1, Index{0});
    for (Index j = -margin; j < strip.rows() + margin; ++j) {
        for (Index i = 0; i < strip.columns(); ++i) {
            if (ground(j, i) == Region::domain) {
                for (const Direction& to : directions_on(strip.grid)) {
                    look(j, i, to);
                }
            }
        }
    }
    return perimeter;
}

std::vector<Index> cells_beside_exterior(const Grid& grid, CellValues bed,
                                         const std::shared_ptr<Communicator>& communicator) {
    const Strip strip{.grid = grid, .owned = communicator->own_rows(grid.rows), .halo = 1};
    Plane<Region> ground(strip, Region::hole);
    ground.assign(
        bed, [](Index, Index, double z) { return std::isnan(z) ? Region::hole : Region::domain; });
    mark_exterior(strip, ground, *communicator);
    std::vector<Index> cells;
    for (const PerimeterFace& perimeter : find_perimeter(strip, ground)) {
        if (perimeter.side == Side::nodata) {
            cells.push_back((perimeter.face.row * grid.columns) + perimeter.face.column);
        }
    }
    return cells;
}

}  // namespace thalweg
