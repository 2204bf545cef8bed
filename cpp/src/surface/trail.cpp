#include "thalweg/surface/trail.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "surface/blend.hpp"

namespace thalweg {

void stamp_trail(std::span<float> map, Index columns, std::array<float, 2> from,
                 std::array<float, 2> to, std::array<float, 2> radius) {
    if (columns < 1 || !(radius[0] > 0) || !(radius[1] > 0)) {
        throw std::invalid_argument("a trail needs a map and a positive radius");
    }
    const auto touched = [&](std::size_t axis, Index count) {
        const auto cell = [&](float place) {
            const auto size = static_cast<float>(count);
            return static_cast<Index>(saturate(place / size) * size);
        };
        return Span{cell(std::min(from[axis], to[axis]) - radius[axis]),
                    cell(std::max(from[axis], to[axis]) + radius[axis] + 1)};
    };
    const Span across = touched(0, columns);
    const Span along = touched(1, std::ssize(map) / columns);
    // From here on, lengths are in radii.
    const float east = (to[0] - from[0]) / radius[0];
    const float north = (to[1] - from[1]) / radius[1];
    for (Index j = along.begin; j < along.end; ++j) {
        for (Index i = across.begin; i < across.end; ++i) {
            const float x = (static_cast<float>(i) + 0.5F - from[0]) / radius[0];
            const float y = (static_cast<float>(j) + 0.5F - from[1]) / radius[1];
            const float t =
                saturate(((x * east) + (y * north)) / ((east * east) + (north * north)));
            float& value = map[static_cast<std::size_t>((j * columns) + i)];
            value = std::max(value, 1 - std::hypot(x - (t * east), y - (t * north)));
        }
    }
}

}  // namespace thalweg
