#pragma once

#include "device/plain/transport.hpp"
#include "shallow_water/staggered/boundary_flux.hpp"
#include "shallow_water/staggered/kernels/stages.hpp"
#include "shallow_water/staggered/pushed_velocity.hpp"

namespace thalweg::device {

/// The stages of `staggered::Pass`, in six kernels. An array that is not kept in a plane is worked
/// out again by each kernel that reads it, so those lists are the whole schedule.
template <class Real, bool planar>
class StaggeredStep {
public:
    explicit StaggeredStep(const DeviceStep<Real>& step)
        : step_(step),
          host_(step.host),
          site_(step.site),
          listed_(step.lists.around_faces),
          has_boundaries_(!step.edges.empty()),
          has_structures_(host_.structures != nullptr),
          structures_(has_structures_ ? site_.strip.rows() + (2 * Layout::ghosts) : 0),
          numbers_{host_.dt,  site_.strip.grid.dx, site_.strip.grid.dy,     host_.gravity,
                   dry_depth, host_.dither,        !step.water.drag.empty()} {
        for (Index array = 0; array < staggered::arrays; ++array) {
            for (Index k = 0; k < std::ssize(recorded_); ++k) {
                recorded_[k].start[array] = arrays_[array].row(k - around);
            }
            for (Index k = 0; k < std::ssize(on_host_) && !listed_.list.empty(); ++k) {
                on_host_[k].start[array] = listed_.row(array, k - around);
            }
        }
    }

    void take() {
        begin();
        find_old_fluxes();
        weigh();
        predict();
        move_water();
        correct();
        if (!host_.tracers.empty()) {
            carry_tracers();
        }
        finish();
    }

private:
    using V = Value<Real>;
    using Cell = staggered::Cell;
    using Along = staggered::Along;
    using Row = staggered::RowArrays<Real>;
    using Stages = staggered::RowKernels<V, planar>;
    using Structures = staggered::StructurePass<Real>;

    /// How many rows either side a stage may name.
    static constexpr Index around = 3;
    static constexpr std::span axes{both_axes.data(), planar ? 2UL : 1UL};

    /// Some arrays, by number. Those of faces are named for both axes at once.
    struct Names : std::vector<Index> {
        template <class... What>
        Names(What... what) {  // NOLINT(misc-explicit-constructor)
            (add(what), ...);
        }
        void add(Cell what) { push_back(static_cast<Index>(what)); }
        void add(Along what) {
            for (const Axis axis : axes) {
                push_back(Row::index(axis, what));
            }
        }
    };

    V& operator[](Cell what) { return arrays_[static_cast<std::size_t>(what)].value; }
    V& of(Axis axis, Along what) { return arrays_[Row::index(axis, what)].value; }

    template <class... Stage>
    void run(Stage... stage) {
        (stage(numbers_, &recorded_[around], one_vector), ...);
    }

    void keep(Kernel& kernel, const Names& names, const std::string& label = "array") {
        for (const Index array : names) {
            planes_[array] = kernel.keep(label + std::to_string(array), arrays_[array].value);
        }
    }
    void launch(const char* name, const Names& kept) {
        Kernel kernel = step_.work.kernel(name);
        keep(kernel, kept);
        kernel.run(site_.layout.whole());
    }
    [[nodiscard]] std::array<Buffer<Real>, 2> planes_of(Along what) const {
        return {planes_[Row::index(Axis::x, what)], planes_[Row::index(Axis::y, what)]};
    }

    /// Runs each pass(arrays, row) on the host.
    template <class... Passes>
    void revise(const Names& read, const Names& written, Passes... passes) {
        typename ListedRows<Real>::Inputs inputs;
        typename ListedRows<Real>::Outputs outputs;
        for (const Index array : read) {
            inputs.emplace_back(array, arrays_[array].value);
        }
        for (const Index array : written) {
            outputs.emplace_back(array, planes_[array]);
        }
        listed_.revise(site_, inputs, outputs, [&](Index j) {
            passes(&on_host_[around + (j & (ListedRows<Real>::ring - 1))], j);
        }...);
    }

    /// As `staggered::Inside`, on the planes that have been kept.
    struct Inside : RecordedFace<Real> {
        using W = Value<double>;

        [[nodiscard]] W dt() const { return own.numbers_.dt; }
        [[nodiscard]] W cell(Cell what, Index out = 0) const {
            return own.planes_[static_cast<std::size_t>(what)][this->cell_place(out)];
        }
        [[nodiscard]] V face(Along what, Index out = 0) const {
            return this->by_axis(
                [&](Axis axis) { return plane(axis, what)[this->face_place(out)]; });
        }
        [[nodiscard]] W across(Along what, Index k) const {
            return this->by_axis(
                [&](Axis axis) { return plane(other(axis), what)[this->cell_place(0, k)]; });
        }
        void set(Along what, W value) const {
            for (const Axis axis : axes) {
                kernel.put_if(this->is_open() && this->is_along(axis), plane(axis, what),
                              this->face_place(), V(value));
            }
        }
        [[nodiscard]] const Buffer<Real>& plane(Axis axis, Along what) const {
            return own.planes_[Row::index(axis, what)];
        }

        const StaggeredStep& own;
        Kernel& kernel;
    };
    static Axis other(Axis axis) { return axis == Axis::x ? Axis::y : Axis::x; }
    template <class Body>
    void each_open(const char* name, Body body) const {
        const Tape tape;
        step_.each_face(name, [&](Kernel& kernel, const RecordedFace<Real>& face) {
            body(Inside{face, *this, kernel});
        });
    }

    /// For a pass of the structures.
    auto structures(void (*pass)(const StepContext<Real>&, const Row*, Index)) const {
        return [this, pass](const Row* row, Index j) { pass(host_, row, j); };
    }

    void begin() {
        const Water<Real>& water = step_.water;
        std::vector inputs{site_.reading(water.h), site_.reading(water.face_u),
                           site_.reading(water.face_v)};
        if (host_.processes.moves_water()) {
            inputs.push_back(fresh_ = site_.scratch<Real>("fresh"));
            (*this)[Cell::fresh] = *fresh_;
        }
        step_.exchange_half(0, fresh_);
        step_.work.ghosts.fill(site_, host_.communicator, inputs, staggered::reach);
        const auto tolls =
            staggered::tolls(host_, [&](const StepContext<Real>&, std::size_t rules) {
                return host_.communicator.sum_rows(
                    step_.edges.speeds_by_rule(site_, host_.boundaries, water), 2 * rules);
            });
        step_.edges.give(site_, [&](std::size_t rule) {
            return std::array{tolls[rule].paid, tolls[rule].recirculating};
        });
        const auto open = [&](Index array, const Plane<Real>& plane) {
            arrays_[array].value = *(planes_[array] = site_.reading(plane));
        };
        open(static_cast<Index>(Cell::h), water.h);
        open(static_cast<Index>(Cell::bed), water.bed);
        open(Row::index(Axis::x, Along::u), water.face_u);
        open(Row::index(Axis::y, Along::u), water.face_v);
        (*this)[Cell::drag] = drag_in(site_, water);
    }

    void find_old_fluxes() {
        run(Stages::slopes, Stages::fluxes);
        launch("old_fluxes", {Along::regime, Along::old_mass});
        if (has_structures_) {
            revise({}, {Along::regime, Along::old_mass}, structures(Structures::after_old_fluxes));
        }
    }

    void weigh() {
        run(Stages::foretell);
        if (has_structures_) {
            launch("foretell", {Cell::rise});
            revise({Cell::h}, {Cell::rise}, structures(Structures::after_foretelling));
        }
        run(Stages::weights);
        // Only a shut face has these, and saying so lets the others skip them.
        for (const Axis axis : axes) {
            for (const Along what : {Along::brought, Along::taken, Along::centring}) {
                of(axis, what) =
                    simd::where(staggered::is_shut(of(axis, Along::regime)), of(axis, what));
            }
        }
        run(Stages::edges, Stages::pressures);
        Names kept{Cell::pressure, Along::edge_for_low, Along::edge_for_high};
        const auto add_if = [&](bool wanted, auto... what) {
            if (wanted) {
                (kept.add(what), ...);
            }
        };
        add_if(planar, Along::side_for_low, Along::side_for_high);
        add_if(!has_structures_, Cell::rise);
        add_if(numbers_.friction, Along::inertia);
        add_if(step_.is_pushed(), Along::push);  // which clears it
        launch("weigh", kept);
    }

    void find_pushes(Along velocity, Along mass, Along push) {
        const auto cell = [&] {
            const V h =
                *site_.reading(step_.water.h) + *planes_[static_cast<std::size_t>(Cell::rise)];
            const auto centre = [&](Axis axis) {
                const auto [north, east] = step_along(axis);
                const V u = *planes_of(velocity)[index_of(axis)];
                const V crossing = *planes_of(mass)[index_of(axis)];
                return staggered::pushed_velocity(
                    h, u, u.at(north, east), crossing, crossing.at(north, east),
                    V(Varying(site_.strip.grid.spacing(axis) / (2 * host_.dt))),
                    simd::constant<V>(dry_depth));
            };
            return Pushed<Real>{h, centre(Axis::x), planar ? centre(Axis::y) : V()};
        };
        const auto gains = planes_of(push);
        step_.forcings.push(gains, site_.strip.halo, cell);
        step_.work.ghosts.template wrap<Real>(site_,
                                              {gains.begin(), gains.begin() + std::ssize(axes)});
    }

    void predict() {
        numbers_.pushed = step_.is_pushed();
        if (numbers_.pushed) {
            find_pushes(Along::u, Along::old_mass, Along::push);
        }
        run(Stages::predictor);
        launch("predict", numbers_.friction ? Names{Along::half_u, Along::mass, Along::lag}
                                            : Names{Along::half_u, Along::mass});
        if (has_structures_) {
            revise({Cell::h, Cell::bed, Along::u}, {Along::half_u, Along::mass},
                   structures(Structures::after_predicting));
        }
        each_open("edge_fluxes", [](const Inside& at) {
            staggered::open_face::apply_flux(at, {at.extra(0), at.extra(1)});
        });
    }

    void move_water() {
        run(Stages::outflows, Stages::depths);
        numbers_.pushed = step_.is_pushed() || (planar && has_boundaries_);
        Kernel kernel = step_.work.kernel("move_water");
        new_h_ = (*this)[Cell::new_h];
        if (has_structures_) {
            kernel.keep("unforetold", new_h_);
        }
        keep(kernel,
             numbers_.pushed ? Names{Along::mass, Cell::new_h, Along::half_push}
                             : Names{Along::mass, Cell::new_h},
             "moved");
        kernel.run(site_.layout.whole());
        new_h_ = has_structures_ ? new_h_ : (*this)[Cell::new_h];
        if (step_.is_pushed()) {
            find_pushes(Along::half_u, Along::mass, Along::half_push);
        }
        if (has_structures_) {
            revise({Cell::h}, {Cell::new_h},
                   [&](const Row* row, Index j) { structures_.after_moving(host_, row, j); });
        }
        if constexpr (planar) {
            push_along_edges(false);
            if (step_.edges.has_pairs()) {
                push_along_edges(true);
            }
        }
    }

    /// Two faces of one cell take turns.
    void push_along_edges(bool seconds) const {
        each_open("edge_pushes", [&](const Inside& at) {
            at.kernel.only_in_cells(at.is_open() &&
                                    (Int(at.is_second()) == given(seconds ? 1 : 0)));
            const V gain(staggered::open_face::entering_push(at));
            for (const Axis axis : axes) {
                const Buffer<Real>& pushes = at.plane(other(axis), Along::half_push);
                at.kernel.put_if(at.is_along(axis), pushes, at.cell_place(), *pushes + gain);
            }
        });
    }

    void correct() {
        run(Stages::corrector);
        launch("correct", {Along::new_u, Along::new_discharge});
        const Span columns{0, site_.strip.columns()};
        const auto observe = [&](const Row* row, Index j) {
            if (site_.strip.owns(j)) {
                Structures::report_fluxes(host_, row, j, {columns});
                for (const Axis axis : axes) {
                    const auto [north, east] = step_along(axis);
                    host_.observe_fluxes(axis, j, columns, row->of(axis, Along::mass),
                                         row[north].of(axis, Along::mass) + east);
                }
            }
        };
        if (has_structures_) {
            revise({Cell::bed, Cell::new_h, Along::u, Along::half_u, Along::mass},
                   {Along::new_u, Along::new_discharge}, structures(Structures::after_correcting),
                   observe);
        } else {
            revise({Along::mass}, {}, observe);
        }
        each_open("edge_velocities", [&](const Inside& at) {
            staggered::open_face::keep_velocity(at);
            for (const Axis axis : axes) {
                at.record(step_.work, at.kernel, host_.ledger, axis, *at.plane(axis, Along::mass));
            }
        });
    }

    /// As `staggered::TracerPass`.
    void carry_tracers() {
        const Axis first = !planar || host_.number % 2 == 0 ? Axis::x : Axis::y;
        const auto masses = planes_of(Along::mass);
        sweep_tracers(step_, first, site_.reading(step_.water.h), masses[index_of(first)]);
        if (planar) {
            const auto [north, east] = step_along(first);
            const V mass = of(first, Along::mass);
            V h = simd::where(simd::is_number((*this)[Cell::bed]),
                              (*this)[Cell::h] + (mass - mass.at(north, east)));
            Kernel kernel = step_.work.kernel("swept_depths");
            const Buffer<Real> depths = kernel.keep("swept_depths", h);
            kernel.run(site_.layout.whole());
            sweep_tracers(step_, other(first), depths, masses[1 - index_of(first)]);
        }
        for (const auto& field : host_.tracers.fields()) {
            Kernel kernel = step_.work.kernel("empty_cells");
            kernel(field.c) = select(new_h_ > 0, kernel(field.c), 0);
            kernel.run(site_.layout.own);
        }
    }

    void finish() {
        const Water<Real>& water = step_.water;
        if (step_.has_halves()) {
            Kernel kernel = step_.work.kernel("keep_depths");
            kernel(water.h) = new_h_;
            kernel.run(site_.layout.own);
            if (fresh_) {
                Kernel clear = step_.work.kernel("clear");
                clear.store(fresh_, 0);
                clear.run(site_.layout.whole());
            }
            step_.exchange_half(1);
        }
        Kernel kernel = step_.work.kernel("centre");
        if (!step_.has_halves()) {
            kernel(water.h) = new_h_;
        }
        (*this)[Cell::final_h] = kernel(water.h);
        run(Stages::centres);
        for (const Axis axis : axes) {
            kernel(axis == Axis::x ? water.u : water.v) = of(axis, Along::centred_u);
            kernel(axis == Axis::x ? water.face_u : water.face_v) = of(axis, Along::new_u);
        }
        if (!has_structures_) {
            step_.survey(kernel, of(Axis::x, Along::new_u), of(Axis::y, Along::new_u));
        }
        kernel.run(step_.with_far_faces());
        if (has_structures_) {
            work_structures();
        }
        step_.record_maxima();
    }

    void work_structures() {
        const Water<Real>& water = step_.water;
        CellList& ends = step_.lists.ends;
        std::vector planes{&water.h, &water.u, &water.v, &water.carry};
        for (const auto& field : host_.tracers.fields()) {
            planes.push_back(&field.c);
        }
        ends.fetch(site_, planes);
        std::vector<Real> hidden;
        while (hidden.size() < ends.cells().size()) {
            const Index j = ends.cells()[hidden.size()].row;
            structures_.hide_gains(host_, j, [&] {
                for (auto at = ends.cells().begin() + std::ssize(hidden);
                     at != ends.cells().end() && at->row == j; ++at) {
                    hidden.push_back(water.h(j, at->column));
                }
            });
        }
        ends.scatter<Real>(site_, {site_.writing(water.h)}, hidden);
        step_.survey();
        step_.record_maxima();
        host_.structures->pass_water(host_, step_.now, [](Index, Index) {});
        ends.send(site_, planes);
        step_.survey();
    }

    const DeviceStep<Real>& step_;
    const StepContext<Real>& host_;
    Site& site_;
    ListedRows<Real>& listed_;
    bool has_boundaries_;
    bool has_structures_;
    Structures structures_;

    Tape tape_;
    staggered::StepFor<V> numbers_;
    std::array<Array<Real>, staggered::arrays> arrays_;
    /// Where each array was last kept.
    std::array<Buffer<Real>, staggered::arrays> planes_;
    std::array<Row, (2 * around) + 1> recorded_{};
    std::array<Row, (2 * around) + ListedRows<Real>::ring> on_host_{};
    Buffer<Real> fresh_;
    /// Without what structures are expected to bring.
    V new_h_;
};

}  // namespace thalweg::device
