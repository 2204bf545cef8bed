// Concentrations c that the water carries, with diffusion D and decay k:
//
//     ∂(h c)/∂t + ∇·(h u c) = ∇·(D h ∇c) − k h c + what enters and leaves with water
//
// They do not act on the flow. An amount of tracer is a concentration times a volume in m³.
#pragma once

#include <cstddef>
#include <vector>

#include "thalweg/forcing/pattern.hpp"
#include "thalweg/forcing/schedule.hpp"

namespace thalweg {

struct Tracer {
    double diffusion = 0;  ///< m²/s
    double decay = 0;      ///< 1/s
};

/// A tracer's concentration in the water that a forcing or a boundary rule brings.
struct Dose {
    /// The forcing's or the rule's place in its list.
    std::size_t carrier = 0;
    std::size_t tracer = 0;
    Schedule schedule;
    /// One for each knot.
    std::vector<double> values;
};

/// Tracer that comes with no water, evenly from `start` to `end`, or at once if they are equal.
struct Spill {
    std::size_t tracer = 0;
    double start = 0;
    double end = 0;
    /// In each m² of weight 1.
    double amount = 0;
    Pattern where;
};

/// Water that enters without a dose is clean, unless it comes from an open sea.
struct TracerInputs {
    std::vector<Dose> forcing;
    std::vector<Dose> boundaries;
    /// The forcings that take water and leave its tracers behind.
    std::vector<std::size_t> evaporation;
    std::vector<Spill> spills;
};

}  // namespace thalweg
