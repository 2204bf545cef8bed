#pragma once

#include <functional>

#include "core/bands.hpp"
#include "core/kernel_choice.hpp"
#include "core/team.hpp"
#include "processes/process_list.hpp"
#include "shallow_water/subgrid/edges.hpp"
#include "shallow_water/subgrid/tracer_transport.hpp"

namespace thalweg::subgrid {

/// The passes of a step over the cells' rows: the faces from the old levels, then the volumes from
/// the new faces. A pass writes only its own rows, and reads nothing that it writes.
template <class Real>
class Stepper {
public:
    Stepper(const Grid& cells, const ShallowWaterSettings& settings)
        : kernels_(&kernels_for<SubgridKernels<Real>>(settings.instruction_set)),
          shared_(&kernels_for<Kernels<Real>>(settings.instruction_set)),
          // Just short of where faces are eased, so that no plain wave is.
          step_{.spacing = {cells.dx, cells.dy},
                .gravity = settings.gravity,
                .dry_depth = dry_depth,
                .wave_length = 0.92 * cells.dx * cells.dy /
                               std::sqrt((cells.dx * cells.dx) + (cells.dy * cells.dy))},
          cells_per_thread_(settings.cells_per_thread),
          active_(cells.rows, cells.columns),
          runs_(static_cast<std::size_t>(cells.rows)),
          speeds_(runs_.size()),
          work_(runs_.size()) {}

    /// All but those of the step itself.
    [[nodiscard]] const Step& numbers() const { return step_; }
    [[nodiscard]] double wave_length() const { return step_.wave_length; }
    /// In this rank's rows: in cells a second, or infinity at a fault; and the row that has it.
    [[nodiscard]] double wave_rate() const { return std::ranges::max(speeds_) / wave_length(); }
    [[nodiscard]] Index fastest_row() const {
        return std::ranges::max_element(speeds_) - speeds_.begin();
    }

    /// Finds every level afresh, after an edit.
    void follow_edit(Flow<Real>& flow) {
        for (Index j = 0; j < flow.grid().rows; ++j) {
            copy_ground(flow, j);
            if (flow.strips->steps(j)) {
                runs_[static_cast<std::size_t>(j)] = {whole_blocks({0, flow.grid().columns})};
                find_levels(flow, j);
            }
        }
        flow.wrap({&flow.ground});
        flow.wrap_state();
        flow.share_margins();
    }

    /// Calls visit(row, member) on the team's threads.
    template <class Visit>
    void each_row(Team& team, Visit visit) const {
        team.run(static_cast<int>(bands_.size()), [&](int member) {
            const auto own = static_cast<std::size_t>(member);
            for (Index j = bands_[own].begin; j < bands_[own].end; ++j) {
                visit(j, own);
            }
        });
    }
    /// The stretches of a row that the last step may have changed, and their cells.
    [[nodiscard]] const Runs& runs(Index j) const { return runs_[static_cast<std::size_t>(j)]; }
    template <class Visit>
    void each_active(const Flow<Real>& flow, Index j, Visit visit) const {
        for (const Span run : runs(j)) {
            for (Index i = run.begin; i < std::min(run.end, flow.grid().columns); ++i) {
                visit(Place{j, i});
            }
        }
    }

    /// Has the rest of a step look at a cell, which has just been given water.
    void wake(Place cell) {
        const auto [j, i] = cell;
        if (std::ranges::none_of(runs(j), [&](Span run) { return run.contains(i); })) {
            active_.mark(j, {i, i + 1});
            active_.find_runs({j, j + 1}, runs_[static_cast<std::size_t>(j)]);
        }
    }

    /// Shares the rows among the team, and loads the ground with the step's pressure. The links
    /// need that too, and a checkpoint does not have the last step's.
    void begin_step(Flow<Real>& flow, const ProcessList<Real>& processes, Team& team) {
        bands_ = split_into_bands(work_, team.limit(), 1, cells_per_thread_);
        while (scratch_.size() < bands_.size()) {
            scratch_.emplace_back(process_scratch_rows + 2, flow.grid().columns);
        }
        if (flow.water.unloaded_bed.empty()) {
            return;
        }
        each_row(team, [&](Index j, std::size_t own) {
            if (flow.strips->steps(j)) {
                processes.add_pressure_head(row_of(flow, j, {0, flow.grid().columns}, own),
                                            flow.water.unloaded_bed, flow.water.bed);
                copy_ground(flow, j);
            }
        });
    }

    /// `last_move`, if there is one, may move water between any cells before levels are found.
    void step(Flow<Real>& flow, Edges<Real>& edges, const ProcessList<Real>& processes,
              std::span<const double> diffusion, double dt, double dither, Team& team,
              const std::function<void()>& last_move) {
        step_.dt = dt;
        step_.dither = dither;
        const auto stage = [&](SubgridKernels<Real>::Stage kernel, Index j) {
            for (const Span run : runs(j)) {
                kernel(step_, flow.rows(j), run);
            }
        };
        each_row(team, [&](Index j, std::size_t own) { begin_row(flow, processes, j, own); });
        flow.wrap({&flow.ground, flow.push.data(), &flow.push[1]});
        each_row(team, [&](Index j, std::size_t) { stage(kernels_->accelerate, j); });
        edges.report(flow.next_u, flow.next_area);
        flow.wrap({flow.next_u.data(), &flow.next_u[1], flow.next_area.data(), &flow.next_area[1]});
        each_row(team, [&](Index j, std::size_t) { stage(kernels_->limit_outflow, j); });
        flow.wrap({&flow.allowed, &flow.shed});
        const TracerTransport<Flow<Real>, Real> transport(flow, dt);
        for (std::size_t k = 0; k < flow.tracers.size(); ++k) {
            update_tracer(flow, k, team,
                          [&](const auto& c, Place cell) { return transport.advected(c, cell); });
        }
        const bool owed = edges.owes_water();
        each_row(team, [&](Index j, std::size_t own) {
            stage(kernels_->move_water, j);
            exchange(flow, processes, j, own);
            if (!owed && !last_move) {
                find_levels(flow, j);
            }
        });
        if (owed) {
            edges.let_out_owed(flow);
        }
        if (last_move) {
            last_move();
        }
        if (owed || last_move) {
            each_row(team, [&](Index j, std::size_t) { find_levels(flow, j); });
        }
        edges.report(flow.u, flow.area);
        flow.wrap_state();
        for (std::size_t k = 0; k < flow.tracers.size(); ++k) {
            if (diffusion[k] > 0) {
                update_tracer(flow, k, team, [&](const auto& c, Place cell) {
                    return transport.diffused(c, cell, diffusion[k]);
                });
            }
        }
        flow.share_margins();
    }

private:
    static void copy_ground(Flow<Real>& flow, Index j) {
        std::copy_n(flow.water.bed.row(j), flow.grid().columns, flow.ground.row(j));
    }

    Row<Real> row_of(Flow<Real>& flow, Index j, Span columns, std::size_t own) {
        Plane<Real>& rows = scratch_[own];
        return {j, j, columns, flow.water.cells(j), {rows.row(0), rows.row(1), rows.row(2)}};
    }

    void begin_row(Flow<Real>& flow, const ProcessList<Real>& processes, Index j, std::size_t own) {
        const Grid& grid = flow.grid();
        if (!flow.strips->steps(j)) {
            return;
        }
        active_.clear(j);
        for (const Index beside : {j - 1, j, j + 1}) {
            if (const Index row = flow.around({beside, 0}).row; Span{0, grid.rows}.contains(row)) {
                for (Index w = 0; w * BlockMask::word_bits < blocks_in(grid.columns); ++w) {
                    active_.row(j)[w] |= flow.stirred.row(row)[w];
                }
            }
        }
        active_.widen(j);
        for (const auto& acting : processes.exchanging()) {
            if (acting.adds_water && acting.strength->rows().contains(j)) {
                active_.mark(j, acting.strength->columns());
            }
        }
        if (flow.water.strip.wraps_x) {
            active_.mark(j, {0, 1});
            active_.mark(j, {grid.columns - 1, grid.columns});
        }
        active_.find_runs({j, j + 1}, runs_[static_cast<std::size_t>(j)]);
        for (const Span run : runs(j)) {
            if (!flow.push[0].empty()) {
                find_pushes(flow, processes, row_of(flow, j, run.within({0, grid.columns}), own),
                            own);
            }
        }
    }

    /// They act on the pool's mean depth, at the velocity of half a step on, or Coriolis would make
    /// energy.
    void find_pushes(Flow<Real>& flow, const ProcessList<Real>& processes, Row<Real> row,
                     std::size_t own) {
        const Index j = row.index;
        const Span columns = row.columns;
        Real* h = flow.allowed.row(j);  // which is free until the faces have moved
        const std::array half{scratch_[own].row(3), scratch_[own].row(4)};
        const std::array now{row.cells.u, row.cells.v};
        for (Index i = columns.begin; i < columns.end; ++i) {
            h[i] = flow.pool(j, i) / flow.wet(j, i);
        }
        for (const auto& velocity : {now, half}) {
            for (const std::size_t axis : {0, 1}) {
                row.cells = {h, velocity[axis], velocity[1 - axis], row.cells.bed};
                Real* out = flow.push[axis].row(j);
                if (processes.momentum_source(both_axes[axis], row, out) == nullptr) {
                    std::fill(out + columns.begin, out + columns.end, Real{0});
                }
            }
            for (const std::size_t axis : {0, 1}) {
                for (Index i = columns.begin; i < columns.end; ++i) {
                    half[axis][i] = now[axis][i] + (flow.push[axis](j, i) / 2);
                }
            }
        }
    }

    /// Rain on bare ground joins the film. A loss takes from the film there, and from the pool only
    /// over the ground that the pool covers.
    void exchange(Flow<Real>& flow, const ProcessList<Real>& processes, Index j, std::size_t own) {
        const Rows<Real> rows = flow.rows(j);
        for (const Span run : runs(j)) {
            if (rows.fresh != nullptr) {
                std::fill(rows.fresh + run.begin, rows.fresh + run.end, Real{0});
            }
        }
        flow.tracers.react(j, runs(j), flow.water, 0);
        // What has soaked in is a depth of the ground that is wet, which may be only a stream.
        const bool soaks = std::ranges::any_of(
            processes.exchanging(), [](const auto& acting) { return acting.store != nullptr; });
        Real* wetted = scratch_[own].row(process_scratch_rows);
        const auto find_wetted = [&](Span columns) {
            for (Index i = columns.begin; soaks && i < columns.end; ++i) {
                wetted[i] = static_cast<Real>(flow.wetted_share({j, i}));
            }
        };
        std::ranges::for_each(runs(j), find_wetted);
        const auto apply = [&](std::size_t place, Span columns, Real* amounts) {
            const Process<Real>& kind =
                *std::ranges::find(processes.exchanging(), place, [](const auto& acting) {
                     return acting.item->place;
                 })->item->kind;
            if (!kind.feeds_pool) {
                kernels_->share_exchange(rows, amounts, columns);
            }
            const Exchanged moved = shared_->exchange(
                {.h = rows.cells.h, .bed = rows.cells.bed}, flow.water.carry.row(j), amounts,
                kind.feeds_pool ? rows.fresh : nullptr, dry_depth, columns);
            flow.tracers.apply_exchange(place, j, columns, flow.water, amounts, moved.gained);
            if (kind.soaks_wet_ground) {
                std::transform(amounts + columns.begin, amounts + columns.end,
                               wetted + columns.begin, amounts + columns.begin, std::divides{});
            }
            if (kind.gains == Account::rain) {
                find_wetted(columns);
            }
            return moved;
        };
        Row<Real> row = row_of(flow, j, {}, own);
        row.wetted = wetted;
        processes.exchange(row, runs(j), 1, flow.ledger, apply);
        flow.tracers.react(j, runs(j), flow.water, 1);
    }

    void find_levels(Flow<Real>& flow, Index j) {
        double speed = 0;
        Index work = 0;
        flow.stirred.clear(j);
        for (const Span run : runs(j)) {
            speed = std::max(speed,
                             kernels_->find_levels(step_, flow.rows(j), flow.stirred.row(j), run));
            work += run.size();
        }
        speeds_[static_cast<std::size_t>(j)] = flow.strips->own().contains(j) ? speed : 0;
        work_[static_cast<std::size_t>(j)] = work;
    }

    template <class Update>
    void update_tracer(Flow<Real>& flow, std::size_t k, Team& team, Update update) {
        Plane<Real>& c = flow.tracers.concentration(k);
        if (updated_.empty()) {
            updated_ = Plane<Real>(flow.grid().rows, flow.grid().columns);
        }
        each_row(team, [&](Index j, std::size_t) {
            each_active(flow, j, [&](Place cell) {
                updated_(j, cell.column) = flow.has(cell) ? static_cast<Real>(update(c, cell)) : 0;
            });
        });
        each_row(team, [&](Index j, std::size_t) {
            each_active(flow, j, [&](Place cell) { c(j, cell.column) = updated_(j, cell.column); });
        });
    }

    const SubgridKernels<Real>* kernels_;
    const Kernels<Real>* shared_;
    Step step_;
    Index cells_per_thread_;
    BlockMask active_;
    std::vector<Runs> runs_;
    std::vector<double> speeds_;
    std::vector<Index> work_;
    std::vector<Span> bands_;
    std::vector<Plane<Real>> scratch_;
    Plane<Real> updated_;
};

}  // namespace thalweg::subgrid
