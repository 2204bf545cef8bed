// The faces of the liquid in one chunk.
#pragma once

#include "thalweg/surface/voxel_mesh.hpp"

namespace thalweg::voxel {

/// How far beyond a chunk the voxels lie that shape its liquid's faces.
inline constexpr Place liquid_margin{2, 2, 8};

[[nodiscard]] LiquidFaces liquid_faces(const Volume& grid, Place corner);

}  // namespace thalweg::voxel
