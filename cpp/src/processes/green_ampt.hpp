#pragma once

#include <cmath>

namespace thalweg {

/// What ponded soil takes in a time dt: Green and Ampt's dF/dt = K (1 + M/F) by the implicit
/// midpoint rule, which is exact as F → 0, where the rate is infinite.
inline double soil_capacity(double conductivity_dt, double suction_deficit, double soaked) {
    const double b = soaked - (conductivity_dt / 2);
    return std::sqrt((b * b) + (2 * conductivity_dt * (soaked + suction_deficit))) - b;
}

}  // namespace thalweg
