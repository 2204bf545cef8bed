// The tracers' part in one thread's sweeps. Each stage must come before the water's update of the
// same row, and reads the depths that the water's stages do.
#pragma once

#include <algorithm>

#include "shallow_water/tracers/advection.hpp"

namespace thalweg {

/// The y sweep keeps this many rows of each stage.
inline constexpr Index rows_in_flight = 4;

/// Where the y sweep keeps a row's intermediate values. The x sweep has the last slot.
inline Index slot_of(Index row) {
    return row & (rows_in_flight - 1);
}

template <class Real>
class TracerSweeper {
public:
    TracerSweeper(const Strip& strip, std::size_t tracers)
        : count_(static_cast<Index>(tracers)),
          slopes_(count_ * (rows_in_flight + 1) * 3, strip.columns()),
          band_halos_(count_ * 2 * strip.halo, strip.columns()),
          line_(count_ > 0 ? 1 : 0, strip.columns()) {}

    /// `cells` are the row's own or a wrapped copy, and `mass` is for their low faces.
    void sweep_x(const StepContext<Real>& step, Index row, const Cells<Real>& cells,
                 const Real* mass, Span run) {
        const Strip& strip = step.water.strip;
        for (Index k = 0; k < count_; ++k) {
            Real* own = plane(step, k).row(row);
            Real* c = strip.wraps_x ? wrap_row(own, strip.columns(), line_.row(0)) : own;
            const TracerSlopes<Real> here = slopes(k, rows_in_flight);
            const auto shifted = [&](Index by) {
                return TracerSlopes<Real>{here.low + by, here.high + by, here.per_depth + by};
            };
            step.tracers.kernels().limit_slopes(
                {{cells.h - 1, c - 1}, {cells.h, c}, {cells.h + 1, c + 1}}, here, dry_depth,
                {run.begin - 1, run.end + 1});
            advect_tracer(step, static_cast<std::size_t>(k), Axis::x, row, cells, c,
                          {shifted(-1), here, shifted(1)}, mass, mass + 1, run);
            if (strip.wraps_x) {
                std::copy_n(c, strip.columns(), own);
            }
        }
    }

    /// Copies the band's outermost rows, for its neighbours to read while it overwrites them.
    void copy_band_halos(const StepContext<Real>& step, Span band) {
        band_ = band;
        const Strip& strip = step.water.strip;
        for (Index k = 0; k < count_; ++k) {
            for (Index in = 0; in < std::min(strip.halo, band.size()); ++in) {
                std::copy_n(plane(step, k).row(band.begin + in), strip.columns(),
                            band_halo(k, in, 0));
                std::copy_n(plane(step, k).row(band.end - 1 - in), strip.columns(),
                            band_halo(k, in, 1));
            }
        }
    }

    /// The sweepers of the neighbouring bands, or null at the strip's ends.
    void join(TracerSweeper* south, TracerSweeper* north) {
        south_ = south;
        north_ = north;
    }

    void limit_row_slopes(const StepContext<Real>& step, Index row,
                          const Neighbours<Cells<Real>>& cells, Span run) {
        for (Index k = 0; k < count_; ++k) {
            step.tracers.kernels().limit_slopes({{cells.low.h, unswept(step, k, row - 1)},
                                                 {cells.here.h, unswept(step, k, row)},
                                                 {cells.high.h, unswept(step, k, row + 1)}},
                                                slopes(k, slot_of(row)), dry_depth, run);
        }
    }

    void advect_row(const StepContext<Real>& step, Index row, const Cells<Real>& cells,
                    const Real* low_mass, const Real* high_mass, Span run) {
        for (Index k = 0; k < count_; ++k) {
            advect_tracer(
                step, static_cast<std::size_t>(k), Axis::y, row, cells, plane(step, k).row(row),
                {slopes(k, slot_of(row - 1)), slopes(k, slot_of(row)), slopes(k, slot_of(row + 1))},
                low_mass, high_mass, run);
        }
    }

private:
    static Plane<Real>& plane(const StepContext<Real>& step, Index k) {
        return step.tracers.concentration(static_cast<std::size_t>(k));
    }

    TracerSlopes<Real> slopes(Index k, Index slot) {
        const Index first = 3 * ((k * (rows_in_flight + 1)) + slot);
        return {slopes_.row(first), slopes_.row(first + 1), slopes_.row(first + 2)};
    }

    /// The copy of the row that is `in` from the band's southern (0) or northern (1) `end`.
    Real* band_halo(Index k, Index in, Index end) {
        return band_halos_.row((((2 * k) + end) * stencil) + in);
    }

    const Real* unswept(const StepContext<Real>& step, Index k, Index row) {
        if (row < band_.begin && south_ != nullptr) {
            return south_->band_halo(k, band_.begin - 1 - row, 1);
        }
        if (row >= band_.end && north_ != nullptr) {
            return north_->band_halo(k, row - band_.end, 0);
        }
        return plane(step, k).row(row);
    }

    Index count_;
    Plane<Real> slopes_;
    Plane<Real> band_halos_;
    Plane<Real> line_;
    Span band_;
    TracerSweeper* south_ = nullptr;
    TracerSweeper* north_ = nullptr;
};

}  // namespace thalweg
