// The rows that the subgrid kernels work on, and the table of those kernels.
//
// Face i of an axis is the low face of cell i, as in the staggered scheme.
#pragma once

#include <cstdint>

#include "core/numbers.hpp"
#include "core/views.hpp"
#include "shallow_water/subgrid/tables/entries.hpp"

namespace thalweg::subgrid {

// NOLINTBEGIN(*-c-arrays): nothing may be emitted with one file's instruction set.

/// One row of each plane. Those of `Flow` have their neighbouring rows `stride` away.
template <class Real>
struct Rows {
    Index stride;
    Cells<Real> cells;
    Real* ground;
    Real* pool;
    Real* depth;
    Real* wet;
    Real* bias;
    Real* allowed;
    Real* u[2];
    Real* area[2];
    Real* next_u[2];
    Real* next_area[2];
    /// Each of these is null until some forcing needs it.
    Real* push[2];
    Real* fresh;
    Real* film;
    Real* held;
    Real* shed;

    const float* storage;
    const float* hollows;
    const float* sections[2];
    const float* extent;
    const float* film_rate;
    const float* film_shares[4];
};

template <class Number>
struct BasicStep {
    Number dt = 0;
    Number spacing[2] = {};
    Number gravity = 0;
    double dry_depth = 0;
    Number dither = 0;  ///< for `simd::add_dithered`
    Number wave_length = 0;
};
using Step = BasicStep<double>;
template <class V>
using StepFor = BasicStep<Given<V>>;

// NOLINTEND(*-c-arrays)

/// The stages of a step, in order. Spans are whole blocks.
template <class Real>
struct SubgridKernels {
    using Stage = void (*)(const Step&, const Rows<Real>&, Span);

    Stage accelerate;
    Stage limit_outflow;
    Stage move_water;
    /// Before rain or a loss acts: gives the film its part, and cuts a loss to what is there.
    void (*share_exchange)(const Rows<Real>&, Real* amounts, Span);
    /// Finds the levels. Returns the fastest wave's speed, or infinity at a fault, and marks the
    /// blocks with water or motion.
    double (*find_levels)(const Step&, const Rows<Real>&, std::uint64_t* wet_blocks, Span);
};

}  // namespace thalweg::subgrid
