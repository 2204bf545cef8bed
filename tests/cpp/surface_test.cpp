#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <map>
#include <stdexcept>

#include "thalweg/surface/ground_light.hpp"
#include "thalweg/surface/mesh.hpp"
#include "thalweg/surface/trail.hpp"
#include "thalweg/surface/water_body.hpp"
#include "thalweg/surface/water_surface.hpp"

namespace thalweg {
namespace {

constexpr float hole = std::numeric_limits<float>::quiet_NaN();

/// A map over the unit square.
struct Map {
    template <class Function>
    Map(Index columns, Index rows, Function of) : columns(columns), rows(rows) {
        for (Index j = 0; j < rows; ++j) {
            for (Index i = 0; i < columns; ++i) {
                values.push_back(static_cast<float>(of((i + 0.5) / columns, (j + 0.5) / rows)));
            }
        }
    }
    [[nodiscard]] HeightField field() const {
        return {values, columns, 1.0F / columns, 1.0F / rows};
    }

    Index columns;
    Index rows;
    std::vector<float> values;
};

double zero(double /*x*/, double /*y*/) {
    return 0;
}

double bump(double x, double y) {
    return 0.2 * std::exp(-200 * (std::pow(x - 0.4, 2) + std::pow(y - 0.6, 2)));
}

Viewpoint from_above(float tolerance, Index most = 1'000'000) {
    return {{0.5F, 0.5F, 2}, {0, 0, -1}, 1, tolerance, most};
}

double area_of(const Mesh& mesh) {
    double area = 0;
    for (const auto& triangle : mesh.triangles) {
        const auto [a, b, c] = std::array{mesh.points[triangle[0]], mesh.points[triangle[1]],
                                          mesh.points[triangle[2]]};
        area += std::abs((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])) / 2;
    }
    return area;
}

/// The edges that no other triangle shares.
std::size_t open_edges(const Mesh& mesh) {
    std::map<std::pair<Vector3, Vector3>, int> uses;
    for (const auto& triangle : mesh.triangles) {
        for (std::size_t k = 0; k < 3; ++k) {
            ++uses[std::minmax(mesh.points[triangle[k]], mesh.points[triangle[(k + 1) % 3]])];
        }
    }
    return std::ranges::count_if(uses, [](const auto& edge) { return edge.second == 1; });
}

TEST(HeightField, RefusesTooFewCells) {
    const std::vector<float> heights(6);
    EXPECT_THROW(HeightField(heights, 1, 1, 1), std::invalid_argument);
    EXPECT_THROW(HeightField(heights, 4, 1, 1), std::invalid_argument);
    EXPECT_THROW(HeightField(heights, 3, 0, 1), std::invalid_argument);
}

TEST(HeightField, RaysMeetASlopeWhereGeometrySays) {
    const Map slope(20, 30, [](double x, double) { return x; });
    EXPECT_NEAR(slope.field().hit({-1, 0.5F, 2}, {1, 0, -1}).value()[0], 0.5, 1e-4);
    EXPECT_NEAR(slope.field().hit({0.3F, 0.5F, 2}, {0, 0, -1}).value()[2], 0.3, 1e-4);
    EXPECT_FALSE(slope.field().hit({-1, 0.5F, 2}, {1, 0, 0}));
    EXPECT_FALSE(slope.field().hit({-1, 2, 2}, {1, 0, -1}));
    EXPECT_FALSE(slope.field().hit({hole, 0, 0}, {0, 0, 0}));
}

TEST(Mesh, CoversTheGridWithoutCracksAtAnyTolerance) {
    for (const auto& [columns, rows] : {std::pair{2, 2}, {9, 3}, {203, 150}, {400, 2}}) {
        const Map ground(columns, rows, bump);
        for (const float tolerance : {0.0F, 1e-4F, 1e-3F, 1.0F}) {
            const Sheet sheet = triangulate(ground.field(), {}, from_above(tolerance), -1);
            EXPECT_NEAR(area_of(sheet.top), 1, 1e-4);
            EXPECT_EQ(2 * open_edges(sheet.top), sheet.walls.triangles.size());
        }
    }
}

TEST(Mesh, SpendsItsTrianglesWhereTheGroundBends) {
    const Map ground(256, 256, bump);
    const Sheet sheet = triangulate(ground.field(), {}, from_above(1e-4F), -1);
    EXPECT_LT(sheet.top.triangles.size(), 2 * 256 * 256 / 5);
    const auto peak = std::ranges::max(sheet.top.points, {}, [](Vector3 p) { return p[2]; });
    EXPECT_NEAR(peak[2], std::ranges::max(ground.values), 2 * 1e-4);
}

TEST(Mesh, LoosensItsToleranceToKeepItsBudget) {
    const Map rough(256, 256, [](double x, double y) { return 0.01 * std::sin(40 * x + 30 * y); });
    const Sheet sheet = triangulate(rough.field(), {}, from_above(1e-4F, 20'000), -1);
    EXPECT_LE(sheet.top.triangles.size(), 20'000);
    EXPECT_GT(sheet.tolerance, 1e-4F);
}

TEST(Mesh, LeavesOutHolesAndWhatIsUncoveredOrBehindTheEye) {
    const Map holed(200, 200, [](double x, double y) { return x > 0.5 && y > 0.5 ? hole : 0; });
    const Sheet sheet = triangulate(holed.field(), {}, from_above(1e-3F), -1);
    EXPECT_NEAR(area_of(sheet.top), 0.75, 0.01);
    EXPECT_EQ(2 * open_edges(sheet.top), sheet.walls.triangles.size());

    const Map flat(200, 200, zero);
    std::vector<std::uint8_t> cover(flat.values.size());
    std::fill_n(cover.begin(), cover.size() / 2, static_cast<std::uint8_t>(Cover::full));
    EXPECT_NEAR(area_of(triangulate(flat.field(), cover, from_above(1e-3F), -1).top), 0.5, 0.02);
    const Viewpoint away{{0.5F, 0.5F, 2}, {0, 0, 1}, 0.5F, 1e-3F, 1000};
    EXPECT_TRUE(triangulate(flat.field(), {}, away, -1).top.triangles.empty());
    cover.pop_back();
    EXPECT_THROW(triangulate(flat.field(), cover, away, -1), std::invalid_argument);
}

TEST(GroundLight, AWallShadesAsFarAsItIsHighAtFortyFiveDegrees) {
    const Map wall(100, 10, [](double x, double) { return x < 0.2 ? 0.2 : 0; });
    const auto light = light_ground(wall.field(), {-0.7071F, 0, 0.7071F});
    const auto at = [&](Index i) { return light[wall.field().index(5, i)]; };
    EXPECT_EQ(at(10)[2], 1);
    EXPECT_EQ(at(30)[2], 0);
    EXPECT_EQ(at(50)[2], 1);
    EXPECT_LT(at(21)[3], at(60)[3]);
    EXPECT_FLOAT_EQ(at(20)[0], -10);
}

TEST(WaterSurface, ALakeIsLevelIntoItsBanksAndCountsFromItsShore) {
    const Map bed(100, 20, [](double x, double) { return x - 0.503; });
    const Map depth(100, 20, [](double x, double) { return std::max(0.503 - x, 0.0); });
    const Map still(100, 20, zero);
    WaterSurface water;
    water.update(bed.field(), {depth.values, still.values, still.values}, {.shore_reach = 0.2F});
    const std::size_t row = bed.field().index(10, 0);
    for (std::size_t i = 0; i < 54; ++i) {
        EXPECT_NEAR(water.level[row + i], 0, 1e-6);
        EXPECT_NEAR(water.shape[row + i][1], 0, 1e-4);
        EXPECT_EQ(water.shape[row + i][0] > 0, i < 50);
    }
    EXPECT_NEAR(water.flow[row + 40][3], 255 * (0.503 - 0.405) / 0.2, 1.5);
    EXPECT_EQ(water.flow[row][3], 255);
    EXPECT_TRUE(water.splashes.empty());
    EXPECT_THROW(water.update(bed.field(), {}, {}), std::invalid_argument);
}

TEST(WaterSurface, FoamsAndSplashesWhereTwoCurrentsMeet) {
    const Map bed(40, 4, zero);
    const Map depth(40, 4, [](double, double) { return 1; });
    const Map u(40, 4, [](double x, double) { return x < 0.5 ? 1 : -1; });
    WaterSurface water;
    water.update(bed.field(), {depth.values, u.values, bed.values}, {});
    EXPECT_EQ(water.flow[19][2], 255);
    EXPECT_EQ(water.flow[10], (std::array<std::uint8_t, 4>{192, 128, 0, 255}));
    ASSERT_EQ(water.splashes.size(), 8);
    for (const Vector3& splash : water.splashes) {
        EXPECT_NEAR(splash[0], 0.5, 0.02);
    }
}

TEST(WaterBody, HoldsTheDepthOfEachColumn) {
    const Map bed(8, 8, [](double x, double) { return x; });
    const Map level(8, 8, [](double x, double) { return x > 0.9 ? hole : std::max(x, 0.63); });
    const auto voxels = water_body(level.field(), bed.values, {.layers = 10});
    for (std::size_t i = 0; i < 8; ++i) {
        double depth = 0;
        for (std::size_t layer = 0; layer < 10; ++layer) {
            depth += voxels[64 * layer + i][3] / 255.0 / 10;
        }
        EXPECT_NEAR(depth, std::max(0.63 - bed.values[i], 0.0), 1e-3);
    }
}

TEST(Trail, FallsOffFromItsSegmentAndStaysOnTheMap) {
    std::vector<float> map(20 * 10);
    stamp_trail(map, 20, {-1e9F, 50}, {-1e8F, hole}, {2, 2});
    EXPECT_EQ(std::ranges::max(map), 0);
    stamp_trail(map, 20, {4.5F, 5.5F}, {30, 5.5F}, {2, 2});
    EXPECT_NEAR(map[5 * 20 + 19], 1, 1e-5);
    EXPECT_FLOAT_EQ(map[6 * 20 + 10], 0.5F);
    EXPECT_FLOAT_EQ(map[5 * 20 + 3], 0.5F);
    EXPECT_EQ(map[8 * 20 + 10], 0);
}

}  // namespace
}  // namespace thalweg
