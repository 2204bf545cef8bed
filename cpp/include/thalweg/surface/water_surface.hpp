#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "thalweg/surface/height_field.hpp"

namespace thalweg {

/// The water in each cell, in metres and m/s.
struct WaterCells {
    std::span<const float> depth;
    std::span<const float> u;
    std::span<const float> v;
};

struct SurfaceSettings {
    /// The bed's vertical units in a metre.
    float scale = 1;
    /// Water no deeper than this, in metres, is not drawn.
    float film = 0;
    float gravity = 9.81F;
    /// The speed, in m/s, that the flow map stores as half of its range.
    float half_speed = 1;
    /// The distance from the shore at which its counter is full, in the bed's horizontal units.
    float shore_reach = 1;
    /// Splashes need about this depth, in metres.
    float splash_depth = 1;
};

/// The maps from which water is drawn. Lengths are in the bed's units.
class WaterSurface {
public:
    /// Throws std::invalid_argument unless `water` has a value for each cell of `bed`.
    void update(const HeightField& bed, const WaterCells& water, const SurfaceSettings& settings);

    /// The surface, carried level into the banks; far from water, the bed.
    std::vector<float> level;
    /// A `Cover` for each cell.
    std::vector<std::uint8_t> cover;
    /// The depth beyond the film, which passes through 0 at the shoreline; the two slopes; the bed.
    std::vector<std::array<float, 4>> shape;
    /// The velocity w as 128 + 127 w / (|w| + half_speed); the foam; the shore counter.
    std::vector<std::array<std::uint8_t, 4>> flow;
    /// The x, y and strength (0 to 1) of each splash.
    std::vector<Vector3> splashes;

private:
    void extend_into_banks(const HeightField& bed);
    void drape_streams(const HeightField& bed, const WaterCells& water,
                       const SurfaceSettings& settings);
    void count_from_shore(const HeightField& bed, float reach);
    void describe_flow(const HeightField& bed, const WaterCells& water,
                       const SurfaceSettings& settings);

    /// 0 in the water, and then the number of cells from it.
    std::vector<std::uint8_t> ring_;
    /// 1 in a wet cell that has water all round it.
    std::vector<std::uint8_t> is_open_;
    /// The dry cells that touch water.
    std::vector<std::array<Index, 2>> banks_;
    std::vector<float> from_shore_;
};

}  // namespace thalweg
