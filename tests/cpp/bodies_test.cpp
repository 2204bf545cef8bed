#include <gtest/gtest.h>

#include "bodies/hull.hpp"
#include "scenes.hpp"

namespace thalweg::testing {
namespace {

TEST(Hull, ImmersionAgreesWithASumOfPlumbLines) {
    const Mat3 axes = Rotation{}.turned({0.4, -0.7, 1.1}).axes();
    const Waterline surface{.height = 0.12, .slope_x = 0.05, .slope_y = -0.08};
    for (const Solid solid :
         {Solid{Shape::box, {0.7, 0.4, 0.2}}, Solid{Shape::sphere, {0.6, 0.6, 0.6}}}) {
        const Hull hull{solid, axes};
        constexpr double spacing = 0.008;
        double volume = 0;
        double area = 0;
        Vec3 moment;
        for (double x = -1; x < 1; x += spacing) {
            for (double y = -1; y < 1; y += spacing) {
                const auto column = hull.column(x, y);
                if (column && column->bottom < surface.at(x, y)) {
                    const double top = std::min(column->top, surface.at(x, y));
                    const double part = (top - column->bottom) * spacing * spacing;
                    volume += part;
                    moment += part * Vec3{x, y, (top + column->bottom) / 2};
                    area += top < column->top ? spacing * spacing : 0;
                }
            }
        }
        const Immersion wet = hull.under(surface);
        EXPECT_NEAR(wet.volume, volume, 1e-3 * volume);
        EXPECT_NEAR(length(wet.centroid - ((1 / volume) * moment)), 0, 1e-3);
        EXPECT_NEAR(wet.waterplane.area, area, 0.01 * area);
    }
}

/// A heap of bodies, with some at the edges, the corners and the hole of `busy_scene`.
std::unique_ptr<ShallowWater> crowded_scene(bool single_precision, bool periodic) {
    auto model = busy_scene({.single_precision = single_precision}, periodic);
    std::vector<Body> bodies;
    for (const Vec3 place :
         {Vec3{0.2, 0.2, 2}, Vec3{82.9, 43.4, 4}, Vec3{9.5, 21, 2}, Vec3{5, 5, 1}}) {
        for (const double k : {0.0, 1.0, 2.0, 3.0}) {
            const Solid solid = k == 1 ? Solid{Shape::sphere, {0.4, 0.4, 0.4}, 100}
                                       : Solid{Shape::box, {1.2, 0.3, 0.2}, 400 + (400 * k)};
            bodies.push_back(
                {solid, {place + (k * upward), Rotation{}.turned({k, 0.3, k}), {k, k - 1, 0}}});
        }
    }
    bodies.push_back({.solid = {Shape::box, {0.3, 0.3, 0.9}, 1050},
                      .path = {{0, 2}, {{2, 2, 0}, {8, 6, 0}}},
                      .has_heights = false});
    model->add_bodies(bodies);
    return model;
}

TEST(Bodies, KeepTheWaterAndGiveTheSameBitsOnThreadsAndAfterARestart) {
    for (const bool periodic : {false, true}) {
        auto model = crowded_scene(periodic, periodic);
        model->advance({.steps = 10});
        auto resumed = crowded_scene(periodic, periodic);
        resumed->restore(model->checkpoint());
        auto side = model->side_copy();
        model->advance({.steps = 10});
        resumed->advance({.steps = 10}, 2);
        side->advance({.steps = 10});
        // A dry body's level is NaN, so the bytes are compared.
        const auto bytes = [](const ShallowWater& of, const char* name) {
            const Map values = of.checkpoint().at(name);
            return std::string(reinterpret_cast<const char*>(values.data()), 8 * values.size());
        };
        for (const auto* name : {"depth", "u", "bodies", "displaced"}) {
            EXPECT_TRUE(bytes(*resumed, name) == bytes(*model, name)) << name;
            EXPECT_TRUE(bytes(*side, name) == bytes(*model, name)) << name;
        }
        EXPECT_NEAR(imbalance(model->budget()), 0, periodic ? 1e-3 : 1e-10);
    }
}

TEST(Bodies, AreRefusedOutsideTheDomainOrWithNoVolume) {
    auto model = busy_scene({}, false);
    const Body sound{{Shape::box, {1, 1, 1}, 500}, {{5, 5, 1}}};
    EXPECT_THROW(model->add_bodies({sound, {sound.solid, {{-1, 5, 1}}}}), std::invalid_argument);
    EXPECT_THROW(model->add_bodies({{{Shape::box, {1, 0, 1}, 500}, sound.start}}),
                 std::invalid_argument);
    EXPECT_TRUE(model->bodies().empty());
}

}  // namespace
}  // namespace thalweg::testing
