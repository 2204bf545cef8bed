#pragma once

#include "scenes.hpp"

namespace thalweg::testing {

/// Gives `busy_scene` a plain tracer and one that diffuses and decays, with every kind of input.
inline void add_busy_tracers(ShallowWater& model, Span rows) {
    model.set_tracers({{}, {.diffusion = 2, .decay = 0.1}});
    model.set_concentration(0, fill(busy_grid, rows, [](double i, double j) {
                                return 1 + (std::sin(0.7 * i) * std::cos(0.9 * j));
                            }));
    const Schedule ramp{.knots = {0, 4}};
    const Dose in_rain{.carrier = 0, .tracer = 1, .values = {3}};
    const Dose rising{.carrier = 3, .tracer = 0, .schedule = ramp, .values = {0, 2}};
    const Dose steady{.carrier = 1, .tracer = 1, .values = {0.5}};
    const Spill sudden{
        .tracer = 1, .start = 1, .end = 1, .amount = 2, .where = patch(5, 5, 20, 50)};
    const Spill slow{.tracer = 0, .end = 2, .amount = 1, .where = patch(9, 0, 2, 9)};
    model.set_tracer_inputs({.forcing = {in_rain},
                             .boundaries = {rising, steady},
                             .evaporation = {1},
                             .spills = {sudden, slow}});
    model.open_budget();
}

}  // namespace thalweg::testing
