#pragma once

#include "thalweg/core/grid.hpp"

namespace thalweg {

/// Rows are stored, and skipped when dry, in blocks of this many cells. It is a whole number of
/// vectors on every instruction set, so no kernel has a tail.
inline constexpr Index block_size = 16;

constexpr Index blocks_in(Index columns) {
    return (columns + block_size - 1) / block_size;
}

/// The whole blocks that cover `columns`.
inline Span whole_blocks(Span columns) {
    return {columns.begin / block_size * block_size, blocks_in(columns.end) * block_size};
}

}  // namespace thalweg
