#pragma once

#include <array>

#include "shallow_water/split/kernels.hpp"
#include "shallow_water/split/tracer_sweeper.hpp"

namespace thalweg {

/// One thread's sweeps over a band of rows. Both work in place, and keep only a few rows of
/// intermediate values, which stay in cache.
template <class Real>
class Sweeper {
public:
    Sweeper(const SweepKernels<Real>& kernels, const Strip& strip, std::size_t tracers);

    void sweep_x(const StepContext<Real>& step, Index row, const Runs& runs);

    /// Copies the band's outermost rows, for its neighbours to read while it overwrites them.
    void copy_band_halos(const StepContext<Real>& step, Span band);

    /// `south` and `north` sweep the neighbouring bands, or are null at the strip's ends.
    /// As soon as it has no more use for a row, it ends it, `then_x` with a sweep along x.
    void sweep_y(const StepContext<Real>& step, Sweeper* south, Sweeper* north, bool then_x);

    HookScratch<Real> scratch;

private:
    [[nodiscard]] Reconstruction<Real> profiles(Index slot, const Cells<Real>& cells);
    [[nodiscard]] Fluxes<Real> fluxes(Index slot);
    [[nodiscard]] OpenFlags<Real> flags() const { return {flags_.row(0), flags_.row(1)}; }
    void flag(const Face& face, Index column, Real value);

    /// A copy of a row with ghost cells from its other end.
    [[nodiscard]] Cells<Real> wrap_line(const Cells<Real>& cells, Index columns);
    void sweep_line(const StepContext<Real>& step, Index row, const Cells<Real>& cells, Span run);

    [[nodiscard]] Cells<Real> band_halo(Index row, bool northern, Cells<Real> cells);
    /// A row as the y sweep sees it, and as it was before any band overwrote it.
    [[nodiscard]] Cells<Real> column_view(const StepContext<Real>& step, Index row);
    [[nodiscard]] Reconstruction<Real> row_profiles(const StepContext<Real>& step, Index row);
    const Runs& runs_near(const StepContext<Real>& step, Span rows);
    void predict_row(const StepContext<Real>& step, Index row);
    void fluxes_below(const StepContext<Real>& step, Index row);
    void update_row(const StepContext<Real>& step, Index row);

    SweepKernels<Real> kernels_;
    Index slots_;
    Plane<Real> profiles_;
    Plane<Real> fluxes_;
    Plane<Real> push_;
    std::array<const Real*, rows_in_flight> pushes_{};
    Plane<Real> flags_;
    Plane<Real> band_halos_;
    TracerSweeper<Real> tracers_;
    Plane<Real> line_;
    Span band_;
    Sweeper* south_ = nullptr;
    Sweeper* north_ = nullptr;
    Runs runs_;
};

}  // namespace thalweg
