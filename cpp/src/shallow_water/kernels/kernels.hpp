// The vector kernels, and the views of rows that they work on.
//
// A sweep runs along one axis. In every view `u` is the velocity along it, `v` the velocity across
// it, and "low" and "high" are its two directions. Neighbours come as views too: along x the same
// row shifted by a cell, along y another row. So one kernel serves both axes.
#pragma once

#include <cstdint>
#include <type_traits>

#include "thalweg/core/grid.hpp"

namespace thalweg {

template <class Real>
struct Cells {
    Real* h = nullptr;
    Real* u = nullptr;
    Real* v = nullptr;
    const Real* bed = nullptr;   ///< NaN outside the domain, where h, u and v are 0
    const Real* drag = nullptr;  ///< g n², or null without friction
    const Real* push = nullptr;  ///< the step's gain in u from forcing, or null
};

/// Each cell's state half a step on, and its change from the centre to the high face.
template <class Real>
struct Reconstruction {
    static constexpr Index arrays = 10;

    Real* h;
    Real* u;
    Real* v;
    Real* dh;
    Real* du;
    Real* dv;
    Real* dlevel;
    Real* old_u;
    Real* old_speed;   ///< only with friction, as is the next
    Real* resistance;  ///< g n² dt / h^(4/3)
    const Real* bed;
};

/// What crosses each face in the step, divided by the cell's length.
template <class Real>
struct Fluxes {
    static constexpr Index arrays = 4;

    Real* mass;
    Real* low_momentum;   ///< as the cell on the low side feels it, less its own pressure
    Real* high_momentum;  ///< likewise for the cell on the high side
    Real* v;              ///< the cross velocity that the water carries
};

template <class View>
struct Neighbours {
    View low;
    View here;
    View high;
};

/// Nonzero where a cell's low or high face is an open boundary.
template <class Real>
struct OpenFlags {
    const Real* low;
    const Real* high;
};

struct SweepStep {
    double dt = 0;
    double dt_over_dx = 0;
    double gravity = 0;
    double dry_depth = 0;
    double dither = 0;  ///< for `simd::add_dithered`
};

/// The four stages of a sweep. Each may widen its span to whole vectors. Without `predict`, the
/// profiles are the cells themselves.
template <class Real>
struct SweepKernels {
    void (*predict)(const SweepStep&, const Neighbours<Cells<Real>>&, OpenFlags<Real>,
                    const Reconstruction<Real>& out, Span);
    /// While it waits for its roots, it fetches the same columns of the `upcoming` rows.
    void (*face_fluxes)(const SweepStep&, const Reconstruction<Real>& low,
                        const Reconstruction<Real>& high, const Fluxes<Real>& out, Span,
                        const Real* const* upcoming, Index count);
    void (*limit_outflow)(const Cells<Real>&, const Fluxes<Real>& low, const Fluxes<Real>& high,
                          Span);
    void (*update)(const SweepStep&, const Cells<Real>&, const Neighbours<Reconstruction<Real>>&,
                   const Fluxes<Real>& low, const Fluxes<Real>& high, Span);
};

struct Exchanged {
    double gained = 0;
    double lost = 0;
};

struct WaveRules {
    double gravity = 0;
    double per_dx = 0;
    double per_dy = 0;
    /// With friction, kinematic waves run at 5/3 of the flow and can outrun gravity waves.
    bool kinematic = false;
    /// A cell in the domain with less water than this is a fault.
    double least_depth = 0;
};

template <class Real>
struct Peaks {
    Real* depth;
    Real* level_above_bed;
    Real* speed;
    Real* depth_speed;
    Real* arrival_time;
    Real* arrival_depth;
};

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
    SweepKernels<Real> muscl;
    SweepKernels<Real> cir;
    /// Adds `amounts` of water, or takes what there is; leaves in `amounts` what really moved.
    Exchanged (*exchange)(const Cells<Real>&, Real* carry, Real* amounts, double dry_depth, Span);
    /// The fastest wave in cells a second, or infinity at a fault. Marks the blocks with water.
    double (*wave_rate)(const WaveRules&, const Cells<Real>&, std::uint64_t* wet_blocks, Span);
    /// Marks the blocks that are still, and level with each side and `below`; gives their √(g h).
    void (*find_rest)(const Cells<Real>&, const Cells<Real>& below, double gravity,
                      double dry_depth, std::uint64_t* blocks, Real* wave_speeds, Span);
    void (*update_maxima)(const Cells<Real>&, const Peaks<Real>&, double time, Span);
    TracerKernels<Real> tracer;
};

struct KernelSet {
    Kernels<float> single;
    Kernels<double> full;
};

// target.cpp defines one of these each time it is compiled.
const KernelSet& sse2_kernels(std::type_identity<KernelSet> /*table*/);
const KernelSet& avx2_kernels(std::type_identity<KernelSet> /*table*/);
const KernelSet& avx512_kernels(std::type_identity<KernelSet> /*table*/);
const KernelSet& neon_kernels(std::type_identity<KernelSet> /*table*/);

}  // namespace thalweg
