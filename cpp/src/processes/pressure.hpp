#pragma once

#include "processes/process.hpp"

namespace thalweg::processes {

/// In Pa. As a head on the bed, it stays well balanced.
template <class Real>
constexpr Process<Real> pressure{
    .name = "pressure",
    .bound = [](const Sampler& pascals, const Outlook& ahead) -> ForcingBounds {
        return {.head = pascals.spread(ahead.from, ahead.to) / (water_density * ahead.gravity)};
    },
    .head = [](const auto& row, Real* bed) { row.add(0, 1 / (water_density * row.gravity), bed); }};

}  // namespace thalweg::processes
