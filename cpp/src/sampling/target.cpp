#include "core/kernel_target.hpp"
#include "sampling/kernels.hpp"

namespace thalweg {

namespace {

template <class V>
struct Sampling {
    using Real = simd::Scalar<V>;

    static void add_product(double scale, const double* a, const double* b, Index count,
                            Real* __restrict out) {
        if (a != nullptr && b != nullptr) {
            for (Index i = 0; i < count; ++i) {
                out[i] += static_cast<Real>(scale * a[i] * b[i]);
            }
        } else if (const double* map = a != nullptr ? a : b; map != nullptr) {
            for (Index i = 0; i < count; ++i) {
                out[i] += static_cast<Real>(scale * map[i]);
            }
        } else {
            for (Index i = 0; i < count; ++i) {
                out[i] += static_cast<Real>(scale);
            }
        }
    }

    template <Index knots>
    [[gnu::always_inline]] static Real mixed(const KnotMix<Real>& mix, Index k) {
        Real sum = mix.weights[0] * mix.values[0][k];
        for (Index knot = 1; knot < knots; ++knot) {
            sum += mix.weights[knot] * mix.values[knot][k];
        }
        return sum;
    }

    template <class Body>
    [[gnu::always_inline]] static void with_count(Index count, Body body) {
        if (count == 1) {
            body(std::integral_constant<Index, 1>{});
        } else if (count == 2) {
            body(std::integral_constant<Index, 2>{});
        } else {
            body(std::integral_constant<Index, KnotMix<Real>::most>{});
        }
    }

    template <Index knots>
    static void mix_cells(const KnotMix<Real> mix, Span columns, Real* __restrict out) {
        for (Index i = columns.begin; i < columns.end; ++i) {
            out[i] += mix.factor * mixed<knots>(mix, i);
        }
    }

    static void add_cells(const KnotMix<Real>& mix, Span columns, Real* out) {
        with_count(mix.count, [&](auto knots) { mix_cells<knots()>(mix, columns, out); });
    }

    template <Index knots, bool curved>
    [[gnu::flatten]] static void mix_runs(const KnotMix<Real> mix, const std::int32_t* starts,
                                          Span columns, Real* out) {
        // NOLINTNEXTLINE(*-c-arrays)
        static constexpr Real counting[]{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
        const V lane = simd::load<V>(counting);
        const V factor(mix.factor);
        for (Index k = 0, begin = columns.begin; begin < columns.end; begin = starts[++k]) {
            const Index end = starts[k + 1] < columns.end ? starts[k + 1] : columns.end;
            const V first(static_cast<Real>(begin - starts[k]));
            const V beyond(static_cast<Real>(end - starts[k]));
            const V a(mixed<knots>(mix, curved ? 3 * k : k));
            const V b(curved ? mixed<knots>(mix, (3 * k) + 1) : 0);
            const V c(curved ? mixed<knots>(mix, (3 * k) + 2) : 0);
            Index i = simd::vector_start<V>(begin);
            V x = lane + V(static_cast<Real>(i - starts[k]));
            for (; i < end; i += simd::lanes<V>, x += simd::constant<V>(simd::lanes<V>)) {
                const V value = curved ? on_curved_run(a, b, c, x, V(mix.floor)) : a;
                const V old = simd::load<V>(out + i);
                simd::put(out + i,
                          select((x >= first) & (x < beyond), old + (factor * value), old));
            }
        }
    }

    template <bool curved>
    static void add_runs(const KnotMix<Real>& mix, const std::int32_t* starts, Span columns,
                         Real* out) {
        with_count(mix.count,
                   [&](auto knots) { mix_runs<knots(), curved>(mix, starts, columns, out); });
    }
};

}  // namespace

template <class Arch, class Real>
// NOLINTNEXTLINE(misc-use-anonymous-namespace): lookup by argument would miss it there
static constexpr SamplingKernels<Real> kernel_table(SamplingKernels<Real> /*table*/) {
    using Own = Sampling<xsimd::batch<Real, Arch>>;
    return {Own::add_product, Own::add_cells, Own::template add_runs<false>,
            Own::template add_runs<true>};
}

template const SamplingKernels<float>& THALWEG_KERNELS();
template const SamplingKernels<double>& THALWEG_KERNELS();

}  // namespace thalweg
