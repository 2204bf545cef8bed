#pragma once

#include <limits>
#include <stdexcept>

#include "core/area.hpp"
#include "core/strip.hpp"
#include "device/printing/program.hpp"

namespace thalweg::device {

/// Where a strip's cells are in each plane on a device, and the tiles that launches cover it with.
/// Ghost cells lie all round, for the rows of other ranks and for an edge that wraps.
struct Layout {
    static constexpr Index ghosts = 8;

    explicit Layout(const Strip& strip)
        : own{{0, strip.rows()}, {0, strip.columns()}},
          margin(strip.halo > 0 ? ghosts : 0),
          tile_height(std::max(margin, Index{1})),
          tile_width(lanes_in_tile / tile_height),
          // One tile more all round, so that every tile has neighbours.
          tiles_across(((strip.columns() + ghosts - 1) / tile_width) + 4),
          tiles(tiles_across * (((strip.rows() + (2 * margin) - 1) / tile_height) + 3)),
          stride((tiles_across - 2) * tile_width),
          origin((2 * margin * stride) + (2 * tile_width)),
          size(origin + ((strip.rows() + (2 * margin)) * stride)) {
        if (size > std::numeric_limits<std::int32_t>::max()) {
            throw std::invalid_argument("a device takes fewer than 2^31 cells; use more ranks");
        }
    }

    [[nodiscard]] Area whole() const {
        return {{-margin, own.rows.end + margin}, {-ghosts, own.columns.end + ghosts}};
    }
    [[nodiscard]] std::int32_t place(Place cell) const {
        return static_cast<std::int32_t>(origin + (cell.row * stride) + cell.column);
    }
    [[nodiscard]] Place cell_at(std::int32_t place) const {
        return {(place - origin) / stride, (place - origin) % stride};
    }
    /// The tiles, by row and column, that cover some cells.
    [[nodiscard]] Area tiles_over(const Area& cells) const {
        const auto row = [&](Index j) { return ((j + margin) / tile_height) + 1; };
        const auto column = [&](Index i) { return ((i + tile_width) / tile_width) + 1; };
        return {{row(cells.rows.begin), row(cells.rows.end - 1) + 1},
                {column(cells.columns.begin), column(cells.columns.end - 1) + 1}};
    }

    Area own;
    /// The ghost rows on each side.
    Index margin;
    Index tile_height;
    Index tile_width;
    Index tiles_across;
    Index tiles;
    Index stride;
    Index origin;
    Index size;
};

}  // namespace thalweg::device
