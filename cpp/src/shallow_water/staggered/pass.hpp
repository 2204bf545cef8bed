#pragma once

#include "shallow_water/staggered/held_levels.hpp"
#include "shallow_water/staggered/structure_pass.hpp"
#include "shallow_water/staggered/tracer_pass.hpp"

namespace thalweg::staggered {

/// One thread's pass over a band of rows. Each stage trails the one before by the rows that it
/// reads, and the last writes the new state in place.
template <class Real>
class Pass {
public:
    Pass(const Stages<Real>& stages, const Strip& strip, std::size_t tracers);

    [[nodiscard]] bool suits(const StepContext<Real>& step) const {
        return window_.suits(step.water.strip) && tracers_.size() == step.tracers.size();
    }

    /// All bands must finish each of these before any starts the next.
    void begin_rows(const StepContext<Real>& step, Span band);
    void copy_margins(OldRows<Real>& old, Span band) { window_.copy_margins(old, band); }
    void flow(const StepContext<Real>& step, OldRows<Real>& old, std::span<const Toll> tolls,
              Span band);

private:
    /// The runs that are active in any of `rows`.
    static void find_runs(const StepContext<Real>& step, Span rows, Runs& runs);
    /// The same as spans for the kernels, with `margin` more columns at each end.
    static void find_spans(const StepContext<Real>& step, Span rows, Index margin, Runs& spans);
    void run(Stages<Real>::Stage stage, Index j, const Runs& spans);
    /// The same for an early stage that structures follow up.
    void run(Stages<Real>::Stage stage, const StepContext<Real>& step, Index j,
             void (*follow)(const StepContext<Real>&, const RowArrays<Real>*, Index));
    /// The forcing on a row's cells, at the velocities `u` of their faces.
    void find_pushes(const StepContext<Real>& step, Index j, Along u, Along push,
                     const Runs& spans);
    /// Every open face sees the flux opposite before that is limited. For a northern one, the row
    /// below would come first.
    void keep_unlimited(const StepContext<Real>& step, Index j);
    void limit_outflow(const StepContext<Real>& step, std::span<const Toll> tolls, Index j);
    void move_water(const StepContext<Real>& step, Index j);
    void correct(const StepContext<Real>& step, Index j);
    void end_row(const StepContext<Real>& step, Index j, Span band);

    const Stages<Real>* stages_;
    Step numbers_;
    Window<Real> window_;
    TracerPass<Real> tracers_;
    StructurePass<Real> structures_;
    HookScratch<Real> scratch_;
    /// A row's gain of water; then its cells' depths and velocities, for the forcing.
    Plane<Real> cells_;
    Plane<Real> unlimited_;
    Runs early_;
    Runs late_;
    Runs runs_;
};

}  // namespace thalweg::staggered
