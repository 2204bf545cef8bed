#pragma once

#include "boundaries/open_faces.hpp"
#include "observers/observer.hpp"
#include "processes/process_list.hpp"
#include "shallow_water/active_blocks.hpp"
#include "shallow_water/tracers/tracers.hpp"

namespace thalweg {

template <class Real>
class StructuresInWater;

/// One thread's working space for the hooks.
template <class Real>
struct HookScratch {
    explicit HookScratch(const Strip& strip) : rows(process_scratch_rows, strip.columns()) {}

    [[nodiscard]] Row<Real> row(const Strip& strip, Index j, Span columns,
                                const Cells<Real>& cells) {
        return {j, strip.grid_row(j), columns, cells, {rows.row(0), rows.row(1), rows.row(2)}};
    }

    Plane<Real> rows;
    Runs runs;
};

/// What the threads of one step share, and the hooks that a scheme calls once on each of its rows.
/// The flow comes between two halves of the water's exchange, which keeps the step second order.
template <class Real>
struct StepContext {
    Water<Real>& water;
    Tracers<Real>& tracers;
    ActiveBlocks<Real>& blocks;
    const OpenFaces<Real>& boundaries;
    const ProcessList<Real>& processes;
    const Observers<Real>& observers;
    const FlowScheme<Real>& scheme;
    const Kernels<Real>& kernels;
    Ledger& ledger;
    Communicator& communicator;
    double gravity;
    std::int64_t number;
    double dt;
    double end;
    double dither;  ///< for `simd::add_dithered`
    /// Whether still water stays as it is, but for the forcing and the boundaries.
    bool may_rest;
    /// Null without any.
    StructuresInWater<Real>* structures = nullptr;

    void wake_forced_water() const {
        const Strip& strip = water.strip;
        const Span rows{0, strip.rows()};
        if (!may_rest) {
            blocks.wake(rows, {0, strip.columns()});
            return;
        }
        for (const auto* list : {&processes.exchanging(), &processes.pushing()}) {
            for (const auto& acting : *list) {
                const auto [first, last] = acting.strength->rows();
                blocks.wake({first - strip.owned.begin, last - strip.owned.begin},
                            acting.strength->columns());
            }
        }
        for (const OpenFace& open : boundaries.faces()) {
            blocks.wake({open.face.row, open.face.row + 1},
                        {open.face.column, open.face.column + 1});
        }
        if (strip.wraps_x) {
            blocks.wake(rows, {0, 1});
            blocks.wake(rows, {strip.columns() - 1, strip.columns()});
        }
    }

    /// Readies a row for the flow, and returns its active runs. The water that comes in the first
    /// half of the step is also added to `gained`.
    const Runs& begin_row(Index row, HookScratch<Real>& scratch, Real* gained = nullptr) const {
        const Strip& strip = water.strip;
        blocks.active.copy_row(row, blocks.wet);
        for (const auto& acting : processes.exchanging()) {
            if (acting.adds_water && acting.strength->rows().contains(strip.grid_row(row))) {
                blocks.active.mark(row, acting.strength->columns());
            }
        }
        boundaries.mark_inlets(row, blocks.active);
        blocks.spread(row, strip);
        // Bodies load the bed themselves.
        if (water.displaced.empty() && !water.unloaded_bed.empty()) {
            processes.add_pressure_head(
                scratch.row(strip, row, {0, strip.columns()}, water.cells(row)), water.unloaded_bed,
                water.bed);
        }
        exchange_half(row, scratch, 0, gained);
        return scratch.runs;
    }

    /// Between the passes, on one thread.
    void exchange_halos() const {
        water.exchange(communicator);
        tracers.exchange(communicator, water.strip.wraps_y);
        boundaries.share_passing();
    }

    /// The depths that cross the low and high faces of a run of cells, toward higher x or y.
    void record_fluxes(Axis axis, Index row, Span run, const Real* low, const Real* high) const {
        record_edges(axis, row, run, low, high);
        observe_fluxes(axis, row, run, low, high);
    }
    void record_edges(Axis axis, Index row, Span run, const Real* low, const Real* high) const {
        for (const OpenFace& open : boundaries.on_row(axis, row)) {
            if (const Index i = open.face.column; open.is_open() && run.contains(i)) {
                const double leaving = open.face.outward > 0 ? high[i] : -low[i];
                ledger.book(row, leaving > 0 ? Account::outflow : Account::inflow,
                            std::abs(leaving));
            }
        }
        for (const OpenFace& open : boundaries.on_row(axis == Axis::x ? Axis::y : Axis::x, row)) {
            if (const Index i = open.face.column; run.contains(i)) {
                open.passing = double{low[i]} - high[i];
            }
        }
    }
    void observe_fluxes(Axis axis, Index row, Span run, const Real* low, const Real* high) const {
        for (const auto& observer : observers) {
            observer->on_fluxes(axis, row, run, low, high);
        }
    }

    /// Once the flow has changed the `runs` of a row, and the band's rows before it have ended.
    void end_row(Index row, const Runs& runs, Span band, HookScratch<Real>& scratch) const {
        exchange_half(row, scratch, 1);
        observe(row, runs, band);
    }

    void observe(Index row, const Runs& runs, Span band) const {
        blocks.update(row, runs, water, scheme, may_rest && row > band.begin);
        for (const auto& observer : observers) {
            observer->end_row(row, water.cells(row), runs, end);
        }
    }

    void exchange_half(Index j, HookScratch<Real>& scratch, std::size_t half,
                       Real* gained = nullptr) const {
        blocks.active.find_runs({j, j + 1}, scratch.runs);
        if (!processes.exchanging().empty()) {
            const Row<Real> row = scratch.row(water.strip, j, {}, water.cells(j));
            // A staggered scheme slows its own faces.
            const Cells<Real> cells = water.face_u.empty()
                                          ? row.cells
                                          : Cells<Real>{.h = row.cells.h, .bed = row.cells.bed};
            const auto apply = [&](std::size_t place, Span columns, Real* amounts) {
                const Exchanged moved = kernels.exchange(cells, water.carry.row(j), amounts, gained,
                                                         dry_depth, columns);
                tracers.apply_exchange(place, j, columns, water, amounts, moved.gained);
                return moved;
            };
            processes.exchange(row, scratch.runs, 0.5, ledger, apply);
        }
        tracers.react(j, scratch.runs, water, half);
    }
};

}  // namespace thalweg
