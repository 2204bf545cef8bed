// The kernels that every scheme shares.
#pragma once

#include <cstdint>

#include "core/views.hpp"

namespace thalweg {

/// Along x they are the same row shifted by a cell, and along y other rows, so a kernel serves
/// both.
template <class View>
struct Neighbours {
    View low;
    View here;
    View high;
};

template <class Number>
struct BasicWaveRules {
    Number gravity = 0;
    Number per_dx = 0;
    Number per_dy = 0;
    /// With friction, kinematic waves run at 5/3 of the flow and can outrun gravity waves.
    bool kinematic = false;
    /// A cell in the domain with less water than this is a fault.
    double least_depth = 0;
};
using WaveRules = BasicWaveRules<double>;

/// A row's depths, and a tracer's concentrations in them.
template <class Real>
struct TracerRow {
    const Real* h;
    const Real* c;
};

/// A concentration at each cell's two faces, and half of their difference over the depth.
template <class Real>
struct TracerSlopes {
    Real* low;
    Real* high;
    Real* per_depth;
};

/// tracer.hpp describes them. Only `limit_slopes` and `advect` take spans that are not whole
/// blocks.
template <class Real>
struct TracerKernels {
    using Around = Neighbours<TracerRow<Real>>;

    void (*limit_slopes)(const Around&, const TracerSlopes<Real>& out, double dry_depth, Span);
    void (*advect)(const Cells<Real>&, Real* c, const Neighbours<TracerSlopes<Real>>&,
                   const Real* low_mass, const Real* high_mass, double dither, Span);
    double (*mix)(const Real* h, Real* c, const Real* moved, double entering, double dither, Span);
    bool (*concentrate)(const Real* h, Real* c, const Real* moved, Real* residue, double film,
                        double dither, Span);
    double (*decay)(const Real* h, Real* c, double share, Span);
    void (*diffuse)(const Around& x, const Around& y, double ratio_x, double ratio_y, double dither,
                    Real* out, Span);
};

template <class Real>
struct Kernels {
    /// Adds `amounts` of water, or takes what there is; leaves in `amounts` what really moved, and
    /// adds what came to any `gains`. It slows the cells, if they have velocities.
    Exchanged (*exchange)(const Cells<Real>&, Real* carry, Real* amounts, Real* gains,
                          double dry_depth, Span);
    /// The fastest wave in cells a second, or infinity at a fault. Marks the blocks with water.
    double (*wave_rate)(const WaveRules&, const Cells<Real>&, std::uint64_t* wet_blocks, Span);
    /// Marks the blocks that are still, and level with each side and `below`; gives their √(g h).
    void (*find_rest)(const Cells<Real>&, const Cells<Real>& below, double gravity,
                      double dry_depth, std::uint64_t* blocks, Real* wave_speeds, Span);
    TracerKernels<Real> tracer;
};

}  // namespace thalweg
