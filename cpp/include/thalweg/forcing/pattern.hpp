#pragma once

#include <optional>

#include "thalweg/core/array.hpp"
#include "thalweg/core/grid.hpp"

namespace thalweg {

/// The rows of a map that one of several ranks holds: its strip and the halos, which run on round
/// the grid's `total` rows.
struct HeldRows {
    Index first = 0;
    Index count = 0;
    Index total = 0;
    /// The rows of a pattern's window, on all ranks together.
    Index window_rows = 0;
};

/// Where something acts: weights on a window of the grid, or 1 everywhere if there are none.
struct Pattern {
    SharedArray<2> weights;
    Index first_row = 0;
    Index first_column = 0;
    /// If set, the weights and any map of values that goes with them have just these rows.
    std::optional<HeldRows> held = std::nullopt;

    [[nodiscard]] Span rows(const Grid& grid) const {
        return held ? Span{first_row, first_row + held->window_rows}
                    : extent(0, first_row, grid.rows);
    }
    [[nodiscard]] Span columns(const Grid& grid) const {
        return extent(1, first_column, grid.columns);
    }

    /// Where a row of the grid is in a map of values.
    [[nodiscard]] Index map_row(Index row) const {
        return held ? wrapped(row - held->first, held->total) : row;
    }

    /// The weights from a cell inside the window eastward, or null if all are 1.
    [[nodiscard]] const double* from(Index row, Index column) const {
        const Index stored_row = held ? map_row(row) : row - first_row;
        return weights ? &(*weights)(stored_row, column - first_column) : nullptr;
    }

    [[nodiscard]] double at(const Grid& grid, Index row, Index column) const {
        if (!rows(grid).contains(row) || !columns(grid).contains(column)) {
            return 0;
        }
        return weights ? *from(row, column) : 1;
    }

private:
    [[nodiscard]] Span extent(std::size_t axis, Index first, Index whole) const {
        return weights ? Span{first, first + static_cast<Index>(weights->shape()[axis])}
                       : Span{0, whole};
    }
};

/// Throws std::invalid_argument unless values with this many rows and columns are one number or a
/// map of the grid, and `where` lies inside the grid.
void check_fit(const Grid& grid, std::size_t rows, std::size_t columns, const Pattern& where);

}  // namespace thalweg
