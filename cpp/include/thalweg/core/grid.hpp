#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace thalweg {

using Index = std::ptrdiff_t;

/// The half-open range [begin, end) of rows or columns.
struct Span {
    Index begin = 0;
    Index end = 0;

    [[nodiscard]] Index size() const { return end - begin; }
    [[nodiscard]] bool empty() const { return end <= begin; }
    [[nodiscard]] bool contains(Index i) const { return begin <= i && i < end; }
    [[nodiscard]] Span within(Span other) const {
        return {std::max(begin, other.begin), std::min(end, other.end)};
    }
};

enum class Axis : std::uint8_t { x, y };

/// A regular grid of cells. A 1-D grid is one row, a metre wide.
struct Grid {
    int dimensions = 2;
    Index columns = 0;
    Index rows = 1;
    double dx = 1;
    double dy = 1;
    double west = 0;
    double south = 0;

    [[nodiscard]] double cell_area() const { return dx * dy; }
    [[nodiscard]] double spacing(Axis axis) const { return axis == Axis::x ? dx : dy; }
    [[nodiscard]] double face_length(Axis axis) const { return axis == Axis::x ? dy : dx; }
    [[nodiscard]] double finest_spacing() const { return dimensions == 1 ? dx : std::min(dx, dy); }
};

/// One side of one cell. `outward` is +1 for the east or north side, -1 for west or south.
struct Face {
    Index row = 0;
    Index column = 0;
    Axis axis = Axis::x;
    int outward = 1;
};

/// `i` brought into [0, n) by whole periods.
inline Index wrapped(Index i, Index n) {
    return ((i % n) + n) % n;
}

}  // namespace thalweg
