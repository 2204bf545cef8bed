#include "core/kernel_target.hpp"
#include "processes/wind_gain.hpp"

namespace thalweg {

namespace {

using namespace simd;  // NOLINT(google-build-using-namespace)

/// Adds term(i) to each vector of `out`, but leaves the columns outside `span` as they are.
template <class V, class Term>
void add_within(Span span, Scalar<V>* out, Term term) {
    Index i = span.begin;
    for (; i + lanes<V> <= span.end; i += lanes<V>) {
        put(out + i, load<V>(out + i) + term(i));
    }
    if (i < span.end) {
        Scalar<V> last[lanes<V>];  // NOLINT(*-c-arrays)
        put(last, term(i));
        for (Index k = i; k < span.end; ++k) {
            out[k] += last[k - i];
        }
    }
}

template <class V>
[[gnu::flatten]] void wind_stress(const WindRow<Scalar<V>>& row, const Cells<Scalar<V>>& cells,
                                  Span span, Scalar<V>* out) {
    const V scale = constant<V>(row.scale);
    add_within<V>(span, out, [scale, air = row, water = cells](Index i) {
        return wind_gain(load<V>(air.along + i), load<V>(air.across + i), load<V>(air.drag + i),
                         load<V>(water.h + i), load<V>(water.u + i), scale);
    });
}

template <class V>
[[gnu::flatten]] void add_product(const Scalar<V>* a, const Scalar<V>* b, Span span,
                                  Scalar<V>* out) {
    add_within<V>(span, out, [=](Index i) { return load<V>(a + i) * load<V>(b + i); });
}

}  // namespace

template <class Arch, class Real>
// NOLINTNEXTLINE(misc-use-anonymous-namespace): lookup by argument would miss it there
static constexpr PushKernels<Real> kernel_table(PushKernels<Real> /*table*/) {
    using V = xsimd::batch<Real, Arch>;
    return {wind_stress<V>, add_product<V>};
}

template const PushKernels<float>& THALWEG_KERNELS();
template const PushKernels<double>& THALWEG_KERNELS();

}  // namespace thalweg
