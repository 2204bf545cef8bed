#pragma once

#include "processes/process.hpp"

namespace thalweg::processes {

/// In m/s; a negative source drains.
template <class Real>
constexpr Process<Real> gain(std::string_view name, Account account) {
    return {.name = name,
            .gains = account,
            .feeds_pool = account == Account::sources,
            .bound = [](const Sampler& rate, const Outlook& ahead) -> ForcingBounds {
                return {.rise = rate.highest(ahead.from, ahead.to),
                        .drains = rate.lowest(ahead.from, ahead.to) < 0};
            },
            .water = [](const auto& row, Real* wanted) { row.sample(0, row.dt, wanted); }};
}

constexpr auto only_drains = [](const Sampler&, const Outlook&) {
    return ForcingBounds{.drains = true};
};

/// Infiltration or evaporation, in m/s.
template <class Real>
constexpr Process<Real> loss{
    .name = "loss", .bound = only_drains, .water = [](const auto& row, Real* wanted) {
        row.sample(0, -row.dt, wanted);
    }};

/// Keeps in the store all that has been taken from each cell.
template <class Real>
void count_taken(const ProcessRow<Real>& row, const Real* got) {
    for (Index i = row.columns.begin; i < row.columns.end; ++i) {
        row.store[i] -= got[i];
    }
}

}  // namespace thalweg::processes
