#include "shallow_water/staggered/pass.hpp"

#include "shallow_water/staggered/boundary_flux.hpp"
#include "shallow_water/staggered/inside.hpp"
#include "shallow_water/staggered/pushed_velocity.hpp"

namespace thalweg::staggered {

namespace {

/// Water moves a cell in a step, and then sets the next face moving.
constexpr Index spread = 2;

Span around(Index row, Index rows) {
    return {row - rows, row + rows + 1};
}

}  // namespace

template <class Real>
Pass<Real>::Pass(const Stages<Real>& stages, const Strip& strip, std::size_t tracers)
    : stages_(&stages),
      window_(strip),
      tracers_(strip, tracers),
      scratch_(strip),
      cells_(4, strip.columns()),
      unlimited_(2, strip.columns()) {}

template <class Real>
void Pass<Real>::begin_rows(const StepContext<Real>& step, Span band) {
    Real* gained = step.processes.exchanging().empty() ? nullptr : cells_.row(0);
    for (Index j = band.begin; j < band.end; ++j) {
        for (const Span run : step.begin_row(j, scratch_, gained)) {
            if (gained != nullptr) {
                std::copy_n(gained + run.begin, run.size(), step.water.u.row(j) + run.begin);
                std::fill_n(gained + run.begin, run.size(), Real{0});
            }
        }
    }
}

template <class Real>
void Pass<Real>::find_runs(const StepContext<Real>& step, Span rows, Runs& runs) {
    const Strip& strip = step.water.strip;
    step.blocks.active.find_runs(rows.within({-strip.halo, strip.rows() + strip.halo}), runs);
}

template <class Real>
void Pass<Real>::find_spans(const StepContext<Real>& step, Span rows, Index margin, Runs& spans) {
    const Strip& strip = step.water.strip;
    const Index ghosts = strip.wraps_x ? margin : 0;
    find_runs(step, rows, spans);
    for (Span& span : spans) {
        span = Span{span.begin - margin, span.end + margin}.within(
            {-ghosts, strip.columns() + std::max(ghosts, Index{1})});
    }
}

template <class Real>
void Pass<Real>::run(Stages<Real>::Stage stage, Index j, const Runs& spans) {
    for (const Span span : spans) {
        stage(numbers_, &window_[j], span);
    }
}

template <class Real>
void Pass<Real>::run(Stages<Real>::Stage stage, const StepContext<Real>& step, Index j,
                     void (*follow)(const StepContext<Real>&, const RowArrays<Real>*, Index)) {
    run(stage, j, early_);
    if (!early_.empty()) {
        follow(step, &window_[j], j);
    }
}

template <class Real>
void Pass<Real>::flow(const StepContext<Real>& step, OldRows<Real>& old,
                      std::span<const Toll> tolls, Span band) {
    const Strip& strip = step.water.strip;
    const bool planar = strip.halo > 0;
    numbers_ = {.dt = step.dt,
                .dx = strip.grid.dx,
                .dy = strip.grid.dy,
                .gravity = step.gravity,
                .dry_depth = dry_depth,
                .dither = step.dither,
                .friction = !step.water.drag.empty()};
    // Whether the band needs a row from a stage that reaches so far below and above it.
    const Index far = planar ? 1 : 0;
    const auto needs = [&](Index j, Index below, Index above) {
        return Span{band.begin - (far * below), band.end + (far * above)}.contains(j);
    };
    const bool pushed = !step.processes.pushing().empty();
    const bool traced = tracers_.size() > 0;
    for (Index lead = band.begin - reach - 1; lead < band.end + reach - 1; ++lead) {
        find_spans(step, around(lead, reach - 1 + spread), reach, early_);
        if (needs(lead + 1, reach, reach)) {
            window_.admit(old, step.water, lead + 1);
        }
        if (needs(lead, 5, 5)) {
            run(stages_->limit_slopes, lead, early_);
        }
        if (needs(lead, 4, 5)) {
            run(stages_->old_fluxes, step, lead, StructurePass<Real>::after_old_fluxes);
        }
        if (needs(lead - 1, 4, 4)) {
            run(stages_->foretell, step, lead - 1, StructurePass<Real>::after_foretelling);
            run(stages_->weigh, lead - 1, early_);
        }
        if (needs(lead - 1, 2, 4)) {
            run(stages_->advected_velocities, lead - 1, early_);
        }
        if (needs(lead - 2, 3, 3)) {
            run(stages_->bore_pressure, lead - 2, early_);
        }
        if (pushed && needs(lead - 2, 3, 3)) {
            find_pushes(step, lead - 2, Along::u, Along::push, early_);
        }
        if (needs(lead - 2, 2, 3)) {
            numbers_.pushed = pushed;
            run(stages_->predict, step, lead - 2, StructurePass<Real>::after_predicting);
            keep_unlimited(step, lead - 2);
        }
        if (needs(lead - 3, 2, 2)) {
            limit_outflow(step, tolls, lead - 3);
        }
        if (needs(lead - 3, 2, 2) && traced) {
            find_runs(step, around(lead - 3, 2 + spread), runs_);
            tracers_.begin_row(step, window_, old, lead - 3, runs_, band.contains(lead - 3));
        }
        if (needs(lead - 4, 1, 1)) {
            find_spans(step, around(lead - 4, 1 + spread), 1, late_);
            move_water(step, lead - 4);
        }
        if (needs(lead - 4, 0, 1)) {
            correct(step, lead - 4);
        }
        if (needs(lead - 5, 0, 0)) {
            end_row(step, lead - 5, band);
        }
    }
}

template <class Real>
void Pass<Real>::find_pushes(const StepContext<Real>& step, Index j, Along u, Along push,
                             const Runs& spans) {
    const Strip& strip = step.water.strip;
    const RowArrays<Real>* row = &window_[j];
    const Axis last = strip.halo > 0 ? Axis::y : Axis::x;
    for (const Span span : spans) {
        const Span columns = span.within({0, strip.columns()});
        Cells<Real> cells{cells_.row(1), cells_.row(2), cells_.row(3), row[0][Cell::bed]};
        const bool forced = !step.processes.pushing().empty() && strip.on_grid(j);
        if (forced) {
            const auto centre = [&](Axis axis, Index up, Index right, Real* out) {
                const Along mass = u == Along::u ? Along::old_mass : Along::mass;
                const auto scale = static_cast<Real>(strip.grid.spacing(axis) / (2 * step.dt));
                const Real* low_u = row[0].of(axis, u);
                const Real* high_u = row[up].of(axis, u) + right;
                const Real* low = row[0].of(axis, mass);
                const Real* high = row[up].of(axis, mass) + right;
                for (Index i = columns.begin; i < columns.end; ++i) {
                    out[i] = pushed_velocity(cells.h[i], low_u[i], high_u[i], low[i], high[i],
                                             scale, static_cast<Real>(dry_depth));
                }
            };
            std::transform(row[0][Cell::h] + columns.begin, row[0][Cell::h] + columns.end,
                           row[0][Cell::rise] + columns.begin, cells.h + columns.begin,
                           std::plus{});
            centre(Axis::x, 0, 1, cells.u);
            if (last == Axis::y) {
                centre(Axis::y, 1, 0, cells.v);
            }
        }
        for (const Axis axis : {Axis::x, Axis::y}) {
            Real* out = row[0].of(axis, push);
            if (!forced || !step.processes.momentum_source(
                               axis, scratch_.row(strip, j, columns, cells), out)) {
                std::fill(out + columns.begin, out + columns.end, Real{0});
            }
            std::swap(cells.u, cells.v);
            if (axis == last) {
                break;
            }
        }
    }
    if (strip.wraps_x) {
        wrap_ends(row[0].of(Axis::x, push), strip.columns(), reach);
        wrap_ends(row[0].of(last, push), strip.columns(), reach);
    }
}

template <class Real>
void Pass<Real>::keep_unlimited(const StepContext<Real>& step, Index j) {
    for (const Span span : early_) {
        each_open(step, &window_[j], j, span, [&](const Inside<Real>& at) {
            if (at.faces_north()) {
                unlimited_(j & 1, at.column) = at.face(Along::mass, -1);
            }
        });
    }
}

template <class Real>
void Pass<Real>::limit_outflow(const StepContext<Real>& step, std::span<const Toll> tolls,
                               Index j) {
    for (const Span span : early_) {
        each_open(step, &window_[j], j, span, [&](const Inside<Real>& at) {
            Real& opposite = at.face(Along::mass, -1);
            const Real limited = opposite;
            opposite = at.faces_north() ? unlimited_(j & 1, at.column) : limited;
            open_face::apply_flux(at, tolls[static_cast<std::size_t>(at.open.rule)]);
            opposite = limited;
        });
    }
    run(stages_->limit_outflow, j, early_);
}

template <class Real>
void Pass<Real>::move_water(const StepContext<Real>& step, Index j) {
    const bool planar = step.water.strip.halo > 0;
    run(stages_->move_water, j, late_);
    structures_.after_moving(step, &window_[j], j);
    numbers_.pushed =
        !step.processes.pushing().empty() || (planar && !step.boundaries.faces().empty());
    if (numbers_.pushed) {
        find_pushes(step, j, Along::half_u, Along::half_push, late_);
    }
    if (!planar) {
        return;
    }
    RowArrays<Real>* row = &window_[j];
    for (const Span span : late_) {
        each_open(step, row, j, span, [&](const Inside<Real>& at) {
            row->of(at.axis == Axis::x ? Axis::y : Axis::x, Along::half_push)[at.column] +=
                static_cast<Real>(open_face::entering_push(at));
        });
    }
    if (tracers_.size() > 0) {
        find_runs(step, around(j, 1 + spread), runs_);
        tracers_.limit_slopes(step, j, runs_);
    }
}

template <class Real>
void Pass<Real>::correct(const StepContext<Real>& step, Index j) {
    run(stages_->correct, j, late_);
    if (!late_.empty()) {
        StructurePass<Real>::after_correcting(step, &window_[j], j);
    }
    // A northern face is among those of the row above its cell.
    for (const Index cells : {j - 1, j}) {
        for (const Span span : late_) {
            each_open(step, &window_[cells], cells, span, [&](const Inside<Real>& at) {
                if (at.faces_north() == (cells < j)) {
                    open_face::keep_velocity(at);
                }
            });
        }
    }
}

template <class Real>
void Pass<Real>::end_row(const StepContext<Real>& step, Index j, Span band) {
    Water<Real>& water = step.water;
    const Strip& strip = water.strip;
    RowArrays<Real>* row = &window_[j];
    find_runs(step, around(j, spread), runs_);
    structures_.swap_depths(row, j);
    if (tracers_.size() > 0) {
        tracers_.end_row(step, window_, j, runs_);
    }
    const auto each_flux = [&](auto record) {
        for (const Span run : runs_) {
            const Real* mass = row[0].of(Axis::x, Along::mass);
            (step.*record)(Axis::x, j, run, mass, mass + 1);
            if (strip.halo > 0) {
                (step.*record)(Axis::y, j, run, row[0].of(Axis::y, Along::mass),
                               row[1].of(Axis::y, Along::mass));
            }
        }
    };
    each_flux(&StepContext<Real>::record_edges);
    if (!runs_.empty()) {
        StructurePass<Real>::report_fluxes(step, row, j, runs_);
    }
    each_flux(&StepContext<Real>::observe_fluxes);
    for (const Span run : runs_) {
        const Span own = run.within({0, strip.columns()});
        const auto keep = [&](const Real* from, Real* to, Index more = 0) {
            std::copy_n(from + own.begin, own.size() + more, to + own.begin);
        };
        keep(row[0][Cell::new_h], water.h.row(j));
        keep(row[0].of(Axis::x, Along::new_u), water.face_u.row(j),
             own.end == strip.columns() && !strip.wraps_x ? 1 : 0);
        if (strip.halo > 0) {
            keep(row[0].of(Axis::y, Along::new_u), water.face_v.row(j));
        }
        if (strip.halo > 0 && !strip.on_grid(j + 1)) {
            keep(row[1].of(Axis::y, Along::new_u), water.face_v.row(j + 1));
        }
    }
    step.exchange_half(j, scratch_, 1);
    row[0][Cell::final_h] = water.h.row(j);
    row[0].of(Axis::x, Along::centred_u) = water.u.row(j);
    row[0].of(Axis::y, Along::centred_u) = water.v.row(j);
    structures_.swap_depths(row, j);
    run(stages_->centre, j, runs_);
    structures_.hide_gains(step, j, [&] { step.observe(j, runs_, band); });
}

template class Pass<float>;
template class Pass<double>;

}  // namespace thalweg::staggered
