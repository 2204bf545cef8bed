// Pressure: each connected body of standing liquid moves toward one level.
#pragma once

#include <cstdint>
#include <vector>

#include "voxel/connected_pieces.hpp"

namespace thalweg::voxel {

class Levelling {
public:
    explicit Levelling(const World& world)
        : stacks_(world.chunks.size() / world.chunk_counts.layers) {}

    /// Levels every body that reaches into a stack that has changed.
    void level(World& world, std::int64_t tick, Team& team);

private:
    struct Piece {
        Index stack;
        std::uint32_t number;

        /// The order of pieces depends on the voxels alone, and not on which chunks are awake.
        [[nodiscard]] std::pair<Index, std::uint32_t> rank() const { return {stack, number}; }
    };

    struct Link {
        std::uint32_t own;
        Piece other;
    };

    struct Stack {
        /// Kept until the stack changes, so that bodies reach across sleeping chunks.
        ConnectedPieces pieces;
        /// These two are for one tick, and are empty until a body reaches the stack.
        std::vector<Byte> seen;
        std::vector<Link> links;
    };

    void visit(const World& world, Index index);
    /// Returns false if the piece is in a body already.
    bool join(const World& world, Piece piece);
    void find_rest_of_body(const World& world);
    void level_body(World& world, std::int64_t tick) const;
    template <class Visit>
    void for_each_surface(Visit visit) const;

    std::vector<Stack> stacks_;
    std::vector<Index> visited_;
    std::vector<Piece> body_;
};

}  // namespace thalweg::voxel
