// Tracers ride on the step's mass fluxes, along one axis and then the other. The axes swap order
// every step, which makes the splitting second order.
#pragma once

#include "shallow_water/staggered/window.hpp"
#include "shallow_water/tracers/advection.hpp"

namespace thalweg::staggered {

template <class Real>
class TracerPass {
public:
    TracerPass(const Strip& strip, std::size_t tracers)
        : count_(static_cast<Index>(tracers)),
          slots_(strip.halo > 0 ? 4 : 1),
          depths_(count_ > 0 ? slots_ + 1 : 0, strip.columns()),
          values_(count_ * slots_, strip.columns()),
          slopes_(count_ * (slots_ + 1) * 3, strip.columns()) {}

    [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(count_); }

    /// Once the fluxes along a row are known. `runs` are those that rows within two will need.
    void begin_row(const StepContext<Real>& step, Window<Real>& window, OldRows<Real>& old, Index j,
                   const Runs& runs, bool own) {
        if (runs.empty()) {
            return;
        }
        const Index columns = step.water.strip.columns();
        const RowArrays<Real>& row = window[j];
        Real* h = depths_.row(slot(j));
        std::copy_n(row[Cell::h], columns, h);
        for (Index k = 0; k < count_; ++k) {
            std::copy_n(window.old_row(old, Input::tracers + k, j), columns, values(k, j));
        }
        if (x_first(step)) {
            sweep_x(step, row, j, h, runs, own);
            const Real* mass = row.of(Axis::x, Along::mass);
            add_inflow(h, mass, mass + 1, row[Cell::bed], runs, columns);
        }
    }

    /// Once the rows either side have begun.
    void limit_slopes(const StepContext<Real>& step, Index j, const Runs& runs) {
        for (Index k = 0; k < count_; ++k) {
            const auto row = [&](Index at) {
                return TracerRow<Real>{depths_.row(slot(at)), values(k, at)};
            };
            for (const Span run : runs) {
                step.tracers.kernels().limit_slopes({row(j - 1), row(j), row(j + 1)},
                                                    slopes(k, slot(j)), dry_depth, run);
            }
        }
    }

    /// Once the rows either side have their slopes.
    void end_row(const StepContext<Real>& step, Window<Real>& window, Index j, const Runs& runs) {
        const Index columns = step.water.strip.columns();
        const RowArrays<Real>* row = &window[j];
        Real* h = depths_.row(slot(j));
        if (step.water.strip.halo > 0) {
            const Real* low = row[0].of(Axis::y, Along::mass);
            const Real* high = row[1].of(Axis::y, Along::mass);
            for (Index k = 0; k < count_; ++k) {
                for (const Span run : runs) {
                    advect_tracer<Real>(
                        step, static_cast<std::size_t>(k), Axis::y, j,
                        {.h = h, .bed = row[0][Cell::bed]}, values(k, j),
                        {slopes(k, slot(j - 1)), slopes(k, slot(j)), slopes(k, slot(j + 1))}, low,
                        high, run);
                }
            }
            if (!x_first(step)) {
                add_inflow(h, low, high, row[0][Cell::bed], runs, columns);
                sweep_x(step, row[0], j, h, runs, true);
            }
        }
        // The two sweeps round differently from the water, which alone says if a cell is empty.
        const Real* new_h = row[0][Cell::new_h];
        for (Index k = 0; k < count_; ++k) {
            const Real* from = values(k, j);
            Real* to = step.tracers.concentration(static_cast<std::size_t>(k)).row(j);
            for (const Span run : runs) {
                for (Index i = run.begin; i < std::min(run.end, columns); ++i) {
                    to[i] = new_h[i] > 0 ? from[i] : 0;
                }
            }
        }
    }

private:
    static bool x_first(const StepContext<Real>& step) {
        return step.water.strip.halo == 0 || step.number % 2 == 0;
    }

    static void add_inflow(Real* h, const Real* low, const Real* high, const Real* bed,
                           const Runs& runs, Index columns) {
        for (const Span run : runs) {
            for (Index i = run.begin; i < std::min(run.end, columns); ++i) {
                h[i] = std::isnan(bed[i]) ? 0 : h[i] + (low[i] - high[i]);
            }
        }
    }

    void sweep_x(const StepContext<Real>& step, const RowArrays<Real>& row, Index j, Real* h,
                 const Runs& runs, bool own) {
        const Strip& strip = step.water.strip;
        const Real* mass = row.of(Axis::x, Along::mass);
        const Index ghosts = strip.wraps_x ? 2 : 0;
        wrap_ends(h, strip.columns(), ghosts);
        for (Index k = 0; k < count_; ++k) {
            Real* c = values(k, j);
            wrap_ends(c, strip.columns(), ghosts);
            const TracerSlopes<Real> here = slopes(k, slots_);
            const auto shifted = [&](Index by) {
                return TracerSlopes<Real>{here.low + by, here.high + by, here.per_depth + by};
            };
            for (const Span run : runs) {
                step.tracers.kernels().limit_slopes(
                    {{h - 1, c - 1}, {h, c}, {h + 1, c + 1}}, here, dry_depth,
                    {run.begin - 1, std::min(run.end, strip.columns()) + 1});
            }
            for (const Span run : runs) {
                advect_tracer<Real>(step, static_cast<std::size_t>(k), Axis::x, j,
                                    {.h = h, .bed = row[Cell::bed]}, c,
                                    {shifted(-1), here, shifted(1)}, mass, mass + 1,
                                    run.within({0, strip.columns()}), own);
            }
        }
    }

    [[nodiscard]] Index slot(Index j) const { return wrapped(j, slots_); }
    Real* values(Index k, Index j) { return values_.row((k * slots_) + slot(j)); }
    /// The last slot serves the x axis.
    TracerSlopes<Real> slopes(Index k, Index slot) {
        const Index first = 3 * ((k * (slots_ + 1)) + slot);
        return {slopes_.row(first), slopes_.row(first + 1), slopes_.row(first + 2)};
    }

    Index count_;
    Index slots_;
    Plane<Real> depths_;
    Plane<Real> values_;
    Plane<Real> slopes_;
};

}  // namespace thalweg::staggered
