// The grid is cut into square tiles, and each takes every first, second, fourth... vertex. Where
// two tiles meet, the finer moves its vertices onto the coarser's.
#include "thalweg/surface/mesh.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "surface/blend.hpp"

namespace thalweg {

namespace {

/// Even a level sheet has this many quads across, for the waves that the vertex shader adds.
constexpr Index fewest_quads = 28;
constexpr Index smallest_tile = 8;
constexpr Index largest_tile = 32;

struct Vertex {
    Index j = 0;
    Index i = 0;
    bool operator==(const Vertex&) const = default;
};

struct Tile {
    /// Its first and last vertices.
    Vertex from;
    Vertex to;
    /// Cells in a quad's side; 0 if it is not drawn.
    Index stride = 0;
    float distance = 0;
    bool has_hole = false;
    float covered_share = 0;
};

class Triangulator {
public:
    Triangulator(const HeightField& field, std::span<const std::uint8_t> cover)
        : field_(field),
          cover_(cover),
          widest_(std::clamp(static_cast<Index>(std::bit_floor(static_cast<std::size_t>(
                                 std::max(field.columns(), field.rows()) / fewest_quads))),
                             Index{1}, largest_tile)),
          side_(std::max(widest_, smallest_tile)),
          across_((field.columns() + side_ - 2) / side_),
          along_((field.rows() + side_ - 2) / side_) {}

    Sheet run(const Viewpoint& viewpoint, float base) {
        for (Index row = 0; row < along_; ++row) {
            for (Index column = 0; column < across_; ++column) {
                tiles_.push_back(survey({row * side_, column * side_}, viewpoint, base));
            }
        }
        constexpr int most_tries = 8;
        sheet_.tolerance = viewpoint.tolerance;
        for (int tries = 0; coarsen() > viewpoint.most_triangles && tries < most_tries; ++tries) {
            sheet_.tolerance *= 1.4F;
        }
        for (const Tile& tile : tiles_) {
            if (tile.stride > 0) {
                emit(tile, base);
            }
        }
        return std::move(sheet_);
    }

private:
    [[nodiscard]] Cover cover(Index j, Index i) const {
        return cover_.empty() ? Cover::full : static_cast<Cover>(cover_[field_.index(j, i)]);
    }

    /// The outermost vertices lie on the frame, not half a cell inside it.
    [[nodiscard]] Vector3 position(Vertex v) const {
        const auto placed = [](Index k, Index count, float centre, float size) {
            const float inner = k == 0 ? 0 : centre;
            return k == count - 1 ? size : inner;
        };
        return {placed(v.i, field_.columns(), field_.x(v.i), field_.width()),
                placed(v.j, field_.rows(), field_.y(v.j), field_.length()), field_(v.j, v.i)};
    }

    [[nodiscard]] Vertex reach(Vertex from, Index cells) const {
        return {std::min(from.j + cells, field_.rows() - 1),
                std::min(from.i + cells, field_.columns() - 1)};
    }

    [[nodiscard]] Index covered(Vertex from, Vertex to) const {
        Index count = 0;
        for (Index j = from.j; j <= to.j; ++j) {
            for (Index i = from.i; i <= to.i; ++i) {
                count += static_cast<Index>(cover(j, i) == Cover::full);
            }
        }
        return count;
    }

    [[nodiscard]] Tile survey(Vertex from, const Viewpoint& viewpoint, float base) const {
        Tile tile{.from = from, .to = reach(from, side_)};
        const Index cells = (tile.to.j - from.j + 1) * (tile.to.i - from.i + 1);
        tile.covered_share = static_cast<float>(covered(from, tile.to)) / static_cast<float>(cells);
        if (tile.covered_share == 0) {
            return tile;
        }
        Vector3 low = position(from);
        Vector3 high = position(tile.to);
        low[2] = std::numeric_limits<float>::max();
        high[2] = base;
        for (Index j = from.j; j <= tile.to.j; ++j) {
            for (Index i = from.i; i <= tile.to.i; ++i) {
                low[2] = std::min(low[2], field_(j, i));
                high[2] = std::max(high[2], field_(j, i));
                tile.has_hole |= std::isnan(field_(j, i));
            }
        }
        const bool has_wall = tile.has_hole || from.i == 0 || from.j == 0 ||
                              tile.to.i == field_.columns() - 1 || tile.to.j == field_.rows() - 1;
        low[2] = has_wall ? base : low[2];

        // The tile is in sight if the sphere round it touches the cone of the picture.
        float radius = 0;
        float range = 0;
        float ahead = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const float eye = viewpoint.eye[axis];
            const float offset = ((low[axis] + high[axis]) / 2) - eye;
            const float gap = std::max({low[axis] - eye, eye - high[axis], 0.0F});
            radius += (high[axis] - low[axis]) * (high[axis] - low[axis]) / 4;
            range += offset * offset;
            ahead += offset * viewpoint.forward[axis];
            tile.distance += gap * gap;
        }
        tile.distance = std::sqrt(tile.distance);
        const float aside = std::sqrt(std::max(range - (ahead * ahead), 0.0F));
        const float outside =
            (aside * std::cos(viewpoint.half_angle)) - (ahead * std::sin(viewpoint.half_angle));
        tile.stride = outside <= std::sqrt(radius) ? 1 : 0;
        return tile;
    }

    /// Whether the two triangles from `a` to `b` pass within `error` of every height between.
    [[nodiscard]] bool fits(Vertex a, Vertex b, float error) const {
        const float south_west = field_(a.j, a.i);
        const float south_east = field_(a.j, b.i);
        const float north_west = field_(b.j, a.i);
        const float twist = field_(b.j, b.i) + south_west - south_east - north_west;
        const float per_column = 1 / static_cast<float>(b.i - a.i);
        for (Index j = a.j; j <= b.j; ++j) {
            const float north = static_cast<float>(j - a.j) / static_cast<float>(b.j - a.j);
            const float west = mix(south_west, north_west, north);
            bool strays = false;
            for (Index i = a.i; i <= b.i; ++i) {
                const float east = static_cast<float>(i - a.i) * per_column;
                const float z =
                    west + (east * (south_east - south_west)) + (std::min(east, north) * twist);
                strays |= std::abs(z - field_(j, i)) > error && cover(j, i) != Cover::none;
            }
            if (strays) {
                return false;
            }
        }
        return true;
    }

    [[nodiscard]] bool fits(const Tile& tile, Index stride) const {
        for (Index j = tile.from.j; j < tile.to.j; j += stride) {
            for (Index i = tile.from.i; i < tile.to.i; i += stride) {
                if (!fits({j, i}, reach({j, i}, stride), sheet_.tolerance * tile.distance)) {
                    return false;
                }
            }
        }
        return true;
    }

    /// Gives each tile the widest stride that fits, and estimates the number of triangles.
    Index coarsen() {
        float triangles = 0;
        for (Tile& tile : tiles_) {
            if (tile.stride == 0) {
                continue;
            }
            Index stride = tile.has_hole ? 1 : widest_;
            while (stride > tile.stride && !fits(tile, stride)) {
                stride /= 2;
            }
            tile.stride = stride;
            const Index quads = (side_ / stride) * (side_ / stride);
            triangles += 2 * static_cast<float>(quads) * saturate(2 * tile.covered_share);
        }
        return static_cast<Index>(triangles);
    }

    [[nodiscard]] Index stride_at(Index row, Index column) const {
        const bool exists = row >= 0 && row < along_ && column >= 0 && column < across_;
        return exists ? tiles_[static_cast<std::size_t>((row * across_) + column)].stride : 0;
    }

    [[nodiscard]] Vertex stitched(const Tile& tile, Vertex v) const {
        const Index row = tile.from.j / side_;
        const Index column = tile.from.i / side_;
        const bool on_row = v.j == tile.from.j || v.j == tile.to.j;
        const bool on_column = v.i == tile.from.i || v.i == tile.to.i;
        if (on_row && !on_column) {
            const Index other = stride_at(row + (v.j == tile.from.j ? -1 : 1), column);
            v.i -= v.i % std::max(other, tile.stride);
        } else if (on_column && !on_row) {
            const Index other = stride_at(row, column + (v.i == tile.from.i ? -1 : 1));
            v.j -= v.j % std::max(other, tile.stride);
        }
        return v;
    }

    /// Whether the quad one cell wide from this vertex is on the grid and clear of holes.
    [[nodiscard]] bool is_solid(Index j, Index i) const {
        return j >= 0 && i >= 0 && j < field_.rows() - 1 && i < field_.columns() - 1 &&
               !std::isnan(field_(j, i) + field_(j, i + 1) + field_(j + 1, i) +
                           field_(j + 1, i + 1));
    }

    void emit(const Tile& tile, float base) {
        numbers_.assign(static_cast<std::size_t>((side_ + 1) * (side_ + 1)), -1);
        for (Index j = tile.from.j; j < tile.to.j; j += tile.stride) {
            for (Index i = tile.from.i; i < tile.to.i; i += tile.stride) {
                const Vertex far = reach({j, i}, tile.stride);
                const std::array corners{stitched(tile, {j, i}), stitched(tile, {j, far.i}),
                                         stitched(tile, far), stitched(tile, {far.j, i})};
                const Vertex near{std::min(corners[0].j, corners[1].j),
                                  std::min(corners[0].i, corners[3].i)};
                if (!is_solid(j, i) || (tile.covered_share < 1 && covered(near, far) == 0)) {
                    continue;
                }
                add_triangle(tile, {corners[0], corners[1], corners[2]});
                add_triangle(tile, {corners[0], corners[2], corners[3]});
                // South, east, north and west: a wall stands where there is no quad beyond.
                const std::array open{!is_solid(j - 1, i), !is_solid(j, far.i), !is_solid(far.j, i),
                                      !is_solid(j, i - 1)};
                for (std::size_t side = 0; side < 4; ++side) {
                    if (open[side]) {
                        add_wall(corners[side], corners[(side + 1) % 4], base);
                    }
                }
            }
        }
    }

    void add_triangle(const Tile& tile, std::array<Vertex, 3> corners) {
        if (corners[0] == corners[1] || corners[1] == corners[2] || corners[0] == corners[2]) {
            return;
        }
        auto& triangle = sheet_.top.triangles.emplace_back();
        for (std::size_t k = 0; k < 3; ++k) {
            const auto [j, i] = corners[k];
            auto& number = numbers_[static_cast<std::size_t>(((j - tile.from.j) * (side_ + 1)) + i -
                                                             tile.from.i)];
            if (number < 0) {
                number = static_cast<std::int32_t>(sheet_.top.points.size());
                sheet_.top.points.push_back(position(corners[k]));
            }
            triangle[k] = number;
        }
    }

    void add_wall(Vertex from, Vertex to, float base) {
        auto& [points, triangles] = sheet_.walls;
        const auto first = static_cast<std::int32_t>(points.size());
        const Vector3 left = position(from);
        const Vector3 right = position(to);
        points.insert(points.end(),
                      {left, {left[0], left[1], base}, {right[0], right[1], base}, right});
        triangles.push_back({first, first + 1, first + 2});
        triangles.push_back({first, first + 2, first + 3});
    }

    const HeightField& field_;
    std::span<const std::uint8_t> cover_;
    /// The widest stride, the cells in a tile's side, and the tiles along x and y.
    Index widest_;
    Index side_;
    Index across_;
    Index along_;
    std::vector<Tile> tiles_;
    /// The mesh's number for each vertex of the tile in hand, or -1.
    std::vector<std::int32_t> numbers_;
    Sheet sheet_;
};

}  // namespace

Sheet triangulate(const HeightField& field, std::span<const std::uint8_t> cover,
                  const Viewpoint& viewpoint, float base) {
    if (!cover.empty() && cover.size() != field.size()) {
        throw std::invalid_argument("the cover does not fit the height field");
    }
    return Triangulator(field, cover).run(viewpoint, base);
}

}  // namespace thalweg
