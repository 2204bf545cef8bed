#pragma once

#include "core/block.hpp"
#include "shallow_water/staggered/kernels/stencil.hpp"

namespace thalweg::staggered {

/// A step is stable up to the inverse of |u|/dx + |v|/dy + c √(1/dx² + 1/dy²). This gives that in
/// the unit of length in which the root is 1. The span is whole blocks. One whose faces still move
/// is visited again, even if it has dried.
template <class V>
[[gnu::flatten]] Wide<V> wave_rate(const BasicWaveRules<Given<V>>& rules,
                                   const Cells<Scalar<V>>& cells,
                                   const FaceRows<Scalar<V>>& face_rows, Blocks<V>* wet_blocks,
                                   Span span) {
    const auto here = cells;
    const auto faces = face_rows;
    const V zero = constant<V>(0);
    const V per_dx = constant<V>(rules.per_dx);
    const V per_dy = constant<V>(rules.per_dy);
    const V g = constant<V>(rules.gravity);
    const V lead = constant<V>(rules.kinematic ? 2.0 / 3 : 0);
    V fastest = zero;
    V faults = zero;  // turns NaN at the first one
    for (Index block = span.begin / block_size; block < span.end / block_size; ++block) {
        V stirred = zero;
        for (Index i = block * block_size; i < (block + 1) * block_size; i += lanes<V>) {
            const V h = load<V>(here.h + i);
            const V flow =
                (per_dx * abs(load<V>(here.u + i))) + (per_dy * abs(load<V>(here.v + i)));
            const V waves = sqrt(g * h);
            const V moving = (abs(load<V>(faces.x + i)) + abs(load<V>(faces.x + i + 1))) +
                             (abs(load<V>(faces.below + i)) + abs(load<V>(faces.above + i)));
            fastest = max(fastest, flow + max(waves, lead * flow));
            stirred += h + moving;
            faults += zero * (waves + flow + moving);
        }
        mark_block(wet_blocks, block, stirred);
    }
    return unless_faulty(faults, largest(fastest));
}

}  // namespace thalweg::staggered
