#pragma once

#include <optional>
#include <vector>

#include "thalweg/shallow_water/tracer.hpp"

namespace thalweg {

/// Each one's mean over a step; 0 outside its times.
inline std::vector<double> mean_concentrations(const std::vector<Dose>& doses, double from,
                                               double to) {
    std::vector<double> means;
    for (const Dose& dose : doses) {
        double& mean = means.emplace_back();
        if (dose.schedule.acts_at(from)) {
            for (const auto [knot, weight] : dose.schedule.mean(from, to)) {
                mean += weight * dose.values[knot];
            }
        }
    }
    return means;
}

/// The mean for one carrier and tracer, if they have a dose.
inline std::optional<double> find_dose(const std::vector<Dose>& doses,
                                       const std::vector<double>& means, std::size_t carrier,
                                       std::size_t tracer) {
    for (std::size_t k = 0; k < doses.size(); ++k) {
        if (doses[k].carrier == carrier && doses[k].tracer == tracer) {
            return means[k];
        }
    }
    return std::nullopt;
}

}  // namespace thalweg
