#include "thalweg/surface/height_field.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "surface/blend.hpp"

namespace thalweg {

HeightField::HeightField(std::span<const float> heights, Index columns, float dx, float dy)
    : heights_(heights), columns_(columns), dx_(dx), dy_(dy) {
    const Index cells = std::ssize(heights);
    if (columns < 2 || cells < 2 * columns || cells % columns != 0 || !(dx > 0) || !(dy > 0)) {
        throw std::invalid_argument("a height field needs 2 × 2 cells or more, of a positive size");
    }
    rows_ = cells / columns;
}

float HeightField::at(float x, float y) const {
    const bool on_grid = x >= 0 && x <= width() && y >= 0 && y <= length();
    if (!on_grid) {
        return std::numeric_limits<float>::quiet_NaN();
    }
    const float across = (x / dx_) - 0.5F;
    const float along = (y / dy_) - 0.5F;
    const Index i = std::min(static_cast<Index>(across), columns_ - 2);
    const Index j = std::min(static_cast<Index>(along), rows_ - 2);
    const float east = saturate(across - static_cast<float>(i));
    const auto& z = *this;
    return mix(mix(z(j, i), z(j, i + 1), east), mix(z(j + 1, i), z(j + 1, i + 1), east),
               saturate(along - static_cast<float>(j)));
}

std::optional<Vector3> HeightField::hit(Vector3 origin, Vector3 direction) const {
    const auto along = [&](float t) {
        return Vector3{origin[0] + (t * direction[0]), origin[1] + (t * direction[1]),
                       origin[2] + (t * direction[2])};
    };
    const auto clearance = [&](float t) {
        const auto [x, y, z] = along(t);
        return z - at(x, y);
    };
    // The stretch of the ray that lies over the grid; a plumb line gets a generous one.
    float enter = 0;
    float leave = 100 * (std::abs(origin[2]) + width() + length());
    const std::array size{width(), length()};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        const float pace = direction[axis] == 0 ? 1e-20F : direction[axis];
        const float near = -origin[axis] / pace;
        const float far = (size[axis] - origin[axis]) / pace;
        enter = std::max(enter, std::min(near, far));
        leave = std::min(leave, std::max(near, far));
    }
    constexpr int steps = 400;
    constexpr int halvings = 24;
    float above = std::numeric_limits<float>::quiet_NaN();
    for (int step = 0; step <= steps && enter < leave; ++step) {
        float t = mix(enter, leave, static_cast<float>(step) / steps);
        const float gap = clearance(t);
        if (gap <= 0 && !std::isnan(above)) {
            for (int k = 0; k < halvings; ++k) {
                const float middle = (above + t) / 2;
                (clearance(middle) > 0 ? above : t) = middle;
            }
            return along(t);
        }
        above = gap > 0 ? t : std::numeric_limits<float>::quiet_NaN();
    }
    return std::nullopt;
}

}  // namespace thalweg
