#pragma once

#include "device/forcing.hpp"
#include "device/reactions.hpp"
#include "device/subgrid/links.hpp"
#include "device/subgrid/lists.hpp"
#include "shallow_water/kernels/cellwise.hpp"
#include "shallow_water/subgrid/kernels/mass.hpp"
#include "shallow_water/subgrid/kernels/momentum.hpp"
#include "shallow_water/subgrid/tracer_transport.hpp"

namespace thalweg::device {

/// All that a model with subgrid cells keeps on a device from one edit to the next.
template <class Real>
struct SubgridScene {
    SubgridScene(Site& site, const DeviceTables& ground, DeviceLinks<Real>& joins,
                 const subgrid::Parts<Real>& parts)
        : work(site, parts.flow.strips->own()),
          tables(ground),
          links(joins),
          lists(site, joins.line, parts) {
        const subgrid::Strips& strips = *parts.flow.strips;
        for (const CellList* list : {&lists.owners, &lists.ends}) {
            std::ranges::transform(list->cells(), std::back_inserter(watched), Area::of);
        }
        std::vector<std::uint8_t> rows;
        for (Index j = 0; j < site.strip.rows() && strips.is_split(); ++j) {
            rows.push_back(strips.steps(j) ? 1 : 0);
            if (strips.steps(j) && !strips.own().contains(j)) {
                watched.push_back({{j, j + 1}, site.layout.own.columns});
            }
        }
        stepped = rows.empty() ? stepped : site.queue->upload(rows);
    }

    Workspace work;
    const DeviceTables& tables;
    DeviceLinks<Real>& links;
    SubgridLists<Real> lists;
    std::vector<Area> watched;
    /// Whether this rank steps each row; null if it is alone.
    Buffer<std::uint8_t> stepped;
    /// How many cells have tasks for `Maxima::finish`, and then each of them.
    Buffer<std::int32_t> tasks;
};

/// The passes of `subgrid::Stepper`, on a device.
template <class Real>
class SubgridStepper {
public:
    SubgridStepper(SubgridScene<Real>& scene, const subgrid::Parts<Real>& parts)
        : scene_(scene), work_(scene.work), site_(work_.site), parts_(parts), flow_(parts.flow) {
        const subgrid::Step& step = parts.numbers;
        numbers_ = {step.dt,      {step.spacing[0], step.spacing[1]},
                    step.gravity, step.dry_depth,
                    step.dither,  step.wave_length};
        for (const Plane<Real>* plane :
             {&flow_.ground, &flow_.allowed, &flow_.shed, flow_.next_u.data(), &flow_.next_u[1],
              flow_.next_area.data(), &flow_.next_area[1]}) {
            keep_ghosts(*plane);
        }
        for (const Plane<Real>* plane : flow_.wrapped_state()) {
            keep_ghosts(*plane);
        }
    }

    void find_levels() {
        launch("find_levels",
               [&](Kernel& kernel, RecordedFlow<Real>& flow) { find_levels(kernel, flow); });
    }

    void step() {
        work_.activity.expect(site_, forcings_.fed(), scene_.watched);
        if (!flow_.water.unloaded_bed.empty()) {
            forcings_.load_bed();
            copy(site_.reading(flow_.water.bed), flow_.ground);
            wrap({&flow_.ground});
        }
        scene_.links.step(site_, scene_.tables, parts_);
        on_host(scene_.lists.owners, [&] { parts_.edges.step(flow_, parts_.numbers.dt); });
        if (!flow_.push[0].empty()) {
            find_pushes();
        }
        run("accelerate", subgrid::accelerate<V>);
        report(flow_.next_u, flow_.next_area);
        wrap({flow_.next_u.data(), &flow_.next_u[1], flow_.next_area.data(), &flow_.next_area[1]});
        run("limit_outflow", subgrid::limit_outflow<V>);
        wrap({&flow_.allowed, &flow_.shed});
        for (const auto& field : flow_.tracers.fields()) {
            update_tracer("advect", field.c, [](const auto& transport, const auto& c) {
                return transport.advected(c, {});
            });
        }
        move_water();
        report(flow_.u, flow_.area);
        wrap_state();
        for (std::size_t k = 0; k < flow_.tracers.size(); ++k) {
            if (parts_.diffusion[k] > 0) {
                update_tracer("diffuse", flow_.tracers.concentration(k),
                              [&](const auto& transport, const auto& c) {
                                  return transport.diffused(c, {}, parts_.diffusion[k]);
                              });
            }
        }
        if (flow_.strips->is_split()) {
            share_margins();
        }
    }

    /// The device raises the records, and lists the few cells that need a look at their terrain.
    void record_maxima(subgrid::Maxima<Real>& maxima) {
        Queue& queue = *site_.queue;
        scene_.tasks =
            scene_.tasks ? scene_.tasks : queue.zeros<std::int32_t>(site_.layout.own.size() + 1);
        launch("maxima", [&](Kernel& kernel, RecordedFlow<Real>& flow) {
            kernel.only_in_cells(is_stepped() && flow.water.h(0, 0) != 0);
            const auto due = maxima.template end_step_printed<V>(
                flow, [&](const auto& plane) -> auto& { return kernel(plane); }, parts_.now,
                parts_.end);
            const Int bits = Int(due[0]) + (2 * Int(due[1])) + (4 * Int(due[2]));
            kernel.append_if(
                bits != 0, scene_.tasks,
                (8 * ((row_index() * given(site_.strip.columns())) + column_index())) + bits);
        });
        std::vector<std::int32_t> tasks(static_cast<std::size_t>(queue.read_first(scene_.tasks)));
        if (!tasks.empty()) {
            queue.read(scene_.tasks, 1, tasks);
            queue.write(scene_.tasks, 0, std::array{0});
            finish_maxima(maxima, tasks);
        }
    }

private:
    using V = Value<Real>;
    using Acting = ProcessList<Real>::Acting;

    void keep_ghosts(const Plane<Real>& plane) {
        if (!plane.empty()) {
            site_.twin(plane, with_two_ghosts(site_.layout));
        }
    }

    [[nodiscard]] Flag is_stepped() const {
        return scene_.stepped ? Int(scene_.stepped[row_index()]) != 0 : Flag(true);
    }

    template <class Body>
    void launch(const char* name, Body body) {
        const Tape tape;
        Kernel kernel = work_.kernel(name);
        kernel.only_in_cells(is_stepped());
        RecordedFlow<Real> flow(site_, kernel, flow_, scene_.tables);
        body(kernel, flow);
        kernel.run(site_.layout.own);
    }
    template <class Stage>
    void run(const char* name, Stage stage) {
        launch(name, [&](Kernel&, RecordedFlow<Real>& flow) {
            stage(numbers_, flow.rows(), one_vector);
        });
    }
    void copy(const Buffer<Real>& from, const Plane<Real>& to, bool awake_only = false) {
        const Tape tape;
        Kernel kernel(site_, "copy", awake_only ? work_.activity.awake() : Flag(true));
        kernel.only_in_cells(is_stepped());
        kernel(to) = *from;
        kernel.run(site_.layout.own);
    }

    void wrap(const std::vector<const Plane<Real>*>& planes) {
        std::vector<Buffer<Real>> twins;
        for (const Plane<Real>* plane : planes) {
            if (!plane->empty()) {
                twins.push_back(site_.reading(*plane));
            }
        }
        work_.ghosts.wrap(site_, twins);
    }
    void wrap_state() {
        const auto planes = flow_.wrapped_state();
        wrap({planes.begin(), planes.end()});
    }

    /// Has the host move water in and out of some cells.
    template <class Move>
    void on_host(CellList& cells, Move move) {
        std::vector<const Plane<Real>*> planes{&flow_.water.h, &flow_.water.carry, &flow_.water.u,
                                               &flow_.water.v};
        for (const auto& field : flow_.tracers.fields()) {
            planes.push_back(&field.c);
        }
        planes.push_back(&flow_.film);
        cells.fetch(site_, planes);
        move();
        planes.pop_back();
        cells.send(site_, planes);
    }

    void report(std::array<Plane<Real>, 2>& u, std::array<Plane<Real>, 2>& area) {
        parts_.edges.report(u, area);
        for (const std::size_t axis : {0, 1}) {
            scene_.lists.reported[axis].template send<Real>(site_, {&u[axis], &area[axis]});
        }
    }

    /// As `Stepper::find_pushes`: at the velocity of half a step on, which a first round gives.
    void find_pushes() {
        const std::array first{site_.scratch<Real>("first_push_x"),
                               site_.scratch<Real>("first_push_y")};
        const std::array last{site_.writing(flow_.push[0]), site_.writing(flow_.push[1])};
        launch("clear", [&](Kernel& kernel, RecordedFlow<Real>&) {
            for (const Buffer<Real>& plane : {first[0], first[1], last[0], last[1]}) {
                kernel.store(plane, 0);
            }
        });
        const auto now = [&] {
            return Pushed<Real>{*site_.reading(flow_.pool) / *site_.reading(flow_.wet),
                                *site_.reading(flow_.water.u), *site_.reading(flow_.water.v)};
        };
        forcings_.push(first, 0, now);
        forcings_.push(last, 0, [&] {
            const auto [h, u, v] = now();
            return Pushed<Real>{h, u + (*first[0] / 2), v + (*first[1] / 2)};
        });
        wrap({flow_.push.data(), &flow_.push[1]});
    }

    template <class Update>
    void update_tracer(const char* name, const Plane<Real>& c, Update update) {
        wrap({&flow_.water.h, &c});
        const Buffer<Real> updated = site_.scratch<Real>("updated");
        launch(name, [&](Kernel& kernel, RecordedFlow<Real>& flow) {
            const subgrid::TracerTransport<RecordedFlow<Real>, V> transport(flow,
                                                                            parts_.numbers.dt);
            kernel.store(
                updated,
                select(flow.has({}),
                       V(update(transport, typename RecordedFlow<Real>::Seen{flow, c})), 0));
        });
        copy(updated, c, true);
    }

    void find_levels(Kernel& kernel, RecordedFlow<Real>& flow) {
        Flag stirred;
        const Value<double> speed =
            subgrid::find_levels<V>(numbers_, flow.rows(), &stirred, one_vector);
        work_.activity.survey(kernel, select(is_in(flow_.strips->own(), row_index()), speed, 0),
                              stirred);
    }

    void move_water() {
        const bool is_bare = !parts_.processes.moves_water() && flow_.tracers.empty() &&
                             parts_.edges.faces().empty() && parts_.structures.empty();
        launch("move_water", [&](Kernel& kernel, RecordedFlow<Real>& flow) {
            subgrid::move_water<V>(numbers_, flow.rows(), one_vector);
            if (!flow_.fresh.empty()) {
                kernel(flow_.fresh) = 0;
            }
            if (is_bare) {
                find_levels(kernel, flow);
            }
        });
        if (is_bare) {
            return;
        }
        exchange();
        if (parts_.edges.owes_water()) {
            on_host(scene_.lists.owners, [&] { parts_.edges.let_out_owed(flow_); });
        }
        if (!parts_.structures.empty()) {
            on_host(scene_.lists.ends,
                    [&] { parts_.structures.step(flow_, parts_.now, parts_.end, [](Place) {}); });
        }
        find_levels();
    }

    /// As `Stepper::exchange`.
    void exchange() {
        struct Model {
            SubgridStepper& own;
            /// Null unless some loss needs it.
            Buffer<Real> wetted;

            std::optional<V> begin(Kernel& kernel) const {
                kernel.only_in_cells(own.is_stepped());
                return wetted ? std::optional(*wetted) : std::nullopt;
            }
            auto apply(Kernel& kernel, const Acting& acting, Array<Real>& amounts) const {
                const Process<Real>& kind = *acting.item->kind;
                RecordedFlow<Real> flow(own.site_, kernel, own.flow_, own.scene_.tables);
                const subgrid::Rows<Real> rows = flow.rows();
                if (!kind.feeds_pool) {
                    subgrid::share_exchange<V>(rows, amounts.row(), one_vector);
                }
                const auto moved = cellwise::exchange<V>(
                    {.h = rows.cells.h, .bed = rows.cells.bed}, kernel.row(own.flow_.water.carry),
                    amounts.row(), kind.feeds_pool ? rows.fresh : nullptr, dry_depth, one_vector);
                own.reactions_.note_exchange(kernel, amounts.value);
                if (kind.soaks_wet_ground) {
                    amounts.value /= *wetted;
                }
                if (kind.gains == Account::rain && wetted) {
                    kernel.store(wetted, V(flow.wetted_share({})));
                }
                return moved;
            }
            void follow(const Acting& acting, const Area& cells) const {
                own.reactions_.follow_exchange(acting.item->place, cells);
            }
        };
        Model model{*this};
        reactions_.react(0);
        if (std::ranges::any_of(parts_.processes.exchanging(),
                                [](const Acting& acting) { return acting.store != nullptr; })) {
            model.wetted = site_.scratch<Real>("wetted");
            launch("wetted", [&](Kernel& kernel, RecordedFlow<Real>& flow) {
                kernel.store(model.wetted, V(flow.wetted_share({})));
            });
        }
        forcings_.exchange(1, flow_.ledger, model);
        reactions_.react(1);
    }

    /// The rows are a ring, whose last is the northern faces.
    void share_margins() {
        const Index ring = site_.strip.rows() + 1;
        const Index margin = subgrid::Strips::margin;
        const Span own{flow_.strips->own().begin,
                       flow_.strips->own().end == ring - 1 ? ring : flow_.strips->own().end};
        const auto each = [&](std::array<Span, 2> ends, auto move) {
            for (Plane<Real>* plane : flow_.shared_planes()) {
                for (const Span rows : ends) {
                    for (const Index turn : {-ring, Index{0}, ring}) {
                        if (!plane->empty()) {
                            move(*plane,
                                 Span{rows.begin + turn, rows.end + turn}.within({0, ring}));
                        }
                    }
                }
            }
        };
        const std::array sent{Span{own.begin, own.begin + margin}.within(own),
                              Span{own.end - margin, own.end}.within(own)};
        each(sent, [&](Plane<Real>& plane, Span rows) {
            site_.twin(plane, site_.layout.own).fetch_rows(plane.row(0), rows);
        });
        flow_.share_margins();
        each({{{own.begin - margin, own.begin}, {own.end, own.end + margin}}},
             [&](Plane<Real>& plane, Span rows) {
                 site_.twin(plane, site_.layout.own).send(plane, rows);
             });
        wrap_state();
    }

    void finish_maxima(subgrid::Maxima<Real>& maxima, const std::vector<std::int32_t>& tasks) {
        const Index columns = site_.strip.columns();
        std::vector<Place> cells(tasks.size());
        std::ranges::transform(tasks, cells.begin(), [&](std::int32_t task) {
            return Place{task / 8 / columns, task / 8 % columns};
        });
        Ponds<Real>(site_, flow_, cells).fetch(site_, flow_);
        CellList list(site_, cells);
        const auto [planes, doublings] = maxima.tended();
        list.fetch(site_, planes);
        list.fetch<std::uint8_t>(site_, {doublings});
        subgrid::Surface surface(*flow_.tables, parts_.numbers.gravity);
        for (std::size_t n = 0; n < tasks.size(); ++n) {
            const auto has = [&](int bit) { return (tasks[n] & bit) != 0; };
            maxima.finish(flow_, cells[n], {has(1), has(2), has(4)}, parts_.now, parts_.end,
                          surface);
        }
        list.send(site_, planes);
        list.send<std::uint8_t>(site_, {doublings});
    }

    SubgridScene<Real>& scene_;
    Workspace& work_;
    Site& site_;
    const subgrid::Parts<Real>& parts_;
    subgrid::Flow<Real>& flow_;
    subgrid::StepFor<V> numbers_;
    Forcings<Real> forcings_{work_, parts_.processes, flow_.water, parts_.numbers.dt,
                             parts_.numbers.gravity};
    Reactions<Real> reactions_{work_, flow_.tracers, flow_.water, parts_.numbers.dither, false};
};

}  // namespace thalweg::device
