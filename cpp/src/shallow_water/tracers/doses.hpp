#pragma once

#include <map>
#include <vector>

#include "thalweg/shallow_water/tracer.hpp"

namespace thalweg {

/// The concentrations that the forcings bring, or those that the boundaries do.
class Doses {
public:
    void add(const std::vector<Dose>& doses) {
        for (const Dose& dose : doses) {
            doses_.try_emplace({dose.carrier, dose.tracer}, dose, 0);
        }
    }

    [[nodiscard]] double next_jump(double time) const {
        double next = never;
        for (const auto& entry : doses_) {
            next = std::min(next, entry.second.first.schedule.next_jump(time));
        }
        return next;
    }

    /// Finds each one's mean over a step; 0 outside its times.
    void find_mean_concentrations(double from, double to) {
        for (auto& entry : doses_) {
            auto& [dose, mean] = entry.second;
            mean = 0;
            for (const auto [knot, weight] :
                 dose.schedule.acts_at(from) ? dose.schedule.mean(from, to) : Blend{}) {
                mean += weight * dose.values[knot];
            }
        }
    }

    [[nodiscard]] double mean(std::size_t carrier, std::size_t tracer, double otherwise) const {
        const auto found = doses_.find({carrier, tracer});
        return found == doses_.end() ? otherwise : found->second.second;
    }

private:
    std::map<std::pair<std::size_t, std::size_t>, std::pair<Dose, double>> doses_;
};

}  // namespace thalweg
