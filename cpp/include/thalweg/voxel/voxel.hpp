// A voxel is two bytes: a fill from 0 to 255, and a tag.
#pragma once

#include <cstddef>
#include <cstdint>

#include "thalweg/core/grid.hpp"

namespace thalweg::voxel {

using Byte = std::uint8_t;

inline constexpr int full = 255;
/// The voxels along each side of a chunk.
inline constexpr int chunk_side = 16;

enum class Liquid : Byte { water = 1, lava = 2 };

/// The bits of a tag. A voxel without liquid has none but `solid` and `cooled`.
namespace tag {
/// The low three bits are the flow vector: 0, or one of these.
inline constexpr Byte down = 1, east = 4, west = 5, north = 6, south = 7;
inline constexpr Byte flow = 7;
inline constexpr Byte lava = 8;
/// All of the voxel's liquid has only just come, and it does not spread yet.
inline constexpr Byte fresh = 16;
inline constexpr Byte solid = 32;
/// Stone that was lava.
inline constexpr Byte cooled = 64;
/// Only in drawing: the voxel is cut away.
inline constexpr Byte hidden = 128;
}  // namespace tag

struct Place {
    int x = 0;
    int y = 0;
    int z = 0;
};

/// The size of a world. Its arrays are `[z, y, x]`, with layer 0 the lowest.
struct Extent {
    int columns = 0;
    int rows = 0;
    int layers = 0;

    bool operator==(const Extent&) const = default;

    [[nodiscard]] std::size_t size() const { return index({0, 0, layers}); }
    [[nodiscard]] std::size_t index(Place at) const {
        return static_cast<std::size_t>((((Index{at.z} * rows) + at.y) * columns) + at.x);
    }
    [[nodiscard]] Place place(Index index) const {
        return {static_cast<int>(index % columns), static_cast<int>(index / columns % rows),
                static_cast<int>(index / columns / rows)};
    }
    [[nodiscard]] bool contains(Place at) const {
        return at.x >= 0 && at.x < columns && at.y >= 0 && at.y < rows && at.z >= 0 &&
               at.z < layers;
    }
    [[nodiscard]] Extent in_chunks() const {
        const auto count = [](int voxels) { return (voxels + chunk_side - 1) / chunk_side; };
        return {count(columns), count(rows), count(layers)};
    }
};

/// The neighbour that a flow vector points to.
inline Place toward(Place at, Byte flow) {
    return {at.x + static_cast<int>(flow == tag::east) - static_cast<int>(flow == tag::west),
            at.y + static_cast<int>(flow == tag::north) - static_cast<int>(flow == tag::south),
            at.z - static_cast<int>(flow == tag::down)};
}

}  // namespace thalweg::voxel
