// Meshes of a world of voxels. Lengths are in voxels, from the world's low corner.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "thalweg/voxel/voxel.hpp"

namespace thalweg::voxel {

/// A world's two `[z, y, x]` arrays. Voxels with `tag::hidden` are not drawn.
struct Volume {
    Extent extent;
    std::span<const Byte> fill;
    std::span<const Byte> tags;

    /// Whether there is rock to be seen; false outside the world.
    [[nodiscard]] bool shows_rock(Place at) const {
        return extent.contains(at) &&
               (tags[extent.index(at)] & (tag::solid | tag::hidden)) == tag::solid;
    }
    /// Throws std::invalid_argument unless the arrays fit the extent.
    void check() const;
};

/// Four in a row make a face.
struct RockVertex {
    std::array<float, 3> point;
    std::array<float, 3> normal;
};

struct LiquidVertex {
    std::array<float, 3> point;
    /// On a top, of the liquid beneath; on a side, below the surface; on a fall, its mean fill.
    float depth;
    /// On a top, the slopes to the east and the north; elsewhere, the way that the face looks.
    std::array<float, 2> slope;
    /// The mean of the flow vectors nearby.
    std::array<float, 2> flow;
    /// From 0 to 1: how much is falling on this place, or over an edge from it.
    float churn;
    /// How many of the 4 × 4 voxels round the vertex are rock or air.
    float shore_contacts;
};

/// Water in the air is drawn apart from that in pools, as one can see through it.
enum class Part : Byte { tops, sides, falls, lava };
using LiquidFaces = std::array<std::vector<LiquidVertex>, 4>;

/// Keeps a mesh for each chunk, and rebuilds those that a change has reached.
class Mesher {
public:
    struct Rebuilt {
        int rock = 0;
        int liquid = 0;
    };

    /// Returns the number of chunks that it rebuilt.
    Rebuilt update(const Volume& grid);

    [[nodiscard]] std::vector<RockVertex> rock() const;
    [[nodiscard]] std::vector<LiquidVertex> liquid(Part part) const;

private:
    struct Piece {
        std::vector<RockVertex> rock;
        LiquidFaces liquid;
    };

    Extent extent_;
    std::vector<Byte> fill_;
    std::vector<Byte> tags_;
    std::vector<Piece> pieces_;
};

}  // namespace thalweg::voxel
