#pragma once

#include "device/plain/transport.hpp"
#include "shallow_water/split/boundary_flux.hpp"
#include "shallow_water/split/cir.hpp"
#include "shallow_water/split/muscl.hpp"

namespace thalweg::device {

/// One sweep of a split scheme: a kernel for the fluxes, and one for the update. Neither stores the
/// profiles, which would more than double what a step moves.
template <class Real>
class Sweep {
public:
    using V = Value<Real>;
    /// h, u and v.
    using Planes = std::array<Buffer<Real>, 3>;

    Sweep(const DeviceStep<Real>& step, Axis axis, const Planes& from)
        : step_(step),
          axis_(axis),
          next_(apart(axis)),
          is_cir_(!step.host.scheme.traits().conserves),
          numbers_(sweep_step<Varying>(step.host, axis)),
          depths_(from[0]) {
        step.work.ghosts.template fill<Real>(step.site, step.host.communicator,
                                             {from.begin(), from.end()},
                                             axis == Axis::y ? stencil : 0);
        const std::size_t along = 1 + index_of(axis);
        arrays_[h].value = *from[0];
        arrays_[u].value = *from[along];
        arrays_[v].value = *from[3 - along];
        arrays_[bed].value = *step.site.reading(step.water.bed);
        arrays_[drag].value = drag_in(step.site, step.water);
        const Buffer<std::uint8_t> open = step.edges.open_sides(step.site, step.host.boundaries);
        for (const std::size_t high : {0, 1}) {
            const int bit = 1 << ((2 * index_of(axis)) + high);
            arrays_[open_low + high].value = open ? V(Int(*open) & bit) : V();
        }
        if (step.is_pushed()) {
            find_pushes(from);
        }
        find_fluxes();
        if (!is_cir_) {
            muscl::limit_outflow<V>(cells(0), fluxes(0), fluxes(next_), one_vector);
        }
        follow_fluxes();
    }

    /// The new h, u and v.
    std::array<V, 3> update() {
        (is_cir_ ? cir::update<V>
                 : muscl::update<V>)(numbers_, cells(0),
                                     {profiles(-next_), profiles(0), profiles(next_)}, fluxes(0),
                                     fluxes(next_), one_vector);
        return {arrays_[h].value, arrays_[axis_ == Axis::x ? u : v].value,
                arrays_[axis_ == Axis::x ? v : u].value};
    }

private:
    enum Name : std::uint8_t { h, u, v, bed, drag, push, open_low, open_high, profile };
    static constexpr Index mass = Index{profile} + Reconstruction<Real>::arrays;
    static constexpr Index count = mass + Fluxes<Real>::arrays;

    [[nodiscard]] Real* at(Index array, Index by) const {
        return arrays_[static_cast<std::size_t>(array)].row() + by;
    }

    [[nodiscard]] Cells<Real> cells(Index by) const {
        return {at(h, by),
                at(u, by),
                at(v, by),
                at(bed, by),
                step_.water.drag.empty() ? nullptr : at(drag, by),
                step_.is_pushed() ? at(push, by) : nullptr};
    }
    [[nodiscard]] Reconstruction<Real> profiles(Index by) const {
        const auto part = [&](Index k) { return at(profile + k, by); };
        return {part(0), part(1), part(2), part(3), part(4),    part(5),
                part(6), part(7), part(8), part(9), at(bed, by)};
    }
    [[nodiscard]] Fluxes<Real> fluxes(Index by) const {
        return {at(mass, by), at(mass + 1, by), at(mass + 2, by), at(mass + 3, by),
                at(mass + 4, by)};
    }

    void find_pushes(const Planes& from) {
        Kernel kernel = step_.work.kernel("clear");
        std::array<Buffer<Real>, 2> gains;
        const Buffer<Real> plane = gains[index_of(axis_)] =
            kernel.keep("push", arrays_[push].value);
        kernel.run(step_.site.layout.whole());
        step_.forcings.push(gains, axis_ == Axis::y ? stencil : 0,
                            [&] { return Pushed<Real>{*from[0], *from[1], *from[2]}; });
        step_.work.ghosts.template wrap<Real>(step_.site, {plane});
    }

    void find_fluxes() {
        if (is_cir_) {
            for (const Name part : {h, u, v}) {
                arrays_[profile + part].value = arrays_[part].value;
            }
        } else {
            muscl::predict<V>(numbers_, {cells(-next_), cells(0), cells(next_)},
                              {at(open_low, 0), at(open_high, 0)}, profiles(0), one_vector);
        }
        (is_cir_ ? cir::face_fluxes<V> : muscl::face_fluxes<V>)(numbers_, profiles(-next_),
                                                                profiles(0), fluxes(0), one_vector,
                                                                nullptr, 0);
        Kernel kernel = step_.work.kernel("face_fluxes");
        std::vector<Buffer<Real>> planes;
        for (Index array = mass; array < (is_cir_ ? count - 1 : count); ++array) {
            planes.push_back(
                kernel.keep("flux" + std::to_string(array - mass), arrays_[array].value));
        }
        kernel.run(lengthened(step_.site.layout.own, axis_, 2));
        step_.each_face("edge_fluxes", [&](Kernel& at_faces, const RecordedFace<Real>& face) {
            at_faces.only_in_cells(face.is_open() && face.is_along(axis_));
            const EdgeFlux<V> flux = flux_at(face);
            for (std::size_t k = 0;
                 const V part : {flux.mass, flux.momentum, flux.momentum, flux.v}) {
                at_faces.put(planes[k++], face.face_place(), part);
            }
        });
    }

    [[nodiscard]] EdgeFlux<V> flux_at(const RecordedFace<Real>& face) const {
        const auto part = [&](std::size_t k) { return arrays_[profile + k].value; };
        const Value<double> passing =
            select(given(is_second_sweep(step_.host, axis_) ? 1 : 0) != 0, face.passing(), 0);
        return boundary_flux<V>({part(0), part(1), part(2), part(3), part(4), part(5), part(6)},
                                face.out(), face.gravity(), numbers_.dt_over_dx, is_cir_,
                                [&](const auto& inside, Value<double> bed_rise) {
                                    return face.state(inside, bed_rise, passing);
                                });
    }

    /// The ledger, the gauges and the tracers.
    void follow_fluxes() {
        step_.each_face("record_edges", [&](Kernel& kernel, const RecordedFace<Real>& face) {
            face.record(step_.work, kernel, step_.host.ledger, axis_, arrays_[mass].value);
        });
        ListedRows<Real>& rows = step_.lists.around_faces;
        const Strip& strip = step_.water.strip;
        const Place to = step_along(axis_);
        rows.revise(step_.site, {{mass, arrays_[mass].value}}, {}, [&](Index j) {
            if (strip.owns(j)) {
                step_.host.observe_fluxes(axis_, j, {0, strip.columns()}, rows.row(mass, j),
                                          rows.row(mass, j + to.row) + to.column);
            }
        });
        if (!step_.host.tracers.empty()) {
            Kernel kernel = step_.work.kernel("limit_outflow");
            const Buffer<Real> masses = kernel.keep("limited_mass", arrays_[mass].value);
            kernel.run(lengthened(step_.site.layout.own, axis_, 1));
            sweep_tracers(step_, axis_, depths_, masses);
        }
    }

    const DeviceStep<Real>& step_;
    Axis axis_;
    Index next_;
    bool is_cir_;
    SweepStepFor<V> numbers_;
    Buffer<Real> depths_;
    std::array<Array<Real>, count> arrays_;
};

/// The first sweep goes from the state to scratch planes, and the second comes back.
template <class Real>
void take_split_step(const DeviceStep<Real>& step) {
    Site& site = step.site;
    const Water<Real>& water = step.water;
    const std::array state{&water.h, &water.u, &water.v};
    const bool x_first = !step.is_planar() || step.host.number % 2 == 0;
    step.exchange_half(0);

    typename Sweep<Real>::Planes swept;
    {
        const Tape tape;
        auto values =
            Sweep<Real>(step, x_first ? Axis::x : Axis::y,
                        {site.reading(water.h), site.reading(water.u), site.reading(water.v)})
                .update();
        Kernel kernel = step.work.kernel("update");
        for (std::size_t k = 0; k < swept.size(); ++k) {
            swept[k] = kernel.keep("swept" + std::to_string(k), values[k]);
        }
        kernel.run(site.layout.own);
    }
    if (x_first) {
        step.edges.share_passing(site, step.host.boundaries);
    }
    const Tape tape;
    const auto values = step.is_planar()
                            ? Sweep<Real>(step, x_first ? Axis::y : Axis::x, swept).update()
                            : std::array{*swept[0], *swept[1], *swept[2]};
    Kernel kernel = step.work.kernel("update");
    for (std::size_t k = 0; k < state.size(); ++k) {
        kernel(*state[k]) = values[k];
    }
    if (!step.has_halves()) {
        step.survey(kernel);
    }
    kernel.run(site.layout.own);
    if (step.has_halves()) {
        step.exchange_half(1);
        step.survey();
    }
    step.record_maxima();
}

}  // namespace thalweg::device
