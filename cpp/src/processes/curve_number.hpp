#pragma once

#include <vector>

#include "processes/process.hpp"

namespace thalweg::processes {

/// The SCS runoff from a depth of rain P: Q = (P − λS)² / (P − λS + S).
template <class X>
inline X scs_runoff(X rain, X retention, X initial_ratio) {
    const X excess = rain - (initial_ratio * retention);
    return any(excess > 0) ? select(excess > 0, excess * (excess / (excess + retention)), 0) : 0;
}

/// The ground keeps the rain that does not add to Q, so the total is exact for any steps. A cell
/// may have n kinds of ground: the components are their n shares, their n retentions S, and λ.
template <class Real>
void abstract_rain(const ProcessRow<Real>& row, const Real* rain, Real* withheld) {
    const auto width = static_cast<std::size_t>(row.columns.end);
    std::vector<Wide<Real>> rows(3 * width);
    const auto read = [&](std::size_t component, std::size_t slot) {
        Wide<Real>* out = rows.data() + (slot * width);
        row.sample_wide(component, out);
        return out;
    };
    const std::size_t kinds = row.spec.strength->components() / 2;
    const Wide<Real>* ratio = read(row.spec.strength->components() - 1, 0);
    for (std::size_t k = 0; k < kinds; ++k) {
        const Wide<Real>* share = read(k, 1);
        const Wide<Real>* retention = read(kinds + k, 2);
        for (Index i = row.columns.begin; i < row.columns.end; ++i) {
            if (const auto has = share[i] > 0; any(has)) {
                const Wide<Real> runoff =
                    scs_runoff(row.store[i] + rain[i], retention[i], ratio[i]) -
                    scs_runoff(row.store[i], retention[i], ratio[i]);
                withheld[i] += static_cast<Real>(select(has, share[i] * (rain[i] - runoff), 0));
            }
        }
    }
}

template <class Real>
constexpr Process<Real> curve_number{
    .name = "curve_number",
    .components = 0,
    .store = "rainfall",
    .bound = [](const Sampler&, const Outlook&) { return ForcingBounds{}; },
    .withhold = abstract_rain};

}  // namespace thalweg::processes
