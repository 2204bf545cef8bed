#include "thalweg/forcing/pattern.hpp"

#include <stdexcept>
#include <utility>

namespace thalweg {

void check_fit(const Grid& grid, std::size_t rows, std::size_t columns, const Pattern& where) {
    const bool uniform = rows == 1 && columns == 1;
    const Index map_rows = where.held ? where.held->count : grid.rows;
    const bool mapped = std::cmp_equal(rows, map_rows) && std::cmp_equal(columns, grid.columns);
    if (!(uniform || mapped) || where.first_row < 0 || where.rows(grid).end > grid.rows ||
        where.first_column < 0 || where.columns(grid).end > grid.columns) {
        throw std::invalid_argument("values or weights do not fit the grid");
    }
}

}  // namespace thalweg
