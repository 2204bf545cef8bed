#pragma once

#include "processes/process.hpp"

namespace thalweg::processes {

/// Its x and y, in m/s².
template <class Real>
constexpr Process<Real> force{
    .name = "force",
    .components = 2,
    .bound = [](const Sampler& strength, const Outlook& ahead) -> ForcingBounds {
        return {.acceleration = strength.magnitude(ahead.from, ahead.to)};
    },
    .momentum = [](const auto& row, Axis axis,
                   Real* gain) { row.add(axis == Axis::x ? 0 : 1, row.dt, gain); }};

}  // namespace thalweg::processes
