// Kernels that add a strength to a row.
#pragma once

#include <cstdint>
#include <type_traits>

#include "thalweg/core/grid.hpp"

namespace thalweg {

/// A row's values at a few knots: one for each cell, or a polynomial for each run of cells.
template <class Real>
struct KnotMix {
    static constexpr Index most = 3;

    // Plain arrays: nothing may be emitted with one file's instruction set.
    const Real* values[most];  // NOLINT(*-c-arrays)
    Real weights[most];        // NOLINT(*-c-arrays)
    Index count;
    /// The mix is kept at or above `floor`, and then multiplied by `factor`.
    Real floor;
    Real factor;
};

template <class V>
V on_curved_run(V a, V b, V c, V x, V floor) {
    return max(a + (x * (b + (x * c))), floor);
}

template <class Real>
struct SamplingKernels {
    /// out += scale × a × b, where a null array counts as ones.
    void (*add_product)(double scale, const double* a, const double* b, Index count, Real* out);
    void (*add_cells)(const KnotMix<Real>&, Span columns, Real* out);
    /// Run k has the columns from starts[k] to starts[k + 1], and the first holds `columns.begin`.
    /// A level run has one value, and a curved one the three of a + b x + c x², with x from its
    /// start. `out` needs a block to spare at each end.
    using AddRuns = void (*)(const KnotMix<Real>&, const std::int32_t* starts, Span columns,
                             Real* out);
    AddRuns add_level_runs;
    AddRuns add_curved_runs;
};

}  // namespace thalweg
