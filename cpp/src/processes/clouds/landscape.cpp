#include "processes/clouds/landscape.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <unordered_set>

namespace thalweg {

namespace {

/// Open water is at least this deep, in metres, and level to this share of its depth a cell.
constexpr double least_depth = 0.05;
constexpr double levelness = 0.05;

/// The neighbours' values in the row beyond each end of a strip; NaN beyond the grid.
class RowsBeyond {
public:
    template <class Value>
    RowsBeyond(Index cells, Index columns, Value value, Communicator& communicator)
        : cells_(cells),
          columns_(columns),
          rows_(static_cast<std::size_t>(4 * columns), std::numeric_limits<double>::quiet_NaN()) {
        double* edges = rows_.data() + columns;
        for (Index i = 0; i < columns; ++i) {
            edges[i] = value(i);
            edges[columns + i] = value(cells - columns + i);
        }
        communicator.exchange({.first = reinterpret_cast<std::byte*>(edges),
                               .row_bytes = columns * Index{sizeof(double)},
                               .rows = 2,
                               .halo = 1},
                              false);
    }

    /// `cell` counts from the strip's first.
    double operator()(Index cell) const {
        const Index place = cell < 0 ? cell + columns_ : cell - cells_ + (3 * columns_);
        return rows_[static_cast<std::size_t>(place)];
    }

private:
    Index cells_;
    Index columns_;
    std::vector<double> rows_;
};

template <class Visit>
void each_neighbour(Index columns, Index cell, Visit visit) {
    for (const Index step : {Index{-1}, Index{1}}) {
        if (Span{0, columns}.contains((cell % columns) + step)) {
            visit(cell + step);
        }
        visit(cell + (step * columns));
    }
}

bool is_standing(const Landscape& land, const RowsBeyond& levels, Index columns, Index cell) {
    const double depth = land.depth[static_cast<std::size_t>(cell)];
    bool standing = depth > least_depth && !std::isnan(land.level(cell));
    each_neighbour(columns, cell, [&](Index other) {
        const bool is_own = Span{0, std::ssize(land.bed)}.contains(other);
        const double drop = land.level(cell) - (is_own ? land.level(other) : levels(other));
        standing = standing && !(drop > levelness * depth);
    });
    return standing;
}

}  // namespace

bool is_open_water(const Grid& grid, const Landscape& land, Index row, Index column,
                   double least_area, Communicator& communicator) {
    const Index cells = std::ssize(land.bed);
    const Index columns = grid.columns;
    const RowsBeyond levels(
        cells, columns, [&](Index cell) { return land.level(cell); }, communicator);
    std::vector<Index> body;
    std::unordered_set<Index> members;
    const auto reach = [&](Index cell) {
        if (Span{0, cells}.contains(cell) && !members.contains(cell) &&
            is_standing(land, levels, columns, cell)) {
            members.insert(cell);
            body.push_back(cell);
        }
    };
    const auto area = [&](double count) { return count * grid.cell_area(); };
    reach(((row - communicator.own_rows(grid.rows).begin) * columns) + column);
    // Each pass floods this strip; a flood that reaches a neighbour's needs another.
    std::size_t next = 0;
    for (double before = 0;;) {
        while (next < body.size() && area(static_cast<double>(body.size())) < least_area) {
            each_neighbour(columns, body[next++], reach);
        }
        const std::array own{static_cast<double>(body.size())};
        const double count = communicator.sum_rows(own, 1)[0];
        if (count == before || area(count) >= least_area) {
            return count > before;
        }
        before = count;
        const RowsBeyond flooded(
            cells, columns, [&](Index cell) { return members.contains(cell) ? 1 : 0; },
            communicator);
        for (Index i = 0; i < columns; ++i) {
            if (flooded(i - columns) > 0) {
                reach(i);
            }
            if (flooded(cells + i) > 0) {
                reach(cells - columns + i);
            }
        }
    }
}

}  // namespace thalweg
