// Tracers move between cells.
#pragma once

#include "device/plain/device_step.hpp"
#include "shallow_water/tracers/diffusion.hpp"

namespace thalweg::device {

/// What comes through an open face goes into the slope beyond it, as in `advect_tracer`.
template <class Real>
void admit_tracer(const DeviceStep<Real>& step, std::size_t tracer, Axis axis,
                  const Buffer<Real>& masses, const Buffer<Real>& lows, const Buffer<Real>& highs) {
    using V = Value<Real>;
    auto& field = step.host.tracers.fields()[tracer];
    step.edges.give(step.site, [&](std::size_t rule) {
        return std::array{step.host.tracers.boundary_dose(rule, tracer), 0.0};
    });
    const Tape tape;
    step.each_face("admit_tracer", [&](Kernel& kernel, const RecordedFace<Real>& face) {
        kernel.only_in_cells(face.is_own() && face.is_open() && face.is_along(axis));
        const V sea =
            field.sea.empty() ? V() : select(face.kind.keeps_far_field, kernel(field.sea), 0);
        const V entering = select(isnan(face.extra(0)), sea, V(face.extra(0)));
        const Value<double> leaving = face.out() * masses[face.face_place()];
        kernel.put_if(leaving <= 0 && face.is_high(), lows, face.cell_place(1), entering);
        kernel.put_if(leaving <= 0 && !face.is_high(), highs, face.cell_place(1), entering);
        step.work.totals.book(step.site, kernel, field.ledger, Account::outflow,
                              max(leaving, 0.0) * kernel(field.c));
        step.work.totals.book(step.site, kernel, field.ledger, Account::inflow,
                              max(-leaving, 0.0) * entering);
    });
}

/// Along one axis. The `depths` must have their ghost cells.
template <class Real>
void sweep_tracers(const DeviceStep<Real>& step, Axis axis, const Buffer<Real>& depths,
                   const Buffer<Real>& masses) {
    using V = Value<Real>;
    Site& site = step.site;
    const Index next = apart(axis);
    for (std::size_t k = 0; k < step.host.tracers.size(); ++k) {
        const Plane<Real>& plane = step.host.tracers.concentration(k);
        step.work.ghosts.template fill<Real>(site, step.host.communicator, {site.reading(plane)},
                                             axis == Axis::y ? stencil : 0);
        const Tape tape;
        const Array<Real> h(*depths);
        const Array<Real> mass(*masses);
        std::array<Array<Real>, 3> lines;
        const auto slopes = [&](Index by) {
            return TracerSlopes<Real>{lines[0].row() + by, lines[1].row() + by,
                                      lines[2].row() + by};
        };

        Kernel first = step.work.kernel("tracer_slopes");
        const auto cells = [&](Index by) {
            return TracerRow<Real>{h.row() + by, first.row(plane) + by};
        };
        tracer::limit_slopes<V>({cells(-next), cells(0), cells(next)}, slopes(0), dry_depth,
                                one_vector);
        const Buffer<Real> lows = first.keep("tracer_low", lines[0].value);
        const Buffer<Real> highs = first.keep("tracer_high", lines[1].value);
        first.keep("tracer_per_depth", lines[2].value);
        first.run(lengthened(site.layout.own, axis, 1));
        if (!step.edges.empty()) {
            admit_tracer(step, k, axis, masses, lows, highs);
        }

        Kernel second = step.work.kernel("advect");
        tracer::advect<V>({.h = h.row(), .bed = second.row(step.water.bed)}, second.row(plane),
                          {slopes(-next), slopes(0), slopes(next)}, mass.row(), mass.row() + next,
                          step.host.dither, one_vector);
        second.run(site.layout.own);
    }
}

template <class Real>
void diffuse_once(const DeviceStep<Real>& step, const Plane<Real>& c, double spread) {
    Site& site = step.site;
    const Water<Real>& water = step.water;
    const Grid& grid = water.strip.grid;
    step.work.ghosts.template fill<Real>(site, step.host.communicator,
                                         {site.reading(water.h), site.reading(c)}, stencil);
    const Tape tape;
    Kernel first = step.work.kernel("diffuse");
    const auto around = [&](Index by) {
        const auto at = [&](Index k) {
            return TracerRow<Real>{first.row(water.h) + k, first.row(c) + k};
        };
        return Neighbours<TracerRow<Real>>{at(-by), at(0), at(by)};
    };
    Array<Real> out;
    tracer::diffuse<Value<Real>>(around(1), around(step.is_planar() ? apart(Axis::y) : 0),
                                 spread / (grid.dx * grid.dx), spread / (grid.dy * grid.dy),
                                 step.host.dither, out.row(), one_vector);
    const Buffer<Real> diffused = first.keep("diffused", out.value);
    first.run(site.layout.own);
    if (!step.lists.sealed.empty()) {
        step.lists.around_sealed.template fetch<Real>(site, {&water.h, &c});
        std::vector<Real> values;
        values.reserve(step.host.structures->sealed.size());
        for (const SealedCell& cell : step.host.structures->sealed) {
            values.push_back(diffused_in(cell, water, spread, c));
        }
        step.lists.sealed.template scatter<Real>(site, {diffused}, values);
    }
    Kernel second = step.work.kernel("copy");
    second(c) = out.value;
    second.run(site.layout.own);
}

template <class Real>
void diffuse_tracers(const DeviceStep<Real>& step) {
    for (const auto& field : step.host.tracers.fields()) {
        const DiffusionSteps steps =
            diffusion_in(field.tracer, step.water.strip.grid, step.host.dt);
        for (int done = 0; done < steps.count; ++done) {
            diffuse_once(step, field.c, steps.spread);
        }
    }
}

}  // namespace thalweg::device
