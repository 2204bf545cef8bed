// How a staggered kernel reads around a cell or a face, so that one body serves both axes.
//
// The bed enters only through differences between neighbours, so altitude costs no precision.
// Every formula is its own mirror image, so mirrored scenes give mirrored bits. A branch on
// `any(...)` only skips work: it never changes a lane's result.
#pragma once

#include "core/simd.hpp"
#include "shallow_water/staggered/rows.hpp"

namespace thalweg::staggered {

using namespace simd;  // NOLINT(google-build-using-namespace)

/// The arrays around column `i` of a row. Offsets are along `axis`, then across it.
template <class V, Axis axis>
struct Stencil {
    const RowArrays<Scalar<V>>* row;
    Index i;

    V operator()(Cell what, Index along = 0, Index across = 0) const {
        return load<V>(row_at(along, across)[what] + column_at(along, across));
    }
    V operator()(Along what, Index along = 0, Index across = 0) const {
        return load<V>(row_at(along, across).of(axis, what) + column_at(along, across));
    }
    /// The other axis's array.
    [[nodiscard]] V other(Along what, Index along, Index across) const {
        return load<V>(row_at(along, across).of(axis == Axis::x ? Axis::y : Axis::x, what) +
                       column_at(along, across));
    }
    void set(Cell what, V value) const { put((*row)[what] + i, value); }
    void set(Along what, V value, Index along = 0) const {
        put(row_at(along, 0).of(axis, what) + column_at(along, 0), value);
    }

private:
    [[nodiscard]] const RowArrays<Scalar<V>>& row_at(Index along, Index across) const {
        return row[axis == Axis::x ? across : along];
    }
    [[nodiscard]] Index column_at(Index along, Index across) const {
        return i + (axis == Axis::x ? along : across);
    }
};

/// `simd::in_stages` for only those vectors that are `wanted(i)`.
template <class V, class Work, class Wanted, class... Stages>
void in_stages_where(Span span, Wanted wanted, Stages... stages) {
    constexpr Index depth = 16;
    for (Index i = vector_start<V>(span.begin); i < span.end;) {
        Index starts[depth];  // NOLINT(*-c-arrays)
        Index count = 0;
        for (; i < span.end && count < depth; i += lanes<V>) {
            starts[count] = i;
            count += wanted(i) ? 1 : 0;
        }
        std::array<Work, depth> work;  // NOLINT(*-member-init)
        const auto run = [&](auto& stage) {
            for (Index k = 0; k < count; ++k) {
                stage(starts[k], work[k]);
            }
        };
        (run(stages), ...);
    }
}

/// A step's numbers as vectors.
template <class V>
struct Constants {
    Constants(const StepFor<V>& step, Axis axis)
        : length(constant<V>(axis == Axis::x ? step.dx : step.dy)),
          ratio(constant<V>(step.dt / (axis == Axis::x ? step.dx : step.dy))),
          g(constant<V>(step.gravity)),
          dry(constant<V>(step.dry_depth)) {}

    V length;
    V ratio;  ///< dt over the length
    V g;
    V dry;
};

template <class V>
Mask<V> is_shut(V regime) {
    return regime <= constant<V>(Regime::shallow);
}

template <class V>
Mask<V> is_wall(V regime) {
    return regime == constant<V>(Regime::wall);
}

/// A face's own volume is half of each cell beside it. This is twice the mean of `what` on its low
/// (0) or high (1) edge, `along` the axis or across it.
template <bool along, class V, Axis axis>
V on_edge(const Stencil<V, axis>& at, Along what, Index edge) {
    return along ? at(what, edge - 1) + at(what, edge)
                 : at.other(what, -1, edge) + at.other(what, 0, edge);
}

}  // namespace thalweg::staggered
