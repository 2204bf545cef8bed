#pragma once

#include "core/block_mask.hpp"
#include "core/water.hpp"
#include "shallow_water/kernels/kernels.hpp"
#include "shallow_water/tracers/tracers.hpp"

namespace thalweg {

/// The longest explicit step that makes no new extremes.
inline double diffusion_step(const Tracer& tracer, const Grid& grid) {
    const double per_y = grid.dimensions == 2 ? 1 / (grid.dy * grid.dy) : 0;
    return 0.25 / (tracer.diffusion * ((1 / (grid.dx * grid.dx)) + per_y));
}

struct DiffusionSteps {
    int count = 0;
    double spread = 0;  ///< D dt, in each
};

inline DiffusionSteps diffusion_in(const Tracer& tracer, const Grid& grid, double dt) {
    const double count = std::ceil(dt / diffusion_step(tracer, grid));
    return tracer.diffusion > 0
               ? DiffusionSteps{static_cast<int>(count), tracer.diffusion * dt / count}
               : DiffusionSteps{};
}

/// One step for a band of rows, from `c` into `out`.
template <class Real>
void diffuse_band(const TracerKernels<Real>& kernels, const Water<Real>& water,
                  const BlockMask& wet, Span band, double spread, double dither,
                  const Plane<Real>& c, Plane<Real>& out) {
    const Strip& strip = water.strip;
    const Grid& grid = strip.grid;
    const Index columns = strip.columns();
    const Index apart = grid.dimensions == 2 ? 1 : 0;
    const auto at = [&](Index row) { return TracerRow<Real>{water.h.row(row), c.row(row)}; };
    Plane<Real> line(strip.wraps_x ? 2 : 0, columns);
    Runs runs;
    for (Index row = band.begin; row < band.end; ++row) {
        TracerRow<Real> here = at(row);
        if (strip.wraps_x) {
            here = {wrap_row(here.h, columns, line.row(0)), wrap_row(here.c, columns, line.row(1))};
        }
        std::fill_n(out.row(row), columns, Real{0});
        wet.find_runs({row, row + 1}, runs);
        for (const Span run : runs) {
            kernels.diffuse({{here.h - 1, here.c - 1}, here, {here.h + 1, here.c + 1}},
                            {at(row - apart), at(row), at(row + apart)},
                            spread / (grid.dx * grid.dx), spread / (grid.dy * grid.dy), dither,
                            out.row(row), run);
        }
    }
}

/// The same for one cell, with nothing through its shut sides.
template <class Real>
Real diffused_in(const SealedCell& cell, const Water<Real>& water, double spread,
                 const Plane<Real>& c) {
    const Strip& strip = water.strip;
    const double h = water.h(cell.row, cell.column);
    const double own = c(cell.row, cell.column);
    double gained = 0;
    for (unsigned side = 0; side < 4 && h > 0; ++side) {
        const Index step = side % 2 == 0 ? -1 : 1;
        const Index j = cell.row + (side < 2 ? 0 : step);
        const Index beside = cell.column + (side < 2 ? step : 0);
        const Index i = strip.wraps_x ? wrapped(beside, strip.columns()) : beside;
        if (((cell.shut >> side) & 1U) == 0) {
            const double beyond = water.h(j, i);
            const double length = strip.grid.spacing(side < 2 ? Axis::x : Axis::y);
            gained += std::min((h + beyond) / 2, 2 * std::min(h, beyond)) * (c(j, i) - own) /
                      (length * length);
        }
    }
    return h > 0 ? static_cast<Real>(own + (spread * gained / h)) : 0;
}

}  // namespace thalweg
