#include "thalweg/surface/voxel_mesh.hpp"

#include <algorithm>
#include <stdexcept>

#include "surface/voxel_liquid.hpp"

namespace thalweg::voxel {

namespace {

/// The voxels of a chunk and of a margin round it, as far as they are in the world.
struct Box {
    Box(Extent extent, Place corner, Place margin)
        : extent(extent),
          x(widened(corner.x, margin.x, extent.columns)),
          y(widened(corner.y, margin.y, extent.rows)),
          z(widened(corner.z, margin.z, extent.layers)) {}

    static Span widened(int first, int margin, int count) {
        return Span{first - margin, first + chunk_side + margin}.within({0, count});
    }

    /// Whether two arrays differ here in any of the bits of `mask`.
    [[nodiscard]] bool differs(std::span<const Byte> a, std::span<const Byte> b, Byte mask) const {
        Byte difference = 0;
        for (Index layer = z.begin; layer < z.end && (difference & mask) == 0; ++layer) {
            for (Index row = y.begin; row < y.end; ++row) {
                const Index first = ((layer * extent.rows) + row) * extent.columns;
                for (Index i = first + x.begin; i < first + x.end; ++i) {
                    difference |= a[i] ^ b[i];
                }
            }
        }
        return (difference & mask) != 0;
    }

    Extent extent;
    Span x;
    Span y;
    Span z;
};

void add_face(std::vector<RockVertex>& faces, Place at, std::size_t axis, int way) {
    for (const auto& [across, along] : {std::pair{0.0F, 0.0F}, {1, 0}, {1, 1}, {0, 1}}) {
        RockVertex vertex{
            {static_cast<float>(at.x), static_cast<float>(at.y), static_cast<float>(at.z)}, {}};
        vertex.point[axis] += static_cast<float>(way > 0);
        vertex.point[(axis + 1) % 3] += across;
        vertex.point[(axis + 2) % 3] += along;
        vertex.normal[axis] = static_cast<float>(way);
        faces.push_back(vertex);
    }
}

/// Faces against other rock are culled, and so is the world's underside.
std::vector<RockVertex> rock_faces(const Volume& grid, Place corner) {
    std::vector<RockVertex> faces;
    for (Index i = 0; i < Index{chunk_side} * chunk_side * chunk_side; ++i) {
        const Place inside = Extent{chunk_side, chunk_side, chunk_side}.place(i);
        const Place at{corner.x + inside.x, corner.y + inside.y, corner.z + inside.z};
        if (!grid.shows_rock(at)) {
            continue;
        }
        for (std::size_t axis = 0; axis < 3; ++axis) {
            for (const int way : {-1, 1}) {
                std::array beside{at.x, at.y, at.z};
                beside[axis] += way;
                if (beside[2] >= 0 && !grid.shows_rock({beside[0], beside[1], beside[2]})) {
                    add_face(faces, at, axis, way);
                }
            }
        }
    }
    return faces;
}

}  // namespace

void Volume::check() const {
    if (std::min({extent.columns, extent.rows, extent.layers}) < 1 ||
        fill.size() != extent.size() || tags.size() != extent.size()) {
        throw std::invalid_argument("a world needs a fill and a tag for each voxel");
    }
}

Mesher::Rebuilt Mesher::update(const Volume& grid) {
    grid.check();
    const bool is_new = grid.extent != extent_;
    extent_ = grid.extent;
    pieces_.resize(extent_.in_chunks().size());
    Rebuilt rebuilt;
    for (Index index = 0; index < std::ssize(pieces_); ++index) {
        const Place chunk = extent_.in_chunks().place(index);
        const Place corner{chunk_side * chunk.x, chunk_side * chunk.y, chunk_side * chunk.z};
        const Box wide(extent_, corner, liquid_margin);
        if (!is_new && !wide.differs(grid.fill, fill_, full) &&
            !wide.differs(grid.tags, tags_, full)) {
            continue;
        }
        pieces_[index].liquid = liquid_faces(grid, corner);
        ++rebuilt.liquid;
        if (is_new ||
            Box(extent_, corner, {1, 1, 1}).differs(grid.tags, tags_, tag::solid | tag::hidden)) {
            pieces_[index].rock = rock_faces(grid, corner);
            ++rebuilt.rock;
        }
    }
    fill_.assign(grid.fill.begin(), grid.fill.end());
    tags_.assign(grid.tags.begin(), grid.tags.end());
    return rebuilt;
}

std::vector<RockVertex> Mesher::rock() const {
    std::vector<RockVertex> all;
    for (const Piece& piece : pieces_) {
        all.insert(all.end(), piece.rock.begin(), piece.rock.end());
    }
    return all;
}

std::vector<LiquidVertex> Mesher::liquid(Part part) const {
    std::vector<LiquidVertex> all;
    for (const Piece& piece : pieces_) {
        const std::vector<LiquidVertex>& faces = piece.liquid[static_cast<Byte>(part)];
        all.insert(all.end(), faces.begin(), faces.end());
    }
    return all;
}

}  // namespace thalweg::voxel
