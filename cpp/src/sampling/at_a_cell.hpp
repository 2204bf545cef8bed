// A strength in one cell, or at one time.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "thalweg/forcing/sampler.hpp"

namespace thalweg {

/// The next time after `time`, or before it. Next to 0 that is no denormal, which a step takes for
/// 0.
inline double just_after(double time) {
    return std::max(std::nextafter(time, never), time + std::numeric_limits<double>::min());
}
inline double just_before(double time) {
    return -just_after(-time);
}

/// The value at `time`, after any jump there.
inline Blend instant(const Schedule& schedule, double time) {
    return schedule.mean(time, just_after(time));
}

inline double sample_cell(const Sampler& strength, const Blend& blend, std::size_t component,
                          Index row, Index column) {
    thread_local std::vector<double> values;
    values.resize(std::max(values.size(), static_cast<std::size_t>(column + 1)));
    double& value = values[static_cast<std::size_t>(column)];
    value = 0;
    strength.add_row(blend, component, 1, row, {column, column + 1}, values.data());
    return value;
}

}  // namespace thalweg
