#include "thalweg/surface/ground_light.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "surface/blend.hpp"
#include "surface/slope.hpp"

namespace thalweg {

namespace {

/// For each cell, the steepest rise to the ground that lies towards (east, north), a unit vector.
/// The samples' distance grows by `growth` each time, up to `reach`.
std::vector<float> horizon(const HeightField& ground, float east, float north, float growth,
                           float reach) {
    std::vector<float> steepest(ground.size(), 0);
    const float cell = 1 / std::max(std::abs(east) / ground.dx(), std::abs(north) / ground.dy());
    for (Index cells = 1; static_cast<float>(cells) * cell < reach;
         cells = std::max(cells + 1, static_cast<Index>(static_cast<float>(cells) * growth))) {
        const Index di = std::lround(static_cast<float>(cells) * cell * east / ground.dx());
        const Index dj = std::lround(static_cast<float>(cells) * cell * north / ground.dy());
        const float per_distance = 1 / std::hypot(static_cast<float>(di) * ground.dx(),
                                                  static_cast<float>(dj) * ground.dy());
        const Span rows = Span{0, ground.rows()}.within({-dj, ground.rows() - dj});
        const Span columns = Span{0, ground.columns()}.within({-di, ground.columns() - di});
        for (Index j = rows.begin; j < rows.end; ++j) {
            for (Index i = columns.begin; i < columns.end; ++i) {
                float& rise = steepest[ground.index(j, i)];
                rise = std::max(rise, (ground(j + dj, i + di) - ground(j, i)) * per_distance);
            }
        }
    }
    return steepest;
}

}  // namespace

std::vector<std::array<float, 4>> light_ground(const HeightField& ground, Vector3 sun) {
    const float size = std::max(ground.width(), ground.length());
    const float level_part = std::hypot(sun[0], sun[1]);
    std::vector<std::array<float, 4>> light(ground.size(), {0, 0, 1, 1});
    if (level_part > 1e-3F) {
        const auto rise = horizon(ground, sun[0] / level_part, sun[1] / level_part, 1.2F, size / 2);
        const float sun_rise = sun[2] / level_part;
        for (std::size_t k = 0; k < light.size(); ++k) {
            light[k][2] = ramp(1.2F * sun_rise, 0.8F * sun_rise, rise[k]);
        }
    }
    constexpr int bearings = 8;
    for (int bearing = 0; bearing < bearings; ++bearing) {
        const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(bearing) / bearings;
        const auto rise = horizon(ground, std::cos(angle), std::sin(angle), 2, size / 8);
        for (std::size_t k = 0; k < light.size(); ++k) {
            light[k][3] -= rise[k] / std::sqrt(1 + (rise[k] * rise[k])) / bearings;
        }
    }
    const auto is_ground = [&](std::size_t k) { return !std::isnan(ground.heights()[k]); };
    for (Index j = 0; j < ground.rows(); ++j) {
        for (Index i = 0; i < ground.columns(); ++i) {
            if (const std::size_t k = ground.index(j, i); is_ground(k)) {
                std::ranges::copy(slope_at(ground, j, i, is_ground), light[k].begin());
            }
        }
    }
    return light;
}

}  // namespace thalweg
