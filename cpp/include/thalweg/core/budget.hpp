#pragma once

#include <cmath>

namespace thalweg {

/// A running sum that keeps what rounding drops (Neumaier's method).
struct Sum {
    double rounded = 0;
    double remainder = 0;

    void add(double term) {
        const double next = rounded + term;
        remainder +=
            std::abs(rounded) >= std::abs(term) ? (rounded - next) + term : (term - next) + rounded;
        rounded = next;
    }
    [[nodiscard]] double value() const { return rounded + remainder; }
};

/// Where the water came from and went, in m³.
struct Budget {
    double initial = 0;
    double stored = 0;
    double rain = 0;
    double sources = 0;
    double inflow = 0;
    double outflow = 0;
    double losses = 0;
    double edits = 0;
};

}  // namespace thalweg
