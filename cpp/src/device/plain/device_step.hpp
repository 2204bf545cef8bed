#pragma once

#include "device/forcing.hpp"
#include "device/plain/lists.hpp"
#include "device/plain/recorded_face.hpp"
#include "device/reactions.hpp"
#include "observers/maxima.hpp"
#include "shallow_water/kernels/cellwise.hpp"
#include "shallow_water/staggered/kernels/wave_rate.hpp"

namespace thalweg::device {

/// What the schemes share on a device, as `StepContext` has it on the processor.
template <class Real>
struct DeviceStep {
    using V = Value<Real>;

    const StepContext<Real>& host;
    double now;
    Workspace& work;
    Lists<Real>& lists;
    Edges<Real>& edges;
    Site& site = work.site;
    Water<Real>& water = host.water;
    Forcings<Real> forcings{work, host.processes, water, host.dt, host.gravity};
    Reactions<Real> reactions{work, host.tracers, water, host.dither, true};

    [[nodiscard]] bool is_planar() const { return water.strip.halo > 0; }
    /// These go by the scene, not by the step, so that the kernels stay the same.
    [[nodiscard]] bool has_halves() const {
        return host.processes.moves_water() || !host.tracers.empty();
    }
    [[nodiscard]] bool is_pushed() const { return host.processes.uses(&Process<Real>::momentum); }

    /// Launches body(kernel, face) over the boundaries.
    template <class Body>
    void each_face(const char* name, Body body) const {
        edges.launch(site, host.boundaries, water, host.gravity, name, body);
    }

    /// The strip's cells, and the faces on the grid's eastern and northern edges.
    [[nodiscard]] Area with_far_faces() const {
        const Strip& strip = water.strip;
        return {{0, strip.rows() + (has_north_edge() ? 1 : 0)},
                {0, strip.columns() + (strip.wraps_x ? 0 : 1)}};
    }

    /// What comes is also added to any plane of `gains`.
    void exchange_half(std::size_t half, const Buffer<Real>& gains = {}) const {
        struct Model {
            const DeviceStep& step;
            const Buffer<Real>& gains;

            std::optional<V> begin(Kernel& kernel) const {
                step.reactions.limit(kernel);
                return {};
            }
            auto apply(Kernel& kernel, const Forcings<Real>::Acting& /*acting*/,
                       Array<Real>& amounts) const {
                const Water<Real>& water = step.water;
                const bool slows = water.face_u.empty();
                const Array<Real> gained(gains ? *gains : V());
                const auto moved = cellwise::exchange<V>(
                    {kernel.row(water.h), slows ? kernel.row(water.u) : nullptr,
                     slows ? kernel.row(water.v) : nullptr, kernel.row(water.bed)},
                    kernel.row(water.carry), amounts.row(), gained.row(), dry_depth, one_vector);
                if (gains) {
                    kernel.store(gains, gained.value);
                }
                step.reactions.note_exchange(kernel, amounts.value);
                return moved;
            }
            void follow(const Forcings<Real>::Acting& acting, const Area& cells) const {
                step.reactions.follow_exchange(acting.item->place, cells);
            }
        };
        forcings.exchange(0.5, host.ledger, Model{*this, gains});
        reactions.react(half);
    }

    /// Has a kernel survey the water as it leaves it, with these velocities on any faces.
    void survey(Kernel& kernel, V face_u = {}, V face_v = {}) const {
        const WaveRules given_rules = host.scheme.wave_rules(water);
        const BasicWaveRules<Varying> rules{given_rules.gravity, given_rules.per_dx,
                                            given_rules.per_dy, given_rules.kinematic,
                                            given_rules.least_depth};
        const Cells<Real> cells{kernel.row(water.h), kernel.row(water.u), kernel.row(water.v),
                                kernel.row(water.bed)};
        Flag stirred;
        Value<double> wave;
        if (water.face_u.empty()) {
            wave = cellwise::wave_rate<V>(rules, cells, &stirred, one_vector);
        } else {
            const Array<Real> x(
                select(column_index() < given(with_far_faces().columns.end), face_u, 0));
            const Array<Real> below(face_v);
            const Flag last = row_index() == given(has_north_edge() ? water.strip.rows() - 1 : -1);
            const Array<Real> above(is_planar() ? select(last, face_v.at(1, 0), face_v) : face_v);
            wave = staggered::wave_rate<V>(rules, cells, {x.row(), below.row(), above.row()},
                                           &stirred, one_vector);
        }
        work.activity.survey(kernel, wave, stirred);
    }

    void survey() const {
        const Tape tape;
        Kernel kernel = work.kernel("survey");
        if (water.face_u.empty()) {
            survey(kernel);
        } else {
            survey(kernel, kernel(water.face_u), kernel(water.face_v));
        }
        kernel.run(site.layout.own);
    }

    /// Null without any.
    [[nodiscard]] Maxima<Real>* maxima() const {
        for (const auto& observer : host.observers) {
            if (auto* found = dynamic_cast<Maxima<Real>*>(observer.get())) {
                return found;
            }
        }
        return nullptr;
    }

    void record_maxima() const {
        if (Maxima<Real>* records = maxima()) {
            const Tape tape;
            Kernel kernel = work.kernel("maxima");
            simd::update_maxima<V>({kernel.row(water.h), kernel.row(water.u), kernel.row(water.v)},
                                   records->template peaks<Varying>(
                                       [&](const Plane<Real>& plane) { return kernel.row(plane); }),
                                   host.end, one_vector);
            kernel.run(site.layout.own);
        }
    }

    [[nodiscard]] bool has_north_edge() const {
        return is_planar() && !water.strip.on_grid(water.strip.rows());
    }
};

/// An area with more cells at both ends along an axis.
inline Area lengthened(Area cells, Axis axis, Index by) {
    Span& along = axis == Axis::x ? cells.columns : cells.rows;
    along = {along.begin - by, along.end + by};
    return cells;
}

/// From the address of a cell in an `Array` to that of the next along an axis.
constexpr Index apart(Axis axis) {
    return axis == Axis::x ? 1 : Array<float>::stride;
}

}  // namespace thalweg::device
