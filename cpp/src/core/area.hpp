#pragma once

#include <array>

#include "thalweg/core/grid.hpp"

namespace thalweg {

/// A cell, by its row and column.
struct Place {
    Index row = 0;
    Index column = 0;

    bool operator==(const Place&) const = default;
    Place operator+(Place by) const { return {row + by.row, column + by.column}; }
    Place operator-(Place by) const { return {row - by.row, column - by.column}; }
};

inline constexpr std::array both_axes{Axis::x, Axis::y};
/// West, east, south and north.
inline constexpr std::array<Place, 4> sides{{{0, -1}, {0, 1}, {-1, 0}, {1, 0}}};

constexpr std::size_t index_of(Axis axis) {
    return axis == Axis::x ? 0 : 1;
}

constexpr Place step_along(Axis axis) {
    return axis == Axis::x ? Place{0, 1} : Place{1, 0};
}

/// A rectangle of cells.
struct Area {
    Span rows;
    Span columns;

    static Area of(Place at) { return {{at.row, at.row + 1}, {at.column, at.column + 1}}; }

    [[nodiscard]] std::size_t size() const {
        return static_cast<std::size_t>(rows.size() * columns.size());
    }
    [[nodiscard]] bool contains(Place at) const {
        return rows.contains(at.row) && columns.contains(at.column);
    }
    [[nodiscard]] std::size_t index(Place at) const {
        return static_cast<std::size_t>(((at.row - rows.begin) * columns.size()) + at.column -
                                        columns.begin);
    }
    [[nodiscard]] Area widened(Index by, const Area& limit) const {
        return {Span{rows.begin - by, rows.end + by}.within(limit.rows),
                Span{columns.begin - by, columns.end + by}.within(limit.columns)};
    }
    template <class Visit>
    void each(Visit visit) const {
        for (Index j = rows.begin; j < rows.end; ++j) {
            for (Index i = columns.begin; i < columns.end; ++i) {
                visit(Place{j, i});
            }
        }
    }
};

inline Area area_of(const Grid& grid) {
    return {{0, grid.rows}, {0, grid.columns}};
}

}  // namespace thalweg
