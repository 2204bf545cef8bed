// The light in a world of voxels, as a 3-D texture with a rim of one voxel of air. Rock holds no
// light, so blending between texels darkens the corners.
#pragma once

#include "thalweg/surface/voxel_mesh.hpp"

namespace thalweg::voxel {

/// The four bytes of a texel.
enum class Channel : Byte { sun, sky, glow, material };

/// In rock, the material is the depth below the top of its column, from 0, or else this.
inline constexpr Byte cooled_lava = 255;

/// Writes all but the glow. `sun` points to the sun, in voxels, and upward.
void light_by_day(const Volume& grid, std::array<float, 3> sun, std::span<Byte> texture);

/// Writes the glow of lava, and returns whether that changed it.
bool light_by_lava(const Volume& grid, std::span<Byte> texture);

}  // namespace thalweg::voxel
