#include "core/kernel_target.hpp"
#include "observers/peaks.hpp"

namespace thalweg {

using namespace simd;  // NOLINT(google-build-using-namespace)

template <class V>
[[gnu::flatten]] void update_maxima(const Cells<Scalar<V>>& cells, const Peaks<Scalar<V>>& records,
                                    double time, Span span) {
    const auto here = cells;
    const auto peaks = records;
    const V now = constant<V>(time);
    const auto raise = [](Scalar<V>* peak, V value) { put(peak, max(load<V>(peak), value)); };
    for (Index i = span.begin; i < span.end; i += lanes<V>) {
        const V h = load<V>(here.h + i);
        const V u = load<V>(here.u + i);
        const V v = load<V>(here.v + i);
        const V speed = sqrt((u * u) + (v * v));
        raise(peaks.depth + i, h);
        raise(peaks.level_above_bed + i, h);
        raise(peaks.speed + i, speed);
        raise(peaks.depth_speed + i, h * speed);
        // Once the water has come, its mark is out of reach, and the times are left in memory.
        const V mark = load<V>(peaks.arrival_depth + i);
        if (const auto arrived = h >= mark; any(arrived)) {
            const V arrival = load<V>(peaks.arrival_time + i);
            put(peaks.arrival_time + i, select(arrived, min(arrival, now), arrival));
            put(peaks.arrival_depth + i,
                select(arrived, constant<V>(std::numeric_limits<double>::infinity()), mark));
        }
    }
}

template <class Arch, class Real>
constexpr MaximaKernels<Real> kernel_table(MaximaKernels<Real> /*table*/) {
    return {update_maxima<xsimd::batch<Real, Arch>>};
}

template const MaximaKernels<float>& THALWEG_KERNELS();
template const MaximaKernels<double>& THALWEG_KERNELS();

}  // namespace thalweg
