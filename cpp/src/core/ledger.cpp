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

void Ledger::save(Checkpoint& state) const {
    auto& saved = state["budget"];
    for (const Sum& total : totals_) {
        saved.insert(saved.end(), {total.rounded, total.remainder});
    }
}

void Ledger::restore(const Checkpoint& state) {
    const auto& saved = checkpoint_entry(state, "budget", 2 * accounts);
    for (std::size_t k = 0; k < accounts; ++k) {
        totals_[k] = {.rounded = saved[2 * k], .remainder = saved[(2 * k) + 1]};
    }
}

}  // namespace thalweg
