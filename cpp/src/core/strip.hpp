#pragma once

#include "thalweg/core/grid.hpp"

namespace thalweg {

/// The rows of a grid that one rank owns. Its own rows count from 0; halo rows lie either side.
struct Strip {
    Grid grid;
    Span owned;
    Index halo = 0;
    bool wraps_x = false;
    bool wraps_y = false;

    [[nodiscard]] Index rows() const { return owned.size(); }
    [[nodiscard]] Index columns() const { return grid.columns; }
    /// Whether other ranks have some of the grid's rows.
    [[nodiscard]] bool is_split() const { return rows() < grid.rows; }
    [[nodiscard]] std::size_t cells() const { return static_cast<std::size_t>(rows() * columns()); }
    [[nodiscard]] bool owns(Index row) const { return 0 <= row && row < rows(); }

    /// The grid's row for one of the strip's; beyond an edge that does not wrap, it is off the
    /// grid.
    [[nodiscard]] Index grid_row(Index row) const {
        return wraps_y ? wrapped(owned.begin + row, grid.rows) : owned.begin + row;
    }
    [[nodiscard]] bool on_grid(Index row) const {
        return Span{0, grid.rows}.contains(grid_row(row));
    }

    /// Calls visit(row, column) for each of the strip's own cells, in order.
    template <class Visit>
    void each_cell(Visit visit) const {
        for (Index j = 0; j < rows(); ++j) {
            for (Index i = 0; i < columns(); ++i) {
                visit(j, i);
            }
        }
    }
};

}  // namespace thalweg
