#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "thalweg/surface/height_field.hpp"

namespace thalweg {

struct Mesh {
    std::vector<Vector3> points;
    std::vector<std::array<std::int32_t, 3>> triangles;
};

/// What a mesh owes a cell: nothing, the right height, or triangles all round it too.
enum class Cover : std::uint8_t { none, fringe, full };

struct Viewpoint {
    Vector3 eye{};
    /// A unit vector.
    Vector3 forward{};
    /// The angle from `forward` to a corner of the picture, in radians.
    float half_angle = 0;
    /// The error in height to allow, as a share of the distance from the eye.
    float tolerance = 0;
    /// The tolerance grows until there are about this many triangles, or it can save no more.
    Index most_triangles = 0;
};

struct Sheet {
    Mesh top;
    /// Upright faces under the rim, and under the rims of holes.
    Mesh walls;
    /// The tolerance that was met.
    float tolerance = 0;
};

/// Triangles over a height field, without cracks, and no finer than the viewpoint needs. `cover`
/// has a `Cover` for each cell, or is empty for all of them. The walls go down to `base`.
Sheet triangulate(const HeightField& field, std::span<const std::uint8_t> cover,
                  const Viewpoint& viewpoint, float base);

}  // namespace thalweg
