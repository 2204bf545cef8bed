#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <stdexcept>

#include "core/random.hpp"
#include "thalweg/surface/voxel_light.hpp"
#include "thalweg/voxel/voxel_water.hpp"

namespace thalweg::voxel {
namespace {

struct Arrays {
    explicit Arrays(Extent extent) : extent(extent), fill(extent.size()), tags(extent.size()) {}
    explicit Arrays(const VoxelWater& model) : Arrays(model.extent()) { model.read(fill, tags); }
    bool operator==(const Arrays&) const = default;

    [[nodiscard]] Volume volume() const { return {extent, fill, tags}; }

    Extent extent;
    std::vector<Byte> fill;
    std::vector<Byte> tags;
};

/// Rock at random, with water in the west and a little lava, across several chunks each way.
Arrays cave(std::uint64_t seed) {
    Arrays world({50, 35, 19});
    Random random(seed, 0, 0);
    for (Index i = 0; i < std::ssize(world.fill); ++i) {
        if (random.below(100) < 35) {
            world.tags[i] = tag::solid;
        } else if (world.extent.place(i).x < 14 && random.below(3) == 0) {
            world.fill[i] = static_cast<Byte>(1 + random.below(full));
            world.tags[i] = random.below(20) == 0 ? tag::lava : 0;
        }
    }
    return world;
}

class BothRules : public ::testing::TestWithParam<bool> {};

TEST_P(BothRules, SleepAndThreadsChangeNoBit) {
    const Arrays start = cave(1);
    const Settings settings{.pressure = GetParam(), .evaporation = GetParam(), .seed = 7};
    VoxelWater sleepy(start.extent, start.fill, start.tags, settings);
    std::vector<Index> west(start.extent.rows);
    std::iota(west.begin(), west.end(), start.extent.rows);
    sleepy.set_gates({{.schedule = {.start = 20}, .open = true, .faces = west}});
    sleepy.set_springs({{.rates = {30.5}, .voxels = {-1 - 15}, .weights = {1}}});
    VoxelWater restless = sleepy;
    Random random(2, 0, 0);
    bool some_slept = false;
    for (int tick = 0; tick < 40; ++tick) {
        const std::vector<Index> edited{random.below(start.extent.size())};
        for (VoxelWater* model : {&sleepy, &restless}) {
            tick % 3 == 0   ? model->dig(edited)
            : tick % 3 == 1 ? model->build(edited)
                            : model->pour(edited, 200, Liquid::water);
        }
        some_slept |= sleepy.awake_chunks() < start.extent.in_chunks().size();
        restless.wake_all();
        sleepy.advance({.steps = 1}, 1);
        restless.advance({.steps = 1}, 3);
        ASSERT_TRUE(Arrays(sleepy) == Arrays(restless)) << "at tick " << tick;
    }
    EXPECT_TRUE(some_slept);
    EXPECT_EQ(sleepy.splashes().size(), restless.splashes().size());
    const Accounts& sums = restless.accounts();
    EXPECT_GT(sums.outflow, 0);
    EXPECT_GT(sums.solidified, 0);
    EXPECT_EQ(restless.stored(), sums.initial + sums.sources + sums.edits - sums.outflow -
                                     sums.evaporated - sums.solidified - sums.buried);
}

INSTANTIATE_TEST_SUITE_P(Voxels, BothRules, ::testing::Bool());

TEST(Voxels, AShaftFallsAsOneVoxelAfterAnotherWould) {
    Random random(3, 0, 0);
    for (int trial = 0; trial < 100; ++trial) {
        Arrays shaft({1, 1, 50});
        for (int z = 0; z < 50; ++z) {
            const std::uint32_t kind = random.below(20);
            shaft.tags[z] = kind == 0 ? tag::solid : 0;
            shaft.fill[z] = kind < 2 ? 0 : static_cast<Byte>(full - random.below(1 << (trial % 9)));
        }
        VoxelWater model(shaft.extent, shaft.fill, shaft.tags, {.evaporation = false});
        model.advance({.steps = 1});
        for (int z = 1; z < 50; ++z) {
            const int room = shaft.tags[z - 1] == 0 ? full - shaft.fill[z - 1] : 0;
            const int fallen = std::min<int>(shaft.fill[z], room);
            shaft.fill[z - 1] += fallen;
            shaft.fill[z] -= fallen;
        }
        ASSERT_EQ(Arrays(model).fill, shaft.fill);
    }
}

TEST(Voxels, BadInputThrowsAndChangesNothing) {
    Arrays world({2, 2, 2});
    VoxelWater model(world.extent, world.fill, world.tags, {});
    EXPECT_THROW(model.pour(std::vector<Index>{0, 8}, 9, Liquid::water), std::invalid_argument);
    EXPECT_THROW(model.advance({.until = 0.5}), std::invalid_argument);
    EXPECT_THROW(model.resume({.awake = {1}}), std::invalid_argument);
    EXPECT_EQ(model.stored(), 0);
    world.fill[0] = 1;
    world.tags[0] = tag::solid;
    EXPECT_THROW(VoxelWater(world.extent, world.fill, world.tags, {}), std::invalid_argument);
}

std::vector<float> numbers_of(const Mesher& mesher) {
    std::vector<float> numbers;
    for (const RockVertex& vertex : mesher.rock()) {
        numbers.insert(numbers.end(), vertex.point.begin(), vertex.point.end());
    }
    for (const Part part : {Part::tops, Part::sides, Part::falls, Part::lava}) {
        for (const LiquidVertex& vertex : mesher.liquid(part)) {
            const auto all = std::bit_cast<std::array<float, 10>>(vertex);
            numbers.insert(numbers.end(), all.begin(), all.end());
        }
    }
    return numbers;
}

TEST(VoxelMesh, RebuildingChangedChunksGivesTheWholeMesh) {
    Arrays world = cave(4);
    Mesher kept;
    EXPECT_EQ(kept.update(world.volume()).rock, 4 * 3 * 2);
    EXPECT_EQ(kept.update(world.volume()).liquid, 0);

    const std::size_t inner = world.extent.index({8, 8, 3});
    world.tags[inner] = 0;
    world.fill[inner] ^= 1;
    EXPECT_EQ(kept.update(world.volume()).liquid, 1);
    for (const Place at : {Place{15, 16, 15}, Place{14, 17, 9}, Place{13, 15, 16}}) {
        world.tags[world.extent.index(at)] ^= tag::solid;
        world.tags[world.extent.index(at)] &= tag::solid;
        world.fill[world.extent.index(at)] = world.tags[world.extent.index(at)] == 0 ? full : 0;
        EXPECT_LE(kept.update(world.volume()).rock, 8);
    }
    Mesher fresh;
    fresh.update(world.volume());
    EXPECT_TRUE(numbers_of(kept) == numbers_of(fresh));
}

TEST(VoxelMesh, CornersAverageTheirCellsAndCountTheShore) {
    // A pool of 6 × 6 in a ring of rock: 51 units deep, and 102 in its eastern half.
    Arrays world({8, 8, 1});
    for (Index i = 0; i < 64; ++i) {
        const auto [x, y, z] = world.extent.place(i);
        const bool is_ring = x % 7 == 0 || y % 7 == 0;
        world.tags[i] = is_ring ? tag::solid : 0;
        world.fill[i] = is_ring ? 0 : (x < 4 ? 51 : 102);
    }
    Mesher mesher;
    mesher.update(world.volume());
    EXPECT_EQ(mesher.rock().size(), 4 * (28 + 32 + 24));  // tops, outer faces and inner ones
    EXPECT_TRUE(mesher.liquid(Part::sides).empty());
    const auto tops = mesher.liquid(Part::tops);
    ASSERT_EQ(tops.size(), 4 * 36);
    for (const LiquidVertex& vertex : tops) {
        const auto [x, y, z] = vertex.point;
        EXPECT_FLOAT_EQ(z, x < 4 ? 0.2F : (x > 4 ? 0.4F : 0.3F));
        if (y == 4) {
            EXPECT_EQ(vertex.shore_contacts, x > 2 && x < 6 ? 0 : 4);
        }
    }
}

TEST(VoxelLight, ARoofShadesWhatIsBeneathAndLavaGlowsUnderIt) {
    Arrays world({21, 21, 3});
    std::fill(world.tags.end() - (21 * 21), world.tags.end(), tag::solid);
    world.fill[world.extent.index({10, 10, 0})] = full;
    world.tags[world.extent.index({10, 10, 0})] = tag::lava;
    const Extent texels{23, 23, 5};
    std::vector<Byte> texture(4 * texels.size());
    light_by_day(world.volume(), {0, 0, 1}, texture);
    EXPECT_TRUE(light_by_lava(world.volume(), texture));
    EXPECT_FALSE(light_by_lava(world.volume(), texture));
    const auto light = [&](int x, int z, Channel channel) {
        return texture[(4 * texels.index({x + 1, 11, z + 1})) + static_cast<Byte>(channel)];
    };
    EXPECT_EQ(light(10, 3, Channel::sun), full);
    EXPECT_EQ(light(10, 1, Channel::sun), 0);
    EXPECT_GT(light(1, 1, Channel::sky), 2 * light(10, 1, Channel::sky));
    EXPECT_GT(light(11, 0, Channel::glow), 2 * light(16, 0, Channel::glow));
    EXPECT_EQ(light(10, 3, Channel::glow), 0);
}

}  // namespace
}  // namespace thalweg::voxel
