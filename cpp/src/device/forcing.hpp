// The forcings' own hooks, run on recorded values. Each forcing is one launch over its window.
#pragma once

#include "device/strength.hpp"
#include "device/workspace.hpp"
#include "processes/kinds.hpp"
#include "processes/process_list.hpp"
#include "processes/wind_gain.hpp"

namespace thalweg {

/// A row of one cell, which stands for them all.
template <class Real>
struct ProcessRow<device::Value<Real>> {
    using V = device::Value<Real>;
    using Acting = ProcessList<Real>::Acting;

    struct Kernels {
        static void wind_stress(const WindRow<V>& air, const Cells<V>& water, Span /*columns*/,
                                V* gain) {
            *gain += simd::wind_gain(*air.along, *air.across, *air.drag, *water.h, *water.u,
                                     V(air.scale));
        }
        static void add_product(const V* a, const V* b, Span /*columns*/, V* gain) {
            *gain += *a * *b;
        }
    };

    /// With no `rows`, it is for all of the strip's own.
    ProcessRow(device::Site& site, device::Kernel& kernel, const Acting& acting,
               std::optional<Span> rows, const Cells<V>& water, double step, double g)
        : kind(process_kinds<V>()[static_cast<std::size_t>(acting.item->kind -
                                                           process_kinds<Real>().data())]),
          spec(acting.item->spec),
          cells(water),
          dt(step),
          gravity(g),
          store(acting.store != nullptr ? &kernel(*acting.store) : nullptr),
          site_(&site),
          knots_(&acting.item->knots),
          strength_(rows
                        ? device::Strength(site, *spec.strength, spec.strength, acting.blend, *rows)
                        : device::Strength::in_strip(site, *spec.strength, spec.strength,
                                                     acting.blend)) {}
    ProcessRow(const ProcessRow&) = delete;
    ProcessRow& operator=(const ProcessRow&) = delete;
    ~ProcessRow() = default;

    void add(std::size_t component, device::Varying factor, V* out) const {
        strength_.add(component, factor, *out, knots_);
    }
    V* sample(std::size_t component, device::Varying factor, V* out) const {
        add(component, factor, &(*out = {}));
        return out;
    }
    void sample_wide(std::size_t component, device::Value<double>* out) const {
        strength_.add(component, 1, *out = {});
    }
    V* sample_property(const std::string& name, V* out) const {
        const auto& map = spec.properties.at(name);
        device::Strength::in_strip(*site_, *map, map, {{}}).add(0, 1, *out = {});
        return out;
    }

    const Process<V>& kind;
    const Spec& spec;
    Span columns{0, 1};
    Cells<V> cells;
    std::array<V, process_scratch_rows> spare;
    std::array<V*, process_scratch_rows> scratch{spare.data(), &spare[1], &spare[2]};
    const V* wetted = nullptr;
    device::Varying dt;
    device::Varying gravity;
    device::Value<double>* store;
    Kernels kernels;

private:
    device::Site* site_;
    const KnotRows<Real>* knots_;
    device::Strength strength_;
};

namespace device {

/// A cell's water, as a forcing that pushes sees it along x.
template <class Real>
struct Pushed {
    Value<Real> h;
    Value<Real> u;
    Value<Real> v;
};

template <class Real>
class Forcings {
public:
    using V = Value<Real>;
    using Acting = ProcessList<Real>::Acting;

    Forcings(Workspace& work, const ProcessList<Real>& processes, Water<Real>& water, double dt,
             double gravity)
        : work_(&work),
          site_(&work.site),
          processes_(&processes),
          water_(&water),
          dt_(dt),
          gravity_(gravity) {}

    /// The cells to which water may come in this step.
    [[nodiscard]] std::vector<Area> fed() const {
        std::vector<Area> areas;
        for (const Acting& acting : processes_->exchanging()) {
            for (const Span rows : rows_among(site_->strip, acting.strength->rows())) {
                if (acting.adds_water && !acting.strength->columns().empty()) {
                    areas.push_back({rows, acting.strength->columns()});
                }
            }
        }
        return areas;
    }

    /// As `ProcessList::add_pressure_head`.
    void load_bed() const {
        {
            const Tape tape;
            Kernel kernel(*site_, "copy");
            kernel(water_->bed) = kernel(water_->unloaded_bed);
            kernel.run(site_->layout.own);
        }
        each(processes_->pressing(), 0, [&](const Acting& acting, Span rows) {
            Kernel kernel(*site_, "press");
            const ProcessRow<V> row(*site_, kernel, acting, rows, {}, dt_, gravity_);
            row.kind.head(row, &kernel(water_->bed));
            kernel.run({rows, acting.strength->columns()});
        });
    }

    /// Adds the step's gain in velocity to the plane of each axis that has one, in `halo` more rows
    /// than the strip's own. water() gives a `Pushed`.
    template <class Water>
    void push(const std::array<Buffer<Real>, 2>& gains, Index halo, Water water) const {
        each(processes_->pushing(), halo, [&](const Acting& acting, Span rows) {
            Kernel kernel = work_->kernel("push");
            Pushed<Real> cell = water();
            const V bed = kernel(water_->bed);
            for (const Axis axis : both_axes) {
                if (const Buffer<Real>& plane = gains[index_of(axis)]) {
                    const ProcessRow<V> row(*site_, kernel, acting, rows,
                                            {&cell.h, &cell.u, &cell.v, &bed}, dt_, gravity_);
                    V gain = *plane;
                    row.kind.momentum(row, axis, &gain);
                    kernel.store(plane, gain);
                }
                std::swap(cell.u, cell.v);
            }
            kernel.run({rows, acting.strength->columns()});
        });
    }

    /// As `ProcessList::exchange`. Of the `model`, begin(kernel) limits the kernel and gives any
    /// wetted share; apply(kernel, acting, amounts) moves the water; and follow(acting, cells)
    /// comes after the launch.
    template <class Model>
    void exchange(double share, Ledger& ledger, Model model) const {
        each(processes_->exchanging(), 0, [&](const Acting& acting, Span rows) {
            Kernel kernel = work_->kernel("exchange");
            const std::optional<V> wetted = model.begin(kernel);
            V h = kernel(water_->h);
            const V bed = kernel(water_->bed);
            ProcessRow<V> row(*site_, kernel, acting, rows, {.h = &h, .bed = &bed}, share * dt_,
                              gravity_);
            row.wetted = wetted ? &*wetted : nullptr;
            const Area cells{
                rows, whole_blocks(acting.strength->columns()).within(site_->layout.own.columns)};
            Array<Real> amounts;
            row.kind.water(row, &amounts.value);
            const bool withholds =
                row.kind.gains == Account::rain && !processes_->withholding().empty();
            const Value<double> kept =
                withholds ? withhold_rain(kernel, cells, row.cells, amounts.value) : 0;
            const auto moved = model.apply(kernel, acting, amounts);
            if (row.kind.moved != nullptr) {
                row.kind.moved(row, &amounts.value);
            }
            work_->totals.book(*site_, kernel, ledger, row.kind.gains, moved.gained + kept);
            work_->totals.book(*site_, kernel, ledger, Account::losses, moved.lost + kept);
            kernel.run(cells);
            model.follow(acting, cells);
        });
    }

private:
    template <class Visit>
    void each(const std::vector<Acting>& list, Index halo, Visit visit) const {
        for (const Acting& acting : list) {
            for (const Span rows : rows_among(site_->strip, acting.strength->rows(), halo)) {
                const Tape tape;
                visit(acting, rows);
            }
        }
    }

    Value<double> withhold_rain(Kernel& kernel, const Area& area, const Cells<V>& cells,
                                V& rain) const {
        LongSum<Real> withheld(*site_, area, processes_->withholding().size(), 1);
        for (const Acting& acting : processes_->withholding()) {
            const ProcessRow<V> row(*site_, kernel, acting, {}, cells, dt_, gravity_);
            row.kind.withhold(row, &rain, &withheld.value);
            withheld.settle();
        }
        return withhold(withheld.value, *cells.bed, rain,
                        kernel(*processes_->withholding()[0].store));
    }

    Workspace* work_;
    Site* site_;
    const ProcessList<Real>* processes_;
    Water<Real>* water_;
    double dt_;
    double gravity_;
};

}  // namespace device
}  // namespace thalweg
