#pragma once

#include "core/block_mask.hpp"
#include "core/water.hpp"
#include "shallow_water/kernels/kernels.hpp"
#include "thalweg/shallow_water/tracer.hpp"

namespace thalweg {

/// The longest explicit step that makes no new extremes.
inline double diffusion_step(const Tracer& tracer, const Grid& grid) {
    const double per_y = grid.dimensions == 2 ? 1 / (grid.dy * grid.dy) : 0;
    return 0.25 / (tracer.diffusion * ((1 / (grid.dx * grid.dx)) + per_y));
}

/// One step for a band of rows, from `c` into `out`. `spread` is D dt.
template <class Real>
void diffuse(const TracerKernels<Real>& kernels, const Water<Real>& water, const BlockMask& wet,
             Span band, double spread, double dither, const Plane<Real>& c, Plane<Real>& out) {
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

}  // namespace thalweg
