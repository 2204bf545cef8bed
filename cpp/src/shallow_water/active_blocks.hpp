#pragma once

#include <algorithm>
#include <vector>

#include "core/block_mask.hpp"
#include "shallow_water/flow_scheme.hpp"
#include "shallow_water/kernels/kernels.hpp"

namespace thalweg {

/// Which blocks a step must visit. It skips dry ones, and resting ones, whose water is exactly
/// still and level, such as the sea ahead of a wave: it would give those back bit for bit.
template <class Real>
class ActiveBlocks {
public:
    ActiveBlocks(const Strip& strip, const Kernels<Real>& kernels, double gravity, Index ripple)
        : wet(strip.rows(), strip.columns()),
          row_rates(static_cast<std::size_t>(strip.rows())),
          row_work(row_rates.size()),
          kernels_(&kernels),
          gravity_(gravity),
          ripple_(ripple),
          blocks_(blocks_in(strip.columns())),
          resting_(strip.rows(), strip.columns(), ripple),
          wave_speeds_(static_cast<std::size_t>(strip.rows() * blocks_)) {}

    /// Nothing tells a strip where its halo rows are wet, so all on the grid are active.
    void mark_halos(const Strip& strip) {
        // The y sweep asks for the activity of a row beyond them.
        active = BlockMask(strip.rows(), strip.columns(), stencil + 1);
        for (Index k = 0; k < strip.halo; ++k) {
            for (const Index row : {-1 - k, strip.rows() + k}) {
                if (strip.on_grid(row)) {
                    active.mark(row, {0, strip.columns()});
                }
            }
        }
    }

    void wake(Span rows, Span columns) {
        const Span own = rows.within({0, std::ssize(row_rates)});
        for (Index row = own.begin; row < own.end; ++row) {
            resting_.unmark(row, columns);
        }
    }

    /// Once a row's wet blocks and inlets are marked active, takes in all that they can reach.
    void spread(Index row, const Strip& strip) {
        active.widen(row);
        active.unmark_interior(row, resting_, {row - ripple_, row + ripple_ + 1});
        if (strip.wraps_x) {
            active.mark(row, {0, 1});
            active.mark(row, {strip.columns() - 1, strip.columns()});
        }
    }

    /// Looks again at the `runs` of a row. It `may_rest` only if the row below is up to date.
    void update(Index row, const Runs& runs, Water<Real>& water, const FlowScheme<Real>& scheme,
                bool may_rest) {
        Real* speeds = wave_speeds_.data() + (row * blocks_);
        double rate = 0;
        Index work = 0;
        for (const Span run : runs) {
            wet.unmark(row, run);
            resting_.unmark(row, run);
            rate = std::max(rate, scheme.wave_rate(water, row, run, wet.row(row)));
            work += run.size();
            if (may_rest) {
                kernels_->find_rest(water.cells(row), water.cells(row - 1), gravity_, dry_depth,
                                    resting_.row(row), speeds, run);
            }
            if (may_rest && !water.face_u.empty()) {
                wake_moving_faces(row, run, water);
            }
        }
        Real fastest = 0;
        resting_.each_block(row, [&](Index block) { fastest = std::max(fastest, speeds[block]); });
        row_rates[static_cast<std::size_t>(row)] =
            std::max(rate, scheme.resting_rate(water.strip.grid, fastest));
        row_work[static_cast<std::size_t>(row)] = work;
    }

    BlockMask wet;
    BlockMask active;
    /// Each row's fastest wave, in cells a second; and how many cells the last step visited.
    std::vector<double> row_rates;
    std::vector<Index> row_work;

private:
    /// A cell's velocity may be 0 while those of its faces are not.
    void wake_moving_faces(Index row, Span run, const Water<Real>& water) {
        resting_.each_block(row, [&](Index block) {
            const Span columns{block * block_size, (block + 1) * block_size};
            const auto moves = [&](const Plane<Real>& faces) {
                return std::any_of(faces.row(row) + columns.begin, faces.row(row) + columns.end,
                                   [](Real u) { return u != 0; });
            };
            if (run.contains(columns.begin) && (moves(water.face_u) || moves(water.face_v))) {
                resting_.unmark(row, columns);
            }
        });
    }

    const Kernels<Real>* kernels_;
    double gravity_;
    Index ripple_;
    Index blocks_;
    BlockMask resting_;
    std::vector<Real> wave_speeds_;
};

}  // namespace thalweg
