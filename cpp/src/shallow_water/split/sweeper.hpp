#pragma once

#include <array>
#include <functional>

#include "shallow_water/split/tracer_sweeper.hpp"

namespace thalweg {

/// One thread's sweeps over a band of rows. Both work in place, and keep only a few rows of
/// intermediate values, which stay in cache.
template <class Real>
class Sweeper {
public:
    Sweeper(const Strip& strip, std::size_t tracers);

    void sweep_x(const StepContext<Real>& step, Index row, const Runs& runs);

    /// Copies the band's outermost rows, for its neighbours to read while it overwrites them.
    void copy_band_halos(const StepContext<Real>& step, Span band);

    /// `south` and `north` sweep the neighbouring bands, or are null at the strip's ends.
    /// `finish(row, runs)` is called on each row as soon as the sweep has no more use for it.
    void sweep_y(const StepContext<Real>& step, Sweeper* south, Sweeper* north,
                 const std::function<void(Index, const Runs&)>& finish);

    [[nodiscard]] Plane<Real>& forcing_scratch() { return forcing_scratch_; }

private:
    [[nodiscard]] Reconstruction<Real> profiles(const StepContext<Real>& step, Index slot,
                                                const Cells<Real>& cells);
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

    Index slots_;
    Plane<Real> profiles_;
    Plane<Real> fluxes_;
    Plane<Real> push_;
    std::array<const Real*, rows_in_flight> pushes_{};
    Plane<Real> flags_;
    Plane<Real> forcing_scratch_;
    Plane<Real> band_halos_;
    TracerSweeper<Real> tracers_;
    Plane<Real> line_;
    Span band_;
    Sweeper* south_ = nullptr;
    Sweeper* north_ = nullptr;
    Runs runs_;
};

}  // namespace thalweg
