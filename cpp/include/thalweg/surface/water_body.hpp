#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "thalweg/surface/height_field.hpp"

namespace thalweg {

struct WaterBodySettings {
    /// The layers divide the heights from `bottom` to `top` evenly.
    Index layers = 1;
    float bottom = 0;
    float top = 1;
    /// Colours from 0 to 1, at the surface and `fade_depth` below it.
    Vector3 shallow{};
    Vector3 deep{};
    float fade_depth = 1;
    Vector3 sun{};
};

/// RGBA voxels, [z, y, x], of the water between `bed` and `level`. Alpha is the share of the voxel
/// that is water; the colour is lit by the slope of the surface above.
std::vector<std::array<std::uint8_t, 4>> water_body(const HeightField& level,
                                                    std::span<const float> bed,
                                                    const WaterBodySettings& settings);

}  // namespace thalweg
