#pragma once

#include "shallow_water/staggered/kernels/momentum.hpp"

namespace thalweg::staggered {

/// Runs each stage's body along a row.
template <class V, bool planar>
struct RowKernels {
    using Step = StepFor<V>;
    using Row = const RowArrays<Scalar<V>>*;

    template <Axis axis = Axis::x, class Body>
    static void each(const Step& step, Row row, Span span, Body body) {
        const Constants<V> k(step, axis);
        for (Index i = vector_start<V>(span.begin); i < span.end; i += lanes<V>) {
            body(Stencil<V, axis>{row, i}, k);
        }
    }
    template <class Body>
    static void each_axis(const Step& step, Row row, Span span, Body body) {
        each(step, row, span, body);
        if constexpr (planar) {
            each<Axis::y>(step, row, span, body);
        }
    }

    [[gnu::flatten]] static void slopes(const Step& step, Row row, Span span) {
        each_axis(step, row, span, [](const auto& at, const auto&) { limit_slopes(at); });
    }
    [[gnu::flatten]] static void fluxes(const Step& step, Row row, Span span) {
        each_axis(step, row, span, [](const auto& at, const auto& k) { old_flux(at, k); });
    }
    [[gnu::flatten]] static void foretell(const Step& step, Row row, Span span) {
        each(step, row, span, [](const auto& at, const auto&) { foretell_rise<planar>(at); });
    }
    [[gnu::flatten]] static void weights(const Step& step, Row row, Span span) {
        each_axis(step, row, span, [friction = step.friction](const auto& at, const auto& k) {
            slip_past<planar>(at);
            if (friction) {
                weigh_inertia<planar>(at, k);
            }
        });
    }
    [[gnu::flatten]] static void edges(const Step& step, Row row, Span span) {
        each_axis(step, row, span, [friction = step.friction](const auto& at, const auto&) {
            advected_velocity<true>(at, friction);
            if constexpr (planar) {
                advected_velocity<false>(at, friction);
            }
        });
    }
    [[gnu::flatten]] static void pressures(const Step& step, Row row, Span span) {
        each(step, row, span, [](const auto& at, const auto& k) { bore_pressure<planar>(at, k); });
    }
    [[gnu::flatten]] static void predictor(const Step& step, Row row, Span span) {
        predict<V, Axis::x, planar>(step, row, span);
        if constexpr (planar) {
            predict<V, Axis::y, planar>(step, row, span);
        }
    }
    [[gnu::flatten]] static void outflows(const Step& step, Row row, Span span) {
        each(step, row, span, [](const auto& at, const auto&) { limit_outflow<planar>(at); });
    }
    [[gnu::flatten]] static void depths(const Step& step, Row row, Span span) {
        each(step, row, span, [dither = step.dither](const auto& at, const auto&) {
            move_water<planar>(at, dither);
        });
    }
    [[gnu::flatten]] static void corrector(const Step& step, Row row, Span span) {
        correct<V, Axis::x, planar>(step, row, span);
        if constexpr (planar) {
            correct<V, Axis::y, planar>(step, row, span);
        }
    }
    [[gnu::flatten]] static void centres(const Step& step, Row row, Span span) {
        each(step, row, span, [](const auto& at, const auto& k) { centre<planar>(at, k); });
    }
};

}  // namespace thalweg::staggered
