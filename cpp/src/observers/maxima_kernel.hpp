#pragma once

#include "core/simd.hpp"
#include "core/views.hpp"

namespace thalweg {

template <class Real, class Number = double>
struct Peaks {
    Real* depth;
    Real* level_above_bed;
    Real* speed;
    Real* depth_speed;
    Real* arrival_time;
    Real* arrival_depth;
    Real* time_of_depth;
    /// While a cell is dry, the time that it has been wet; while it is wet, minus the time that it
    /// has not. So only a change writes it, and resting water needs no visit. It may be null.
    Real* wet_clock;
    Number wet_depth;
};

template <class Real>
struct MaximaKernels {
    void (*update)(const Cells<Real>&, const Peaks<Real>&, double time, Span);
};

namespace simd {

template <class V>
[[gnu::flatten]] void update_maxima(const Cells<Scalar<V>>& cells,
                                    const Peaks<Scalar<V>, Given<V>>& records, Given<V> time,
                                    Span span) {
    const auto here = cells;
    const auto peaks = records;
    const V now = constant<V>(time);
    const auto raise = [](Scalar<V>* peak, V value) { put(peak, max(load<V>(peak), value)); };
    for (Index i = span.begin; i < span.end; i += lanes<V>) {
        const V h = load<V>(here.h + i);
        const V u = load<V>(here.u + i);
        const V v = load<V>(here.v + i);
        const V speed = sqrt((u * u) + (v * v));
        if (const auto rose = h > load<V>(peaks.depth + i); any(rose)) {
            put(peaks.time_of_depth + i, select(rose, now, load<V>(peaks.time_of_depth + i)));
        }
        raise(peaks.depth + i, h);
        raise(peaks.level_above_bed + i, h);
        raise(peaks.speed + i, speed);
        raise(peaks.depth_speed + i, h * speed);
        if (peaks.wet_clock != nullptr) {
            const V clock = load<V>(peaks.wet_clock + i);
            const auto wet = h >= constant<V>(peaks.wet_depth);
            if (const auto changed = wet ^ (clock < constant<V>(0)); any(changed)) {
                const V turned = select(wet, min(clock - now, constant<V>(-1e-30)),
                                        max(clock + now, constant<V>(0)));
                put(peaks.wet_clock + i, select(changed, turned, clock));
            }
        }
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

}  // namespace simd
}  // namespace thalweg
