#include "shallow_water/split/sweeper.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "shallow_water/split/boundary_flux.hpp"

namespace thalweg {

namespace {

template <class Real>
Cells<Real> shifted(const Cells<Real>& c, Index k) {
    return {.h = c.h + k, .u = c.u + k, .v = c.v + k, .bed = c.bed + k};
}

template <class Real>
Reconstruction<Real> shifted(const Reconstruction<Real>& p, Index k) {
    return {p.h + k,      p.u + k,     p.v + k,         p.dh + k,         p.du + k, p.dv + k,
            p.dlevel + k, p.old_u + k, p.old_speed + k, p.resistance + k, p.bed + k};
}

template <class Real>
Fluxes<Real> shifted(const Fluxes<Real>& f, Index k) {
    return {f.mass + k, f.low_momentum + k, f.high_momentum + k, f.v + k, f.shear + k};
}

template <class View>
Neighbours<View> along_x(const View& view) {
    return {shifted(view, -1), view, shifted(view, 1)};
}

template <class Real>
Upcoming<Real> upcoming_water(Water<Real>& water, Index row) {
    Upcoming<Real> next;
    if (water.strip.owns(row)) {
        next.add({water.h.row(row), water.u.row(row), water.v.row(row), water.bed.row(row)});
    }
    return next;
}

}  // namespace

template <class Real>
Sweeper<Real>::Sweeper(const SweepKernels<Real>& kernels, const Strip& strip, std::size_t tracers)
    : scratch(strip),
      kernels_(kernels),
      slots_(strip.grid.dimensions == 2 ? rows_in_flight + 1 : 1),
      profiles_(slots_ * Reconstruction<Real>::arrays, strip.columns()),
      fluxes_(slots_ * Fluxes<Real>::arrays, strip.columns()),
      push_(slots_, strip.columns()),
      flags_(2, strip.columns()),
      band_halos_(strip.halo * 2 * 3, strip.columns()),
      tracers_(strip, tracers) {}

template <class Real>
Reconstruction<Real> Sweeper<Real>::profiles(Index slot, const Cells<Real>& cells) {
    const auto at = [&](Index k) {
        return profiles_.row((slot * Reconstruction<Real>::arrays) + k);
    };
    Reconstruction<Real> out{at(0), at(1), at(2), at(3), at(4),    at(5),
                             at(6), at(7), at(8), at(9), cells.bed};
    if (kernels_.predict == nullptr) {
        out.h = cells.h;
        out.u = cells.u;
        out.v = cells.v;
    }
    return out;
}

template <class Real>
Fluxes<Real> Sweeper<Real>::fluxes(Index slot) {
    const auto at = [&](Index k) { return fluxes_.row((slot * Fluxes<Real>::arrays) + k); };
    return {at(0), at(1), at(2), at(3), at(4)};
}

template <class Real>
void Sweeper<Real>::flag(const Face& face, Index column, Real value) {
    flags_(face.outward > 0 ? 1 : 0, column) = value;
}

template <class Real>
void Sweeper<Real>::sweep_x(const StepContext<Real>& step, Index row, const Runs& runs) {
    const Strip& strip = step.water.strip;
    const Index columns = strip.columns();
    Cells<Real> cells = step.water.cells(row);
    const auto pushed = [&](Span span) {
        return step.processes.momentum_source(Axis::x, scratch.row(strip, row, span, cells),
                                              push_.row(slots_ - 1));
    };
    if (!strip.wraps_x) {
        for (const Span run : runs) {
            cells.push = pushed(run);
            sweep_line(step, row, cells, run);
        }
    } else if (!runs.empty()) {
        const Span whole = whole_blocks({0, columns});
        cells.push = pushed(whole);
        const Cells<Real> line = wrap_line(cells, columns);
        sweep_line(step, row, line, whole);
        std::copy_n(line.h, columns, cells.h);
        std::copy_n(line.u, columns, cells.u);
        std::copy_n(line.v, columns, cells.v);
    }
}

template <class Real>
Cells<Real> Sweeper<Real>::wrap_line(const Cells<Real>& cells, Index columns) {
    constexpr Index bed_row = 3;
    if (line_.empty()) {
        line_ = Plane<Real>(6, columns);
        std::fill(line_.row(bed_row) - block_size, line_.row(bed_row + 1) - block_size,
                  outside_domain<Real>);
    }
    const auto wrap = [&](Index k, const Real* from) -> Real* {
        return from == nullptr ? nullptr : wrap_row(from, columns, line_.row(k));
    };
    return {.h = wrap(0, cells.h),
            .u = wrap(1, cells.u),
            .v = wrap(2, cells.v),
            .bed = wrap(bed_row, cells.bed),
            .drag = wrap(4, cells.drag),
            .push = wrap(5, cells.push)};
}

template <class Real>
void Sweeper<Real>::sweep_line(const StepContext<Real>& step, Index row, const Cells<Real>& cells,
                               Span run) {
    const Strip& strip = step.water.strip;
    const SweepStep sweep = sweep_step(step, Axis::x);
    const Span reach{run.begin - stencil + 1, std::min(run.end, strip.columns()) + stencil - 1};
    const auto faces = step.boundaries.on_row(Axis::x, row);
    // On a wrapped line, a face near one end is also among the ghost cells at the other.
    const Index period = strip.wraps_x ? strip.columns() : 0;
    const auto each_open = [&](auto visit) {
        for (const OpenFace& open : faces) {
            for (Index copy = period > 0 ? -1 : 1; copy <= 1 && open.is_open(); ++copy) {
                if (const Index i = open.face.column + (copy * period); reach.contains(i)) {
                    visit(open, i);
                }
            }
        }
    };
    const auto profile = along_x(profiles(slots_ - 1, cells));
    const Fluxes<Real> low = fluxes(slots_ - 1);
    const Fluxes<Real> high = shifted(low, 1);

    each_open([&](const OpenFace& open, Index i) { flag(open.face, i, 1); });
    if (kernels_.predict != nullptr) {
        kernels_.predict(sweep, along_x(cells), flags(), profile.here, reach);
    }
    const Upcoming<Real> next = upcoming_water(step.water, row + 1);
    kernels_.face_fluxes(sweep, profile.low, profile.here, low, reach, next.rows.data(),
                         next.count);
    each_open([&](const OpenFace& open, Index i) {
        flag(open.face, i, 0);
        apply_boundary_flux(step, open, profile.here, open.face.outward > 0 ? high : low, i);
    });
    if (kernels_.limit_outflow != nullptr) {
        kernels_.limit_outflow(cells, low, high, {reach.begin + 1, reach.end - 1});
    }
    step.record_fluxes(Axis::x, row, run, low.mass, high.mass);
    const Span own = run.within({0, strip.columns()});
    tracers_.sweep_x(step, row, cells, low.mass, own);
    kernels_.update(sweep, cells, profile, low, high, own);
}

template <class Real>
Cells<Real> Sweeper<Real>::band_halo(Index row, bool northern, Cells<Real> cells) {
    const Index first = 3 * (northern ? row - band_.end + (2 * stencil) : row - band_.begin);
    cells.h = band_halos_.row(first);
    cells.u = band_halos_.row(first + 1);
    cells.v = band_halos_.row(first + 2);
    return cells;
}

template <class Real>
void Sweeper<Real>::copy_band_halos(const StepContext<Real>& step, Span band) {
    band_ = band;
    tracers_.copy_band_halos(step, band);
    const Water<Real>& water = step.water;
    const Index columns = water.strip.columns();
    const auto publish = [&](Index row, bool northern) {
        const Cells<Real> copy = band_halo(row, northern, {});
        std::copy_n(water.h.row(row), columns, copy.h);
        std::copy_n(water.u.row(row), columns, copy.u);
        std::copy_n(water.v.row(row), columns, copy.v);
    };
    for (Index k = 0; k < stencil; ++k) {
        if (band.begin > 0) {
            publish(band.begin + k, false);
        }
        if (band.end < water.strip.rows()) {
            publish(band.end - 1 - k, true);
        }
    }
}

template <class Real>
Cells<Real> Sweeper<Real>::column_view(const StepContext<Real>& step, Index row) {
    Cells<Real> cells = step.water.cells(row);
    if (row < band_.begin && south_ != nullptr) {
        cells = south_->band_halo(row, true, cells);
    } else if (row >= band_.end && north_ != nullptr) {
        cells = north_->band_halo(row, false, cells);
    }
    std::swap(cells.u, cells.v);
    return cells;
}

template <class Real>
const Runs& Sweeper<Real>::runs_near(const StepContext<Real>& step, Span rows) {
    step.blocks.active.find_runs(rows, runs_);
    return runs_;
}

template <class Real>
void Sweeper<Real>::predict_row(const StepContext<Real>& step, Index row) {
    const auto faces = step.boundaries.on_row(Axis::y, row);
    for (const OpenFace& open : faces) {
        flag(open.face, open.face.column, open.is_open() ? 1 : 0);
    }
    Neighbours<Cells<Real>> cells{column_view(step, row - 1), column_view(step, row),
                                  column_view(step, row + 1)};
    const Index slot = slot_of(row);
    for (const Span run : runs_near(step, {row - 2, row + 3})) {
        cells.here.push = step.processes.momentum_source(
            Axis::y, scratch.row(step.water.strip, row, run, cells.here), push_.row(slot));
        if (kernels_.predict != nullptr) {
            kernels_.predict(sweep_step(step, Axis::y), cells, flags(), row_profiles(step, row),
                             run);
        }
        tracers_.limit_row_slopes(step, row, cells, run);
    }
    pushes_[static_cast<std::size_t>(slot)] = cells.here.push;
    for (const OpenFace& open : faces) {
        flag(open.face, open.face.column, 0);
    }
}

template <class Real>
Reconstruction<Real> Sweeper<Real>::row_profiles(const StepContext<Real>& step, Index row) {
    return profiles(slot_of(row), column_view(step, row));
}

template <class Real>
void Sweeper<Real>::fluxes_below(const StepContext<Real>& step, Index row) {
    const Fluxes<Real> out = fluxes(slot_of(row));
    const Runs& runs = runs_near(step, {row - 2, row + 2});
    Upcoming<Real> next = upcoming_water(step.water, row + 2);
    for (std::size_t k = 0; k < step.observers.size() && band_.contains(row - 2); ++k) {
        step.observers[k]->prefetch(row - 2, next);
    }
    for (const Span run : runs) {
        kernels_.face_fluxes(sweep_step(step, Axis::y), row_profiles(step, row - 1),
                             row_profiles(step, row), out, run, next.rows.data(), next.count);
    }
    for (const Index j : {row - 1, row}) {
        for (const OpenFace& open : step.boundaries.on_row(Axis::y, j)) {
            if (open.is_open() && (open.face.outward > 0) == (j < row) &&
                covers(runs, open.face.column)) {
                apply_boundary_flux(step, open, row_profiles(step, j), out, open.face.column);
            }
        }
    }
}

template <class Real>
void Sweeper<Real>::update_row(const StepContext<Real>& step, Index row) {
    Cells<Real> cells = column_view(step, row);
    cells.push = pushes_[static_cast<std::size_t>(slot_of(row))];
    const Fluxes<Real> low = fluxes(slot_of(row));
    const Fluxes<Real> high = fluxes(slot_of(row + 1));
    for (const Span run : runs_near(step, {row - 1, row + 2})) {
        step.record_fluxes(Axis::y, row, run, low.mass, high.mass);
        tracers_.advect_row(step, row, cells, low.mass, high.mass, run);
        kernels_.update(
            sweep_step(step, Axis::y), cells,
            {row_profiles(step, row - 1), row_profiles(step, row), row_profiles(step, row + 1)},
            low, high, run);
    }
}

template <class Real>
void Sweeper<Real>::sweep_y(const StepContext<Real>& step, Sweeper* south, Sweeper* north,
                            bool then_x) {
    south_ = south;
    north_ = north;
    tracers_.join(south != nullptr ? &south->tracers_ : nullptr,
                  north != nullptr ? &north->tracers_ : nullptr);
    // Each stage trails the one before, and covers the columns that the next will read.
    for (Index lead = band_.begin - 2; lead < band_.end + 2; ++lead) {
        predict_row(step, lead);
        if (lead >= band_.begin - 1) {
            fluxes_below(step, lead);
        }
        if (lead >= band_.begin && kernels_.limit_outflow != nullptr) {
            for (const Span run : runs_near(step, {lead - 1, lead})) {
                kernels_.limit_outflow(column_view(step, lead - 1), fluxes(slot_of(lead - 1)),
                                       fluxes(slot_of(lead)), run);
            }
        }
        if (lead >= band_.begin + 2) {
            update_row(step, lead - 2);
            if (then_x) {
                sweep_x(step, lead - 2, runs_);
            }
            step.end_row(lead - 2, runs_, band_, scratch);
        }
    }
}

template class Sweeper<float>;
template class Sweeper<double>;

}  // namespace thalweg
