#include "thalweg/core/communicator.hpp"

#include <algorithm>

#include "thalweg/core/budget.hpp"

namespace thalweg {

Span Communicator::own_rows(Index total) const {
    return {0, total};
}

void Communicator::exchange(HaloRows strip, bool wraps) {
    if (!wraps) {
        return;
    }
    for (Index k = 0; k < strip.halo; ++k) {
        for (const Index j : {-1 - k, strip.rows + k}) {
            std::copy_n(strip.row(wrapped(j, strip.rows)), strip.row_bytes, strip.row(j));
        }
    }
}

double Communicator::max(double value) {
    return value;
}

std::vector<double> Communicator::sum_rows(std::span<const double> table, std::size_t width) {
    std::vector<double> totals(width);
    for (std::size_t column = 0; column < width; ++column) {
        Sum total;
        for (std::size_t k = column; k < table.size(); k += width) {
            if (table[k] != 0) {
                total.add(table[k]);
            }
        }
        totals[column] = total.value();
    }
    return totals;
}

}  // namespace thalweg
