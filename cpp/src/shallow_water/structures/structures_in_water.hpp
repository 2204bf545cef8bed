#pragma once

#include <limits>

#include "core/float_mode.hpp"
#include "shallow_water/step_context.hpp"
#include "shallow_water/structures/pool_exchange.hpp"

namespace thalweg {

/// Structures on the terrain's own cells. The scheme reads them as it steps, and they act after it.
template <class Real>
class StructuresInWater {
public:
    [[nodiscard]] bool empty() const { return list.empty(); }

    [[nodiscard]] StructuresInWater without_record() const {
        StructuresInWater copy;
        copy.list = list.without_record();
        copy.sealed = sealed;
        copy.carried.resize(carried.size());
        copy.pools_ = pools_;
        return copy;
    }

    void lay(std::shared_ptr<const structures::Network> network, Water<Real>& water,
             std::size_t tracers) {
        list.lay(std::move(network));
        carried.assign(list.network().faces.size(), 0);
        follow_tracers(tracers);
        if (!empty()) {
            water.make_carry();
        }
        seal(water.strip);
    }

    void follow_tracers(std::size_t tracers) {
        if (!empty()) {
            const structures::Network& network = list.network();
            pools_ = {network.ends.size(), tracers,
                      network.channel_faces.empty() ? 0 : network.faces.size()};
        }
    }

    /// Starts the record afresh.
    void begin(const Water<Real>& water, const Tracers<Real>& tracers, Communicator& communicator,
               double time) {
        if (!empty()) {
            fill(water, tracers, communicator);
            list.clear_record();
            list.sample(pools_, time, 0);
        }
    }

    /// `risen` is the strip's uplift, or is empty if the ground has not moved.
    void follow_uplift(const Plane<double>& risen, const Strip& strip, Communicator& communicator) {
        if (empty()) {
            return;
        }
        std::vector<double> at_ends;
        if (!risen.empty()) {
            at_ends.resize(list.network().ends.size());
            each_own_end(list.network(), strip,
                         [&](std::size_t end, Index j, Index i) { at_ends[end] = risen(j, i); });
            at_ends = communicator.sum_rows(at_ends, at_ends.size());
        }
        list.follow_uplift(at_ends);
    }

    /// Water that is about to be moved again does not rest.
    void wake(const StepContext<Real>& step) const {
        const Index first = step.water.strip.owned.begin;
        for (const std::uint32_t end : list.touched()) {
            const auto [row, column] = list.network().ends[end];
            step.blocks.wake({row - first, row - first + 1}, {column, column + 1});
        }
    }

    /// Moves the water, and calls changed(row, column) for each of its cells in order.
    template <class Changed>
    void pass_water(const StepContext<Real>& step, double now, Changed changed) {
        const FlushDenormals flush;
        Water<Real>& water = step.water;
        fill(water, step.tracers, step.communicator);
        list.step(pools_,
                  {water.strip.grid.cell_area(), std::numeric_limits<Real>::epsilon(), water.datum,
                   dry_depth},
                  now, step.end);
        empty_pools(pools_, list, water, step.tracers, step.ledger, changed);
        list.sample(pools_, step.end, step.dt);
    }

    void step(const StepContext<Real>& step, double now) {
        const FlushDenormals flush;
        Index row = -1;
        Runs runs;
        pass_water(step, now, [&](Index j, Index i) {
            if (j != row) {
                look_again(step, std::exchange(row, j), runs);
                runs.clear();
            }
            const Span block = whole_blocks({i, i + 1});
            if (runs.empty() || runs.back().end < block.begin) {
                runs.push_back(block);
            }
            runs.back().end = block.end;
        });
        look_again(step, row, runs);
    }

    structures::StructureList list;
    /// The strip's cells beside a shut face.
    std::vector<SealedCell> sealed;
    /// What the scheme has carried through each face that is a channel, in m³/s.
    std::vector<double> carried;

private:
    void fill(const Water<Real>& water, const Tracers<Real>& tracers, Communicator& communicator) {
        const auto describe = [&](std::size_t end, Index j, Index i) {
            const bool loaded = !water.displaced.empty() && water.h(j, i) > 0;
            pools_.bed(end) = water.elevation(j, i) + (loaded ? water.displaced(j, i) : 0);
            // In float64 the carry is less than the rounding of what is moved.
            pools_.held(end) = is_fine ? water.h(j, i) : water.held(j, i);
        };
        fill_pools(pools_, list.network(), water.strip, tracers, communicator, describe, [&] {
            for (const std::uint32_t face : list.network().channel_faces) {
                pools_.carried(face) = std::exchange(carried[face], 0);
            }
        });
    }

    static void look_again(const StepContext<Real>& step, Index j, const Runs& runs) {
        for (const Span run : runs) {
            double& rate = step.blocks.row_rates[static_cast<std::size_t>(j)];
            rate =
                std::max(rate, step.scheme.wave_rate(step.water, j, run, step.blocks.wet.row(j)));
            step.blocks.wake({j, j + 1}, run);
        }
        for (const auto& observer : step.observers) {
            if (!runs.empty()) {
                observer->end_row(j, step.water.cells(j), runs, step.end);
            }
        }
    }

    void seal(const Strip& strip) {
        std::map<structures::Cell, unsigned> sides;
        for (const structures::InnerFace& face : list.network().faces) {
            const auto [row, column] = face.crossing.cell;
            const Index north = face.crossing.axis == Axis::y ? 1 : 0;
            if (face.channel == nullptr) {
                sides[{row, column}] |= 1U << (2 * north);
                sides[{row - north, column - (1 - north)}] |= 2U << (2 * north);
            }
        }
        sealed.clear();
        for (const auto& [cell, shut] : sides) {
            if (strip.owned.contains(cell.row)) {
                sealed.push_back({cell.row - strip.owned.begin, cell.column, shut});
            }
        }
    }

    static constexpr bool is_fine = std::is_same_v<Real, double>;

    structures::Pools pools_;
};

}  // namespace thalweg
