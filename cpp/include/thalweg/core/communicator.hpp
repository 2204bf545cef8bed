#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "thalweg/core/grid.hpp"

namespace thalweg {

/// A strip's rows in memory: `rows` of its own, with `halo` more before and after them.
struct HaloRows {
    std::byte* first = nullptr;
    Index row_bytes = 0;
    Index rows = 0;
    Index halo = 0;

    [[nodiscard]] std::byte* row(Index j) const { return first + (j * row_bytes); }
};

/// Joins the strips of a grid. Every rank makes the same calls in the same order.
/// This class is the single rank that owns every row; a transport overrides all four methods.
class Communicator {
public:
    Communicator() = default;
    Communicator(const Communicator&) = delete;
    Communicator& operator=(const Communicator&) = delete;
    virtual ~Communicator() = default;

    /// The rows, out of `total`, that this rank owns.
    [[nodiscard]] virtual Span own_rows(Index total) const;

    /// Fills the halos from the neighbouring strips. Unless the grid `wraps`, those beyond its
    /// ends are left alone.
    virtual void exchange(HaloRows strip, bool wraps);

    [[nodiscard]] virtual double max(double value);

    /// Column sums of a table with `width` values for each row. They are added from the grid's
    /// first row to its last, so the bits do not depend on how it is split.
    [[nodiscard]] virtual std::vector<double> sum_rows(std::span<const double> table,
                                                       std::size_t width);
};

}  // namespace thalweg
