// The rules between neighbouring voxels. Each acts on the chunks that are awake, and gives what it
// would give on every chunk, in any order.
#pragma once

#include <cstdint>

#include "voxel/world.hpp"

namespace thalweg::voxel {

struct Nature {
    /// A voxel that holds less than this loses a unit in each tick.
    Byte evaporation_threshold;
    /// The most that pressure moves a surface in a tick.
    Byte levelling_rate;
};

inline constexpr Nature water_nature{.evaporation_threshold = 4, .levelling_rate = 16};
inline constexpr Nature lava_nature{.evaporation_threshold = 2, .levelling_rate = 2};

/// The rules that draw random numbers. Each has a stream of its own in every tick.
enum class Draw : Byte { order, amounts, fronts, remainder, springs, drips };

inline std::uint64_t stream(Draw draw, std::int64_t tick) {
    return (8 * static_cast<std::uint64_t>(tick)) + static_cast<Byte>(draw);
}

/// Lava that touches water becomes stone; but a falling drip may only be lost.
void quench(World& world, std::int64_t tick, Team& team);

/// Thin liquid evaporates, and then all of it falls. No water may be touching lava.
void evaporate_and_fall(World& world, Team& team);

/// Liquid that has not fallen goes to lower neighbours, in the order of its flow vector.
void spread(World& world, std::int64_t tick, Team& team);

}  // namespace thalweg::voxel
