#pragma once

#include <algorithm>
#include <vector>

#include "core/block_mask.hpp"
#include "core/water.hpp"
#include "thalweg/shallow_water/shallow_water.hpp"

namespace thalweg {

/// The blocks whose water is exactly still and level, such as the sea ahead of a wave. A sweep
/// would give them back bit for bit, so a step skips them as it does dry ones.
template <class Real>
class RestingBlocks {
public:
    explicit RestingBlocks(const Strip& strip)
        : rows_(strip.rows()),
          blocks_(blocks_in(strip.columns())),
          resting_(rows_, strip.columns(), reach),
          wave_speeds_(static_cast<std::size_t>(rows_ * blocks_)) {}

    /// Looks again at the `runs` of a row, once it and the row below are up to date.
    void end_row(Index row, const Runs& runs, Water<Real>& water, const Kernels<Real>& kernels,
                 double gravity) {
        for (const Span run : runs) {
            kernels.find_rest(water.cells(row), water.cells(row - 1), gravity, dry_depth,
                              resting_.row(row), wave_speeds_.data() + (row * blocks_), run);
        }
    }

    void wake(Span rows, Span columns) {
        const Span own = rows.within({0, rows_});
        for (Index row = own.begin; row < own.end; ++row) {
            resting_.unmark(row, columns);
        }
    }

    /// Unmarks the blocks of a row that nothing can reach in a step.
    void skip(Index row, BlockMask& active) const {
        active.unmark_interior(row, resting_, {row - reach, row + reach + 1});
    }

    [[nodiscard]] double fastest_wave(Index row) const {
        Real fastest = 0;
        resting_.each_block(row, [&](Index block) {
            fastest =
                std::max(fastest, wave_speeds_[static_cast<std::size_t>((row * blocks_) + block)]);
        });
        return fastest;
    }

private:
    /// A ripple moves this many cells in a sweep: one by the slopes, and one by the fluxes.
    static constexpr Index reach = 2;

    Index rows_;
    Index blocks_;
    BlockMask resting_;
    std::vector<Real> wave_speeds_;
};

}  // namespace thalweg
