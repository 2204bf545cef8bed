#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/area.hpp"
#include "shallow_water/subgrid/tables/barriers.hpp"
#include "thalweg/shallow_water/subgrid.hpp"

namespace thalweg::subgrid {

/// For each of some cells, the terrain cell whose level is the cell's own.
struct Anchors {
    explicit Anchors(const Area& of) : cells(of), places(of.size()) {}

    [[nodiscard]] Place at(Place cell) const {
        const auto [row, column] = places[cells.index(cell)];
        return {row, column};
    }
    void set(Place cell, Place anchor) {
        places[cells.index(cell)] = {static_cast<std::int32_t>(anchor.row),
                                     static_cast<std::int32_t>(anchor.column)};
    }

    Area cells;
    std::vector<std::array<std::int32_t, 2>> places;
};

/// The terrain's faces that a boundary may open, sorted: a row, a column, and one of `sides`.
using Outlets = std::vector<std::array<Index, 3>>;

/// The terrain, and how the model's cells lie on it. A remnant of less than half a cell joins the
/// last row or column, since a sliver would hold too little to pass its flow.
struct Ground {
    Ground(const Grid& fine, Index across, SharedValues elevations, SharedValues roughness)
        : terrain(fine),
          cells(fine),
          k(across),
          bed(std::move(elevations)),
          manning(std::move(roughness)) {
        cells.rows = std::max((fine.rows + (k / 2)) / k, Index{1});
        cells.columns = std::max((fine.columns + (k / 2)) / k, Index{1});
        cells.dx *= static_cast<double>(k);
        cells.dy *= static_cast<double>(k);
    }

    [[nodiscard]] double at(CellValues map, Place at) const {
        return map[map.size() == 1
                       ? 0
                       : static_cast<std::size_t>((at.row * terrain.columns) + at.column)];
    }
    [[nodiscard]] double z(Place place) const { return at(bed.values, place); }
    /// Without friction it is too small to matter.
    [[nodiscard]] double n(Place place) const { return std::max(at(manning.values, place), 1e-9); }
    /// The same as `z`, but infinite outside the domain.
    [[nodiscard]] double wall_or_z(Place place) const {
        return area_of(terrain).contains(place) && !std::isnan(z(place)) ? z(place) : never;
    }
    /// Whether a structure stands between a terrain cell and the next on one of its `sides`.
    [[nodiscard]] bool is_barred(Place at, Place side) const {
        const Place high = side.row + side.column > 0 ? at + side : at;
        return barriers &&
               barriers->is_shut(high.row, high.column, side.row == 0 ? Axis::x : Axis::y);
    }
    /// A bit for each of the `sides` that is.
    [[nodiscard]] unsigned barred_sides(Place at) const {
        unsigned barred = 0;
        for (std::size_t s = 0; barriers && s < sides.size(); ++s) {
            barred |= is_barred(at, sides[s]) ? 1U << s : 0;
        }
        return barred;
    }
    /// The ground on one side, which is infinite beyond the domain or a structure.
    [[nodiscard]] double beside(Place at, Place side) const {
        return is_barred(at, side) ? never : wall_or_z(at + side);
    }
    [[nodiscard]] bool is_outlet(Place at, std::size_t side) const {
        return outlets && wall_or_z(at + sides[side]) == never &&
               std::ranges::binary_search(*outlets,
                                          std::array{at.row, at.column, static_cast<Index>(side)});
    }
    /// A terrain cell's share of a model's cell.
    [[nodiscard]] double share() const { return 1 / static_cast<double>(k * k); }

    /// The cell that a terrain cell lies in, and the terrain cells that lie in some cells.
    [[nodiscard]] Place home(Place at) const {
        return {std::min(at.row / k, cells.rows - 1), std::min(at.column / k, cells.columns - 1)};
    }
    [[nodiscard]] Area under(const Area& area) const {
        const auto fine = [&](Span span, Index count, Index fine_count) {
            return Span{span.begin * k, span.end == count ? fine_count : span.end * k};
        };
        return {fine(area.rows, cells.rows, terrain.rows),
                fine(area.columns, cells.columns, terrain.columns)};
    }
    [[nodiscard]] Area under(Place cell) const { return under(Area::of(cell)); }

    [[nodiscard]] Place anchor(Place cell) const { return anchors->at(cell); }

    Grid terrain;
    Grid cells;
    Index k;
    SharedValues bed;
    SharedValues manning;
    /// The tables choose them.
    std::shared_ptr<const Anchors> anchors;
    /// Null without any.
    std::shared_ptr<const Barriers> barriers;
    std::shared_ptr<const Outlets> outlets;
};

}  // namespace thalweg::subgrid
