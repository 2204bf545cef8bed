#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/state.hpp"
#include "thalweg/core/budget.hpp"
#include "thalweg/core/communicator.hpp"

namespace thalweg {

enum class Account : std::uint8_t { rain, sources, inflow, outflow, losses, edits, initial };

/// Keeps the budget. Each row books its own entries during a step, so threads share nothing and
/// the totals do not depend on how the rows were split.
class Ledger {
public:
    explicit Ledger(const Strip& strip);

    /// Books a depth of water, in metres over one cell.
    void book(Index row, Account account, double depth) {
        pending_[(static_cast<std::size_t>(row) * accounts) + static_cast<std::size_t>(account)] +=
            depth;
    }
    /// Moves the rows' entries into the totals.
    void settle(Communicator& communicator);

    void open(double volume);
    void edit(double volume);
    [[nodiscard]] Budget budget(double stored) const;

    void declare(State& state, const std::string& key);

private:
    static constexpr std::size_t accounts = 7;

    double cell_area_;
    std::vector<double> pending_;
    std::array<Sum, accounts> totals_{};
};

}  // namespace thalweg
