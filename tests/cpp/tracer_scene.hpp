#pragma once

#include "scenes.hpp"

namespace thalweg::testing {

/// Gives `busy_scene` a plain tracer and one that diffuses and decays, with every kind of input.
inline void add_busy_tracers(ShallowWater& model, Span rows) {
    model.set_tracers({{}, {.diffusion = 2, .decay = 0.1}});
    model.set_concentration(0, fill(busy_grid, rows, [](double i, double j) {
                                return 1 + (std::sin(0.7 * i) * std::cos(0.9 * j));
                            }));
    model.set_tracer_inputs(
        {.forcing = {{.carrier = 0, .tracer = 1, .values = {3}}},
         .boundaries =
             {{.carrier = 3, .tracer = 0, .schedule = {.knots = {0, 4}}, .values = {0, 2}},
              {.carrier = 1, .tracer = 1, .values = {0.5}}},
         .evaporation = {1},
         .spills = {{.tracer = 1, .start = 1, .end = 1, .amount = 2, .where = patch(5, 5, 20, 50)},
                    {.tracer = 0, .end = 2, .amount = 1, .where = patch(9, 0, 2, 9)}}});
    model.open_budget();
}

}  // namespace thalweg::testing
