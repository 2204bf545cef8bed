#include "thalweg/surface/voxel_light.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace thalweg::voxel {

namespace {

constexpr std::size_t channels = 4;
/// The share of light, out of 256, that passes from a voxel to the next.
constexpr int sky_reach = 228;
constexpr int glow_reach = 204;

template <class Visit>
void for_each_place(Extent extent, Visit visit) {
    std::size_t index = 0;
    for (int z = 0; z < extent.layers; ++z) {
        for (int y = 0; y < extent.rows; ++y) {
            for (int x = 0; x < extent.columns; ++x) {
                visit(Place{x, y, z}, index++);
            }
        }
    }
}

Extent with_rim(const Volume& grid, std::span<const Byte> texture) {
    grid.check();
    const Extent extent{grid.extent.columns + 2, grid.extent.rows + 2, grid.extent.layers + 2};
    if (texture.size() != channels * extent.size()) {
        throw std::invalid_argument("the light's texture does not fit the world");
    }
    return extent;
}

/// Where light can go: the world's open voxels, and its rim.
struct Room {
    Room(const Volume& grid, std::span<const Byte> texture) : extent(with_rim(grid, texture)) {
        open.assign(extent.size(), full);
        for_each_place(grid.extent, [&](Place at, std::size_t) {
            open[texel(at)] = grid.shows_rock(at) ? 0 : full;
        });
    }

    [[nodiscard]] std::size_t texel(Place in_world) const {
        return extent.index({in_world.x + 1, in_world.y + 1, in_world.z + 1});
    }

    /// Carries light round corners, by sweeps up and down the array.
    void flood(std::vector<Byte>& light, int reach) const {
        const Index row = extent.columns;
        const Index layer = row * extent.rows;
        const Index end = std::ssize(light) - layer;
        for (const Index way : {-1, 1, -1, 1}) {
            for (Index i = way > 0 ? layer : end - 1; i >= layer && i < end; i += way) {
                const int near =
                    std::max({light[i - way], light[i - (way * row)], light[i - (way * layer)]});
                light[i] = std::max<Byte>(light[i], (near * reach / 256) & open[i]);
            }
        }
    }

    /// Brings light down layer by layer. `from_above` reads the layer over a place.
    template <class Gather>
    [[nodiscard]] std::vector<Byte> shine(Gather from_above) const {
        std::vector<Byte> light = open;
        for (int z = extent.layers - 2; z >= 0; --z) {
            const auto above = [&](int x, int y) -> float {
                return extent.contains({x, y, z + 1}) ? light[extent.index({x, y, z + 1})] : full;
            };
            for_each_place({extent.columns, extent.rows, 1}, [&](Place at, std::size_t) {
                at.z = z;
                if (Byte& own = light[extent.index(at)]; own != 0) {
                    own = static_cast<Byte>(std::lrint(from_above(at, above)));
                }
            });
        }
        return light;
    }

    /// Whether a ray meets rock as it climbs one layer, and goes `run` voxels across.
    [[nodiscard]] bool blocks(Place from, std::array<float, 2> run) const {
        const int steps = static_cast<int>(std::max(std::abs(run[0]), std::abs(run[1])));
        for (int step = 1; step <= steps; ++step) {
            const float share = static_cast<float>(step) / static_cast<float>(steps + 1);
            const Place at{from.x + static_cast<int>(std::lrint(share * run[0])),
                           from.y + static_cast<int>(std::lrint(share * run[1])),
                           from.z + static_cast<int>(share >= 0.5F)};
            if (!extent.contains(at) || open[extent.index(at)] == 0) {
                return extent.contains(at);
            }
        }
        return false;
    }

    Extent extent;
    std::vector<Byte> open;
};

bool write(const std::vector<Byte>& values, Channel channel, std::span<Byte> texture) {
    bool changed = false;
    for (std::size_t i = 0; i < values.size(); ++i) {
        changed |= std::exchange(texture[(channels * i) + static_cast<Byte>(channel)], values[i]) !=
                   values[i];
    }
    return changed;
}

/// The layer of the highest rock in each column, cut away or not; −1 if there is none.
std::vector<int> ground_of(const Volume& grid) {
    const std::size_t columns = grid.extent.index({0, 0, 1});
    std::vector<int> ground(columns, -1);
    for (int z = 0; z < grid.extent.layers; ++z) {
        const auto layer = grid.tags.subspan(z * columns, columns);
        for (std::size_t i = 0; i < columns; ++i) {
            ground[i] = (layer[i] & tag::solid) != 0 ? z : ground[i];
        }
    }
    return ground;
}

/// The material of the top of a column: no turf grows under water, or at the foot of a cliff.
Byte cover_of(const Volume& grid, const std::vector<int>& ground, Place top) {
    constexpr int cliff = 3;
    constexpr Byte bare = 8;
    if (const Place over{top.x, top.y, top.z + 1}; grid.extent.contains(over)) {
        const std::size_t index = grid.extent.index(over);
        if (grid.fill[index] > full / 2 && (grid.tags[index] & tag::lava) == 0) {
            return lake_bed;
        }
    }
    for (const Byte way : {tag::east, tag::west, tag::north, tag::south}) {
        const Place beside = toward({top.x, top.y, 0}, way);
        if (grid.extent.contains(beside) && ground[grid.extent.index(beside)] >= top.z + cliff) {
            return bare;
        }
    }
    return 0;
}

}  // namespace

void light_by_day(const Volume& grid, std::array<float, 3> sun, std::span<Byte> texture) {
    const Room room(grid, texture);
    if (!(sun[2] > 0) || !std::isfinite(sun[0] + sun[1])) {
        throw std::invalid_argument("the sun must be above the horizon");
    }
    constexpr float farthest = 1e5;
    const std::array run{std::clamp(sun[0] / sun[2], -farthest, farthest),
                         std::clamp(sun[1] / sun[2], -farthest, farthest)};
    const int east = static_cast<int>(std::floor(run[0]));
    const int north = static_cast<int>(std::floor(run[1]));
    const float across = run[0] - static_cast<float>(east);
    const float along = run[1] - static_cast<float>(north);
    const auto toward_sun = [&](Place at, auto above) {
        const auto row = [&](int y) {
            return ((1 - across) * above(at.x + east, y)) + (across * above(at.x + east + 1, y));
        };
        const float light = ((1 - along) * row(at.y + north)) + (along * row(at.y + north + 1));
        return room.blocks(at, run) ? 0 : light;
    };
    write(room.shine(toward_sun), Channel::sun, texture);

    std::vector<Byte> sky = room.shine([](Place at, auto above) {
        const auto [x, y, z] = at;
        const float around = above(x - 1, y) + above(x + 1, y) + above(x, y - 1) + above(x, y + 1);
        return (around + (4 * above(x, y))) / 8;
    });
    room.flood(sky, sky_reach);
    write(sky, Channel::sky, texture);
}

bool light_by_lava(const Volume& grid, std::span<Byte> texture) {
    const Room room(grid, texture);
    std::vector<Byte> glow(room.open.size());
    for_each_place(grid.extent, [&](Place at, std::size_t index) {
        if ((grid.tags[index] & (tag::lava | tag::hidden)) == tag::lava) {
            glow[room.texel(at)] = full;
        }
    });
    room.flood(glow, glow_reach);
    return write(glow, Channel::glow, texture);
}

bool choose_materials(const Volume& grid, std::span<Byte> texture) {
    const Extent extent = with_rim(grid, texture);
    const std::vector<int> ground = ground_of(grid);
    std::vector<Byte> cover(ground.size());
    for_each_place({grid.extent.columns, grid.extent.rows, 1}, [&](Place at, std::size_t column) {
        cover[column] = cover_of(grid, ground, {at.x, at.y, ground[column]});
    });
    bool changed = false;
    for_each_place(grid.extent, [&](Place at, std::size_t index) {
        if ((grid.tags[index] & tag::solid) == 0) {
            return;
        }
        const std::size_t column = grid.extent.index({at.x, at.y, 0});
        const int depth = ground[column] - at.z;
        const auto buried = static_cast<Byte>(std::min(cover[column] + depth, lake_bed - 1));
        const Byte rock = depth == 0 ? cover[column] : buried;
        const Byte material = (grid.tags[index] & tag::cooled) != 0 ? cooled_lava : rock;
        const std::size_t texel = extent.index({at.x + 1, at.y + 1, at.z + 1});
        changed |= std::exchange(texture[(channels * texel) + static_cast<Byte>(Channel::material)],
                                 material) != material;
    });
    return changed;
}

}  // namespace thalweg::voxel
