#include "thalweg/surface/water_body.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "surface/blend.hpp"
#include "surface/slope.hpp"

namespace thalweg {

std::vector<std::array<std::uint8_t, 4>> water_body(const HeightField& level,
                                                    std::span<const float> bed,
                                                    const WaterBodySettings& settings) {
    if (bed.size() != level.size() || settings.layers < 1) {
        throw std::invalid_argument("a water body needs layers, and a bed that fits its level");
    }
    std::vector<std::array<std::uint8_t, 4>> voxels(level.size() *
                                                    static_cast<std::size_t>(settings.layers));
    const float thickness = (settings.top - settings.bottom) / static_cast<float>(settings.layers);
    const auto is_wet = [&](std::size_t k) { return level.heights()[k] > bed[k]; };
    const auto& sun = settings.sun;
    for (Index j = 0; j < level.rows(); ++j) {
        for (Index i = 0; i < level.columns(); ++i) {
            const std::size_t k = level.index(j, i);
            const auto [east, north] = slope_at(level, j, i, is_wet);
            const float facing = (sun[2] - (east * sun[0]) - (north * sun[1])) /
                                 std::sqrt(1 + (east * east) + (north * north));
            const float glow = is_wet(k) ? 1 + (0.9F * (facing - sun[2])) : 1;
            for (Index layer = 0; layer < settings.layers; ++layer) {
                const float floor = settings.bottom + (static_cast<float>(layer) * thickness);
                const float below = level(j, i) - floor;
                const float share = std::min(below, thickness) - std::max(bed[k] - floor, 0.0F);
                const float depth = ramp(0, settings.fade_depth, below - thickness);
                auto& voxel = voxels[(static_cast<std::size_t>(layer) * level.size()) + k];
                for (std::size_t part = 0; part < 3; ++part) {
                    voxel[part] =
                        as_byte(mix(glow * settings.shallow[part], settings.deep[part], depth));
                }
                voxel[3] = as_byte(share / thickness);
            }
        }
    }
    return voxels;
}

}  // namespace thalweg
