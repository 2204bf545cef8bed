// Small scenes that the solver's tests share.
#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <vector>

#include "thalweg/shallow_water/shallow_water.hpp"

namespace thalweg::testing {

using Map = std::vector<double>;

inline Map fill(const Grid& grid, Span rows, const std::function<double(double, double)>& value) {
    Map map;
    for (Index j = rows.begin; j < rows.end; ++j) {
        for (Index i = 0; i < grid.columns; ++i) {
            map.push_back(value(static_cast<double>(i), static_cast<double>(j)));
        }
    }
    return map;
}

inline Map read(const ShallowWater& model, Field field, Index cells) {
    Map values(static_cast<std::size_t>(cells));
    model.read(field, values);
    return values;
}

inline Forcing uniform(ForcingKind kind, const Grid& grid, const Map& components,
                       Pattern where = {}, Schedule schedule = {}) {
    auto values = std::make_shared<xt::xtensor<double, 4>>(
        std::array<std::size_t, 4>{1, components.size(), 1, 1});
    std::ranges::copy(components, values->data());
    return {kind, grid, std::move(schedule), values, std::move(where)};
}

inline Pattern patch(Index row, Index column, std::size_t rows, std::size_t columns) {
    return {std::make_shared<xt::xtensor<double, 2>>(std::array{rows, columns}, 1.0), row, column};
}

inline BoundaryRule rule(BoundaryKind kind, std::vector<Side> sides, double value = 0) {
    return {kind,
            std::move(sides),
            {},
            std::make_shared<xt::xtensor<double, 3>>(std::array<std::size_t, 3>{1, 1, 1}, value)};
}

inline double imbalance(const Budget& b) {
    return b.stored - (b.initial + b.rain + b.sources + b.inflow + b.edits - b.outflow - b.losses);
}

inline constexpr Grid busy_grid{.columns = 83, .rows = 29, .dx = 1, .dy = 1.5};

/// Every feature at once, on hills with a lake, a hole and a hooked bay of NaN.
inline std::unique_ptr<ShallowWater> busy_scene(
    const ShallowWaterSettings& settings, bool periodic,
    const std::shared_ptr<Communicator>& communicator = std::make_shared<Communicator>(),
    const std::string& scheme = "muscl") {
    const Grid& grid = busy_grid;
    const Span rows = communicator->own_rows(grid.rows);
    const auto ground = [](double i, double j) {
        const bool bay =
            (i == 60 && j < 24) || (j == 23 && i > 60 && i < 66) || (i == 65 && j > 5 && j < 24);
        const bool hole = i > 9 && i < 13 && j > 12 && j < 16;
        return bay || hole ? NAN : (0.4 * std::sin(0.4 * i) * std::cos(0.5 * j)) + (0.02 * i);
    };
    const double level = scheme == "cir" ? 30 : 0.5;
    auto model =
        ShallowWater::with_scheme(scheme, grid, fill(grid, rows, ground), settings, communicator);
    model->set_depth(fill(grid, rows, [&](double i, double j) {
        return level + (i < 8 && j < 9 ? 0.4 : 0) - ground(i, j);
    }));
    model->set_manning(fill(grid, rows, [](double i, double j) { return 0.02 + 2e-4 * (i + j); }));
    const BoundaryKind exit = scheme == "cir" ? BoundaryKind::absorbing : BoundaryKind::outflow;
    model->set_boundaries({.rules = {rule(exit, {Side::nodata, Side::east}),
                                     rule(BoundaryKind::wave, {Side::west}, level + 0.1),
                                     rule(BoundaryKind::level, {Side::south}, level),
                                     rule(BoundaryKind::discharge, {Side::north}, 0.5)},
                           .wraps_x = periodic,
                           .wraps_y = periodic});
    model->set_forcing(
        {uniform(ForcingKind::rain, grid, {1e-3}, patch(2, 50, 20, 25), {.start = 0.5, .end = 3}),
         uniform(ForcingKind::loss, grid, {1e-4}),
         uniform(ForcingKind::green_ampt, grid, {1e-5, 0.03}),
         uniform(ForcingKind::force, grid, {0.2, -0.3}, patch(0, 3, 17, 20)),
         uniform(ForcingKind::pressure, grid, {500}, patch(8, 2, 21, 6), {.end = 2}),
         uniform(ForcingKind::wind, grid, {10, 5, 0}),
         uniform(ForcingKind::coriolis, grid, {0.01})});
    model->open_budget();
    return model;
}

}  // namespace thalweg::testing
