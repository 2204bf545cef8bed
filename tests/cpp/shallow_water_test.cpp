#include <gtest/gtest.h>

#include <tuple>

#include "thalweg/core/instruction_set.hpp"
#include "tracer_scene.hpp"

namespace thalweg::testing {
namespace {

constexpr Index busy_cells = busy_grid.columns * busy_grid.rows;

/// Each test runs on every instruction set of this machine, in both precisions and every scheme.
class Solver : public ::testing::TestWithParam<std::tuple<std::string, bool, std::string>> {
protected:
    ShallowWaterSettings settings{.single_precision = std::get<1>(GetParam()),
                                  .instruction_set = std::get<0>(GetParam()),
                                  .cells_per_thread = 1};
    std::string scheme = std::get<2>(GetParam());
    bool cir = scheme == "cir";
    double rounding = settings.single_precision ? 1e-5 : 1e-13;

    [[nodiscard]] auto create(const Grid& grid, const Map& bed) const {
        return ShallowWater::with_scheme(scheme, grid, bed, settings,
                                         std::make_shared<Communicator>());
    }
    [[nodiscard]] auto busy(bool periodic) const {
        return busy_scene(settings, periodic, std::make_shared<Communicator>(), scheme);
    }
};

TEST_P(Solver, KeepsALakeAtRest) {
    const Grid grid{.columns = 37, .rows = 21, .dx = 2, .dy = 3};
    const auto ground = [](double i, double j) { return std::sin(7.3 * i * j + i); };
    const double level = cir ? 2 : 0.4;
    auto model = create(grid, fill(grid, {0, 21}, ground));
    model->set_depth(fill(grid, {0, 21}, [&](double i, double j) { return level - ground(i, j); }));
    model->set_boundaries({.rules = {rule(BoundaryKind::absorbing, {Side::west, Side::north}),
                                     rule(BoundaryKind::level, {Side::east}, level)}});
    model->advance({.steps = 100});
    for (const Field field : {Field::u, Field::v}) {
        for (const double velocity : read(*model, field, 37 * 21)) {
            ASSERT_NEAR(velocity, 0, 100 * rounding);
        }
    }
}

TEST_P(Solver, SplitsAHumpAsDAlembertSays) {
    const Grid grid{.dimensions = 1, .columns = 601};
    const auto hump = [](double x) { return 1e-3 * std::exp(-std::pow((x - 300) / 40, 2)); };
    auto model = create(grid, Map{0});
    model->set_depth(fill(grid, {0, 1}, [&](double i, double) { return 1 + hump(i); }));
    model->advance({.until = 150 / std::sqrt(9.81)});
    const Map depth = read(*model, Field::depth, 601);
    for (int i = 0; i < 601; ++i) {
        ASSERT_NEAR(depth[static_cast<std::size_t>(i)], 1 + (hump(i - 150) + hump(i + 150)) / 2,
                    cir ? 1.5e-5 : 4e-6);
    }
}

TEST_P(Solver, ClosesItsBudgetWithNoNegativeDepth) {
    for (const bool periodic : {false, true}) {
        auto model = busy(periodic);
        model->advance({.until = 4});
        const Budget budget = model->budget();
        EXPECT_GT(budget.outflow, 0);
        EXPECT_GT(budget.losses, 0);
        EXPECT_NEAR(imbalance(budget) / budget.initial, 0, cir ? 1e-3 : rounding);
        for (const double depth : read(*model, Field::depth, busy_cells)) {
            ASSERT_FALSE(depth < 0);
        }
    }
}

TEST_P(Solver, GivesTheSameBitsOnAnyNumberOfThreads) {
    for (const bool periodic : {false, true}) {
        auto serial = busy(periodic);
        serial->advance({.steps = 25});
        for (const int threads : {2, 9}) {
            auto threaded = busy(periodic);
            threaded->advance({.steps = 25}, threads);
            EXPECT_TRUE(threaded->checkpoint() == serial->checkpoint()) << threads;
        }
    }
}

class Conserving : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Schemes, Conserving, ::testing::Values("staggered", "muscl"));

TEST_P(Conserving, TracersGiveTheSameBitsOnAnyThreadsAndInstructionSet) {
    for (const bool periodic : {false, true}) {
        const auto run = [&](int threads, const std::string& instruction_set) {
            auto model = busy_scene({.instruction_set = instruction_set, .cells_per_thread = 1},
                                    periodic, std::make_shared<Communicator>(), GetParam());
            add_busy_tracers(*model, {0, busy_grid.rows});
            model->advance({.until = 2.5}, threads);
            for (const std::size_t tracer : {0U, 1U}) {
                const Budget budget = model->tracer_budget(tracer);
                EXPECT_NEAR(imbalance(budget), 0, 1e-12 * budget.stored);
            }
            return model->checkpoint();
        };
        const Checkpoint serial = run(1, "");
        EXPECT_TRUE(run(9, "") == serial);
        EXPECT_TRUE(run(2, instruction_sets().back()).at("tracer_1") == serial.at("tracer_1"));
    }
}

TEST_P(Solver, GivesTheSameWaterOnEveryInstructionSet) {
    auto model = busy(false);
    settings.instruction_set = "";
    auto fastest = busy(false);
    model->advance({.steps = 25});
    fastest->advance({.steps = 25});
    for (const auto* name : {"depth", "u", "v"}) {
        EXPECT_TRUE(model->checkpoint().at(name) == fastest->checkpoint().at(name)) << name;
    }
}

TEST_P(Solver, ResumesFromACheckpointOrASideCopyToTheSameBits) {
    auto model = busy(false);
    model->advance({.steps = 7});
    auto side = model->side_copy();
    auto resumed = busy(false);
    resumed->restore(model->checkpoint());
    for (auto* each : {model.get(), side.get(), resumed.get()}) {
        each->advance({.until = 3.5});
    }
    EXPECT_TRUE(side->checkpoint() == model->checkpoint());
    EXPECT_TRUE(resumed->checkpoint() == model->checkpoint());
}

TEST_P(Solver, StepsGridsOfAnyShape) {
    for (const Index columns : {1, 2, 15, 16, 17}) {
        for (const Index rows : {1, 2, 7}) {
            for (const bool wraps : {false, true}) {
                const Grid grid{.columns = columns, .rows = rows};
                auto model = create(grid, Map{0});
                model->set_depth(
                    fill(grid, {0, rows}, [](double i, double j) { return 1 + 1e-4 * (i + j); }));
                model->set_boundaries({.wraps_x = wraps, .wraps_y = wraps});
                model->open_budget();
                model->advance({.steps = 6}, 2);
                const Budget budget = model->budget();
                ASSERT_NEAR(budget.stored / budget.initial, 1, cir ? 1e-5 : rounding);
            }
        }
    }
}

INSTANTIATE_TEST_SUITE_P(All, Solver,
                         ::testing::Combine(::testing::ValuesIn(instruction_sets()),
                                            ::testing::Bool(),
                                            ::testing::Values("staggered", "muscl", "cir")),
                         [](const auto& test) {
                             return std::get<0>(test.param) +
                                    (std::get<1>(test.param) ? "_float32" : "_float64") + "_" +
                                    std::get<2>(test.param);
                         });

TEST_P(Conserving, SkippingDryBlocksChangesNothing) {
    const Grid grid{.columns = 150, .rows = 40};
    const Map bed = fill(grid, {0, 40}, [](double i, double j) { return -0.02 * i + 0.01 * j; });
    const Map depth = fill(grid, {0, 40}, [](double i, double j) {
        return std::hypot(i - 40, j - 20) < 6 || std::hypot(i - 120, j - 8) < 3 ? 2 : 0;
    });
    // Dust too thin to flow, or to show beside real water, makes the solver visit every block.
    Map dusted = depth;
    std::ranges::replace(dusted, 0.0, 1e-100);
    std::vector<Map> results;
    for (const Map& start : {depth, dusted}) {
        auto model =
            ShallowWater::with_scheme(GetParam(), grid, bed, {}, std::make_shared<Communicator>());
        model->set_depth(start);
        model->advance({.steps = 60});
        results.push_back(read(*model, Field::depth, 150 * 40));
    }
    for (std::size_t k = 0; k < depth.size(); ++k) {
        ASSERT_NEAR(results[0][k], results[1][k], 1e-99);
    }
}

TEST(Advance, PausesBeforeAStepThatWouldPassTheMark) {
    auto model = ShallowWater::create({.dimensions = 1, .columns = 5}, Map{0}, {.max_step = 0.25});
    EXPECT_EQ(model->advance({.until = 1, .pause_at = 0.6}), Stop::paused);
    EXPECT_EQ(model->clock().time, 0.5);
    EXPECT_EQ(model->advance({.until = 1}), Stop::arrived);
    EXPECT_EQ(model->clock().steps, 4);
}

TEST(Restore, RefusesACheckpointOfAnotherGrid) {
    auto model = ShallowWater::create({.dimensions = 1, .columns = 5}, Map{0});
    EXPECT_THROW(model->restore(busy_scene({}, false)->checkpoint()), std::invalid_argument);
}

}  // namespace
}  // namespace thalweg::testing
