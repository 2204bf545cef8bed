// The light in a world of voxels, as a 3-D texture with a rim of one voxel of air. Rock holds no
// light, so blending between texels darkens the corners.
#pragma once

#include "thalweg/surface/voxel_mesh.hpp"

namespace thalweg::voxel {

/// The four bytes of a texel.
enum class Channel : Byte { sun, sky, glow, material };

/// In rock, the material is the depth below the turf, from 0, or else one of these.
inline constexpr Byte lake_bed = 254, cooled_lava = 255;

/// Writes the sun and the sky. `sun` points to the sun, in voxels, and upward.
void light_by_day(const Volume& grid, std::array<float, 3> sun, std::span<Byte> texture);

/// These write one channel each, and return whether that changed it.
bool light_by_lava(const Volume& grid, std::span<Byte> texture);
bool choose_materials(const Volume& grid, std::span<Byte> texture);

}  // namespace thalweg::voxel
