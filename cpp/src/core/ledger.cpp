#include "core/ledger.hpp"

#include <algorithm>

namespace thalweg {

Ledger::Ledger(const Strip& strip)
    : cell_area_(strip.grid.cell_area()),
      pending_(static_cast<std::size_t>(strip.rows()) * accounts) {}

void Ledger::settle(Communicator& communicator) {
    const auto depths = communicator.sum_rows(pending_, accounts);
    for (std::size_t k = 0; k < accounts; ++k) {
        totals_[k].add(depths[k] * cell_area_);
    }
    std::ranges::fill(pending_, 0.0);
}

void Ledger::open(double volume) {
    totals_ = {};
    totals_[static_cast<std::size_t>(Account::initial)].add(volume);
}

void Ledger::edit(double volume) {
    totals_[static_cast<std::size_t>(Account::edits)].add(volume);
}

Budget Ledger::budget(double stored) const {
    const auto total = [this](Account account) {
        return totals_[static_cast<std::size_t>(account)].value();
    };
    return {.initial = total(Account::initial),
            .stored = stored,
            .rain = total(Account::rain),
            .sources = total(Account::sources),
            .inflow = total(Account::inflow),
            .outflow = total(Account::outflow),
            .losses = total(Account::losses),
            .edits = total(Account::edits)};
}

void Ledger::declare(State& state, const std::string& key) {
    std::vector<double*> numbers;
    for (Sum& total : totals_) {
        numbers.insert(numbers.end(), {&total.rounded, &total.remainder});
    }
    state.add(key, numbers);
}

}  // namespace thalweg
