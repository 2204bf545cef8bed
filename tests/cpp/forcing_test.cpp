#include <gtest/gtest.h>

#include "boundaries/condition.hpp"
#include "core/step_limit.hpp"
#include "erosion/ghost_cells.hpp"
#include "scenes.hpp"

namespace thalweg::testing {
namespace {

constexpr double g = 9.81;

double mean(const Schedule& schedule, const Map& values, double from, double to) {
    double total = 0;
    for (const auto [knot, weight] : schedule.mean(from, to)) {
        total += weight * values[knot];
    }
    return total;
}

TEST(Schedule, MeanIsTheIntegralAcrossKnots) {
    const Map values{0, 4, 0};
    const Schedule linear{.knots = {1, 2, 4}};
    EXPECT_DOUBLE_EQ(mean(linear, values, 0, 10), 0.6);
    EXPECT_DOUBLE_EQ(mean(linear, values, 1.5, 3), (1.5 + 3) / 1.5);
    EXPECT_DOUBLE_EQ(mean({.knots = {1, 2, 4}, .stepwise = true}, values, 0, 10), 0.8);
}

TEST(Schedule, HighestSeesAPeakInsideTheStep) {
    const Map values{0, 4, 0};
    const Schedule linear{.knots = {1, 2, 4}};
    EXPECT_EQ(linear.highest(values, 0, 10), 4);
    EXPECT_EQ(linear.highest(values, 0, 1.5), 2);
    EXPECT_EQ(linear.highest(values, 3, never), 2);
}

TEST(Schedule, JumpsAtItsEndsAndAtStepwiseKnots) {
    const Schedule schedule{.start = 1, .end = 5, .knots = {0, 3, 9}, .stepwise = true};
    EXPECT_EQ(schedule.next_jump(0), 1);
    EXPECT_EQ(schedule.next_jump(1), 3);
    EXPECT_EQ(schedule.next_jump(3), 5);
    EXPECT_EQ(schedule.next_jump(5), never);
}

TEST(Forcing, RefusesWhatDoesNotFitTheGrid) {
    const Grid grid{.columns = 4, .rows = 4};
    EXPECT_THROW(uniform(ForcingKind::rain, grid, {1}, patch(3, 0, 2, 2)), std::invalid_argument);
    EXPECT_THROW(uniform(ForcingKind::force, grid, {1}), std::invalid_argument);
}

TEST(Spec, IsRefusedAtTheCallUnlessItHasItsKindsInputs) {
    const Grid grid{.columns = 4, .rows = 4};
    const auto map = std::make_shared<Sampler>(uniform(ForcingKind::loss, grid, {0.25}));
    const auto none = std::make_shared<Sampler>(uniform(ForcingKind::loss, grid, {0}));
    const auto pair = std::make_shared<Sampler>(uniform(ForcingKind::force, grid, {1, 1}));
    const auto model = ShallowWater::create(grid, Map{0});
    model->set_depth(Map{1});
    model->set_processes({{"initial_loss", none, {{"initial", map}}}}, {});
    for (const Spec& bad : std::vector<Spec>{{"initial_loss", map},
                                             {"initial_loss", map, {{"initial", nullptr}}},
                                             {"initial_loss", map, {{"initial", pair}}},
                                             {"initial_loss", map, {{"first", map}}},
                                             {"rain", map, {{"initial", map}}},
                                             {"rain", pair},
                                             {"rain"},
                                             {"snow", map}}) {
        EXPECT_THROW(model->add_processes({{"rain", map}, bad}), std::invalid_argument);
        EXPECT_THROW(model->set_processes({bad}, {}), std::invalid_argument);
    }
    EXPECT_THROW(model->set_conditions({{"level", pair}}, false, false), std::invalid_argument);
    model->advance({.until = 1});
    EXPECT_EQ(read(*model, Field::depth, 16), Map(16, 0.75));
}

TEST(GhostCells, RefuseASeaWhoseKindGivesThemNoDepth) {
    BoundaryCondition sea = boundary_condition("level");
    EXPECT_EQ(erosion::ghost_rules({{{}, &sea}}).size(), 1U);
    sea.ghost_depth = nullptr;
    EXPECT_THROW(erosion::ghost_rules({{{}, &sea}}), std::invalid_argument);
}

TEST(Rim, LeavesOutEnclosedHoles) {
    const Map bed{NAN, 0, 0, 0, 0, 0, NAN, 0, 0, 0, 0, 0};
    EXPECT_EQ(cells_beside_exterior({.columns = 4, .rows = 3}, bed), (std::vector<Index>{1, 4}));
}

TEST(OpenBoundary, AStillPondFallsAtRittersRate) {
    const FaceState face = boundary_condition("outflow").face_state({.h = 2}, {.gravity = g});
    EXPECT_NEAR(face.h, 2 * 4.0 / 9, 1e-14);
    EXPECT_NEAR(face.u, 2.0 / 3 * std::sqrt(2 * g), 1e-14);
}

TEST(OpenBoundary, NormalFlowPassesUnchanged) {
    const double conveyance = std::sqrt(0.001) / 0.03;
    const FaceState inside{.h = 0.8, .u = conveyance * std::pow(0.8, 2.0 / 3)};
    const FaceState face = boundary_condition("outflow").face_state(
        inside, {.gravity = g, .value = 0.001, .drag = g * 0.03 * 0.03});
    EXPECT_NEAR(face.h, inside.h, 1e-12);
    EXPECT_NEAR(face.u, inside.u, 1e-12);
}

TEST(OpenBoundary, DischargeIsExactWhateverIsInside) {
    for (const FaceState inside : {FaceState{}, {.h = 5, .u = 1}, {.h = 0.01, .u = -9}}) {
        const FaceState face =
            boundary_condition("discharge").face_state(inside, {.gravity = g, .value = 0.7});
        EXPECT_NEAR(face.h * face.u, -0.7, 1e-15);
    }
}

TEST(StepLimit, MeetsItsEquation) {
    const ForcingBounds bounds{.rise = 0.3, .acceleration = 2, .head = 0.1};
    const double dt = forced_step(1.5, bounds, 0.9, g);
    EXPECT_NEAR(dt * (std::sqrt(2.25 + (g * (0.1 + (0.3 * dt)))) + (2 * dt)), 0.9, 1e-9);
    EXPECT_EQ(forced_step(0, {}, 0.9, g), never);
}

}  // namespace
}  // namespace thalweg::testing
