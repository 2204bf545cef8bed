// A sweep runs along one axis, and "low" and "high" are its two directions.
#pragma once

#include "core/numbers.hpp"
#include "shallow_water/kernels/kernels.hpp"

namespace thalweg {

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
    static constexpr Index arrays = 5;

    Real* mass;
    Real* low_momentum;   ///< as the cell on the low side feels it, less its own pressure
    Real* high_momentum;  ///< likewise for the cell on the high side
    Real* v;              ///< the cross velocity that the water carries
    Real* shear;          ///< the cross momentum that mixing moves besides
};

/// Nonzero where a cell's low or high face is an open boundary.
template <class Real>
struct OpenFlags {
    const Real* low;
    const Real* high;
};

template <class Number>
struct BasicSweepStep {
    Number dt = 0;
    Number dt_over_dx = 0;
    Number gravity = 0;
    double dry_depth = 0;
    Number dither = 0;  ///< for `simd::add_dithered`
};
using SweepStep = BasicSweepStep<double>;
template <class V>
using SweepStepFor = BasicSweepStep<Given<V>>;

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

template <class Real>
struct SplitKernels {
    SweepKernels<Real> muscl;
    SweepKernels<Real> cir;
};

}  // namespace thalweg
