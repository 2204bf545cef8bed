// The rows that the staggered kernels work on, and the table of those kernels.
//
// Face i of an axis is the low face of cell i: its west face along x, and its south face along y.
#pragma once

#include <cstdint>

#include "core/numbers.hpp"
#include "shallow_water/kernels/kernels.hpp"

namespace thalweg::staggered {

/// How many cells away a step looks.
inline constexpr Index reach = 6;

/// What a cell holds.
enum class Cell : std::uint8_t {
    h,
    bed,       ///< NaN outside the domain, where h is 0
    drag,      ///< g n²
    fresh,     ///< the rain and sources of half a step, which are already in h
    rise,      ///< the change in h over half a step, as the old fluxes foretell it
    pressure,  ///< the viscous pressure of a bore
    new_h,
    final_h,  ///< after the rest of the step's rain and losses
    count
};

/// What there is one of for each axis. Those before `u` belong to cells, and the rest to faces.
enum class Along : std::uint8_t {
    push,  ///< the step's gain in u from forcing
    half_push,
    bed_slope,  ///< the bed's rise from the centre to the high face; NaN on the perimeter
    to_low,     ///< the depth's change from the centre to the low face
    to_high,
    centred_u,
    u,
    sill,      ///< the rise in the bed that the two cells' slopes leave
    regime,    ///< see `Regime`
    old_mass,  ///< what would cross in the step at the old velocity, over the cell's length
    inertia,   ///< the share of advection that acts
    brought,   ///< these three pass momentum round a shut face
    taken,
    centring,
    // Edge i lies between faces i − 1 and i along the axis, and side i across it. Each of the two
    // faces keeps the velocity there as a difference from its own.
    edge_for_low,
    edge_for_high,
    side_for_low,
    side_for_high,
    half_u,
    lag,   ///< the share of friction that acts on the old velocity
    mass,  ///< what crosses in the step, over the cell's length
    new_u,
    new_discharge,
    count
};

/// The flow at a face. An ordinary one has a regime from 1 when it is still to 0 when it is fast.
/// From `shallow` down a face is shut: too little crosses for its neighbours to heed its velocity.
struct Regime {
    static constexpr double step = -1;
    static constexpr double shallow = -2;
    static constexpr double outside = -3;
    static constexpr double wall = -4;
};

inline constexpr Index cell_arrays = static_cast<Index>(Cell::count);
inline constexpr Index axis_arrays = static_cast<Index>(Along::count);
inline constexpr Index arrays = cell_arrays + (2 * axis_arrays);

/// Where each array of one row is. A kernel gets one among those of the neighbouring rows.
template <class Real>
struct RowArrays {
    // A plain array, inlined accessors: nothing may be emitted with one file's instruction set.
    Real* start[arrays];  // NOLINT(*-c-arrays)

    [[gnu::always_inline]] Real*& operator[](Cell what) { return start[static_cast<Index>(what)]; }
    [[gnu::always_inline]] Real* operator[](Cell what) const {
        return start[static_cast<Index>(what)];
    }
    [[gnu::always_inline]] Real*& of(Axis axis, Along what) { return start[index(axis, what)]; }
    [[nodiscard, gnu::always_inline]] Real* of(Axis axis, Along what) const {
        return start[index(axis, what)];
    }

    [[gnu::always_inline]] static Index index(Axis axis, Along what) {
        return cell_arrays + (axis == Axis::x ? 0 : axis_arrays) + static_cast<Index>(what);
    }
};

template <class Number>
struct BasicStep {
    Number dt = 0;
    Number dx = 0;
    Number dy = 0;
    Number gravity = 0;
    double dry_depth = 0;
    Number dither = 0;  ///< for `simd::add_dithered`
    bool friction = false;
    bool pushed = false;  ///< whether the stage is to read its pushes
};
using Step = BasicStep<double>;
template <class V>
using StepFor = BasicStep<Given<V>>;

/// The stages of a step, in order. Each may widen its span to whole vectors.
template <class Real>
struct Stages {
    using Stage = void (*)(const Step&, const RowArrays<Real>*, Span);

    Stage limit_slopes;
    Stage old_fluxes;
    Stage foretell;
    Stage weigh;
    Stage advected_velocities;
    Stage bore_pressure;
    Stage predict;
    Stage limit_outflow;
    Stage move_water;
    Stage correct;
    Stage centre;
};

/// A row's faces: along x, below it, and above it or again below.
template <class Real>
struct FaceRows {
    const Real* x;
    const Real* below;
    const Real* above;
};

template <class Real>
struct StaggeredKernels {
    Stages<Real> linear;
    Stages<Real> planar;
    /// The stable step's inverse, or infinity at a fault. Marks the blocks with water or motion.
    double (*wave_rate)(const WaveRules&, const Cells<Real>&, const FaceRows<Real>&,
                        std::uint64_t* wet_blocks, Span);
};

}  // namespace thalweg::staggered
