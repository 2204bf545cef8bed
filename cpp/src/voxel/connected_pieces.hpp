// The liquid that stands in one stack of chunks, in connected pieces.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "voxel/world.hpp"

namespace thalweg::voxel {

/// The top of liquid that stands on rock: full voxels, and then perhaps one that is not. Falling
/// liquid stands on nothing, so it carries no pressure.
struct Surface {
    /// In units above the world's floor.
    std::int32_t level;
    Byte pillar;
    /// How far it may sink and rise in a tick, which is never past the end of its voxel.
    Byte spare;
    Byte room;

    /// Its move toward `target`.
    [[nodiscard]] int change(int target) const {
        return std::clamp(target - level, -int{spare}, int{room});
    }
};

/// The layers that standing liquid wets.
struct Column {
    std::uint16_t floor;
    std::uint16_t top;
    Byte lava;
    /// Its place along a side of the stack, if it is in a `ConnectedPieces::rim`.
    Byte along;
    std::uint32_t piece;
};

struct ConnectedPieces {
    /// Piece after piece.
    std::vector<Surface> surfaces;
    /// Where each piece's surfaces end, and its `tag::lava` or 0.
    std::vector<std::uint32_t> ends;
    std::vector<Byte> lava;
    /// The columns along the east, west, north and south sides, in order.
    std::array<std::vector<Column>, 4> rim;

    [[nodiscard]] std::span<const Surface> piece(std::size_t index) const {
        const std::size_t first = index == 0 ? 0 : ends[index - 1];
        return std::span(surfaces).subspan(first, ends[index] - first);
    }
};

[[nodiscard]] ConnectedPieces connected_pieces(std::span<const Chunk> stack, bool evaporation);

/// The highest layer that liquid up to `level` wets.
inline int top_layer(int level) {
    return (level - 1) / full;
}

/// Calls `join` for each pair, from two rising lists, that wets one layer with one liquid.
template <class Join>
void for_each_contact(std::span<const Column> these, std::span<const Column> those, Join join) {
    for (auto a = these.begin(), b = those.begin(); a != these.end() && b != those.end();) {
        if (a->along == b->along && a->floor <= b->top && b->floor <= a->top &&
            a->lava == b->lava) {
            join(*a, *b);
        }
        if ((a->along << 16) + a->top < (b->along << 16) + b->top) {
            ++a;
        } else {
            ++b;
        }
    }
}

}  // namespace thalweg::voxel
