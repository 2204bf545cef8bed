// Pressure: each connected body of standing liquid moves toward one level.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "voxel/world.hpp"

namespace thalweg::voxel {

/// Liquid that stands on rock in one column: full voxels, and then perhaps one that is not.
/// Falling liquid is in no such column, so it carries no pressure.
struct Standing {
    /// Its surface, in units above the world's floor.
    std::int32_t level;
    std::uint16_t floor;
    /// How far the surface may rise in a tick.
    Byte room;
    Byte lava : 4;
    bool seen : 1;
};

class Levelling {
public:
    explicit Levelling(const World& world)
        : stacks_(world.chunks.size() / world.chunk_counts.layers) {}

    /// Levels every body that reaches into a stack that has changed.
    void level(World& world, std::int64_t tick, Team& team);

private:
    /// A stack's standing liquid, kept until the stack changes, so bodies cross sleeping chunks.
    struct Stack {
        std::vector<Standing> columns;
        /// Where each pillar's entries begin; empty if there are none.
        std::vector<std::uint32_t> first;
        bool visited = false;
    };

    struct Member {
        std::int32_t level;
        std::uint16_t x;
        std::uint16_t y;
        std::uint16_t floor;
        /// How far the surface may sink and rise in this tick.
        Byte spare;
        Byte room;

        /// Its move toward `target`.
        [[nodiscard]] int change(int target) const {
            return std::clamp(target - level, -int{spare}, int{room});
        }
    };

    void survey(World& world, Index index);
    [[nodiscard]] std::span<Standing> standing_at(const World& world, int x, int y);
    void join(const World& world, Standing& column, int x, int y);
    void find_body(const World& world, Standing& start, int x, int y);
    void level_body(World& world, Byte lava, std::int64_t tick);

    std::vector<Stack> stacks_;
    std::vector<Member> body_;
    std::vector<Index> visited_stacks_;
};

}  // namespace thalweg::voxel
