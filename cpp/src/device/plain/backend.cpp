#include "device/plain/backend.hpp"

#include "device/plain/split_step.hpp"
#include "device/plain/staggered_step.hpp"

namespace thalweg::device {

namespace {

template <class Real>
class PlainBackend final : public Backend<Real> {
public:
    explicit PlainBackend(std::shared_ptr<Queue> queue) : queue_(std::move(queue)) {}

    [[nodiscard]] std::unique_ptr<Backend<Real>> clone() const override {
        auto copy = std::make_unique<PlainBackend>(queue_);
        if (site_) {
            copy->site_ = std::make_unique<Site>(site_->without_scratch());
            copy->edges_ = std::make_unique<Edges<Real>>(edges_->copy(*queue_));
        }
        return copy;
    }

    void forget() override {
        scene_.reset();
        edges_.reset();
        site_.reset();
    }

    void tell(const StepContext<Real>& host, const GroundMotion& motion) override {
        if (Maxima<Real>* maxima = step_of(host).maxima()) {
            move_ground(motion, 1, "raise_records", [&](Kernel& kernel, Value<double> rise) {
                maxima->template raise_cell<V>(
                    [&](Plane<Real>& plane) -> V& { return kernel(plane); }, rise);
            });
        }
    }

    double lift(const StepContext<Real>& host, const GroundMotion& motion, double share,
                MovingGround<Real>& ground) override {
        const DeviceStep<Real> step = step_of(host);
        Water<Real>& water = host.water;
        const Plane<Real>& unloaded = water.unloaded();
        step.edges.follow(*site_, host.boundaries, true);
        ground.begin(water);
        move_ground(motion, share, "lift", [&](Kernel& kernel, Value<double> rise) {
            const Value<double> risen = kernel(ground.risen()) += rise;
            kernel(unloaded) = kernel(water.bed) = V(kernel(ground.unmoved()) + risen);
        });
        fill_ground(host);
        step.lists.sampled.template fetch<Real>(*site_, {&unloaded});
        step.lists.ends.template fetch<Real>(*site_, {&unloaded});
        step.lists.ends.template fetch<double>(*site_, {&ground.risen()});
        return largest_drop(unloaded, water.datum);
    }

    [[nodiscard]] double entering_rate(const OpenFaces<Real>& boundaries, const Water<Real>& water,
                                       double gravity, double from, double to) override {
        return edges_->entering_rate(*site_, boundaries, water, gravity, from, to);
    }

    void fetch_swell(OpenFaces<Real>& boundaries) override {
        edges_->fetch_swell(*site_, boundaries);
    }

    double move_water(const StepContext<Real>& host, OpenFaces<Real>& boundaries,
                      double now) override {
        const DeviceStep<Real> step = step_of(host, now);
        const Water<Real>& water = host.water;
        step.edges.follow(*site_, boundaries);
        step.edges.set_inputs(*site_, boundaries,
                              boundaries.step_inputs(now, host.end, host.processes.barometer()));
        step.work.activity.expect(*site_, step.forcings.fed(), scene_->watched, step.edges.inlets(),
                                  boundaries.edition());
        if (!water.unloaded_bed.empty()) {
            step.forcings.load_bed();
            step.work.ghosts.template fill<Real>(*site_, host.communicator,
                                                 {site_->reading(water.bed)}, staggered::reach);
        }
        const bool is_staggered = host.scheme.traits().staggered;
        if (!is_staggered) {
            take_split_step(step);
        } else if (step.is_planar()) {
            StaggeredStep<Real, true>(step).take();
        } else {
            StaggeredStep<Real, false>(step).take();
        }
        step.edges.end_step(*site_, boundaries, water, host.gravity, host.dt);
        diffuse_tracers(step);
        step.work.totals.collect(*site_);
        step.lists.sampled.template fetch<Real>(*site_, {&water.h, &water.u, &water.v});
        site_->drop_unused();
        const double fastest = step.work.activity.end_step(*site_);
        return is_staggered ? host.scheme.resting_rate(water.strip.grid, fastest) : fastest;
    }

    [[nodiscard]] double amount(const Water<Real>& water, const Tracers<Real>::Field* tracer,
                                Communicator& communicator) override {
        Site site(queue_, water.strip);
        return amount_in(site, site.layout.own.rows, water, tracer, communicator);
    }

private:
    using V = Value<Real>;

    /// All that lasts from one edit to the next.
    struct Scene {
        Scene(Site& site, const StepContext<Real>& host, std::size_t faces)
            : work(site, site.layout.own.rows, faces),
              lists(site, host),
              drop(site.queue->zeros<double>(1)) {
            for (const Place end : lists.ends.cells()) {
                watched.push_back(Area::of(end));
            }
        }

        Workspace work;
        Lists<Real> lists;
        std::vector<Area> watched;
        Buffer<double> drop;
    };

    DeviceStep<Real> step_of(const StepContext<Real>& host, double now = 0) {
        const bool is_new = !scene_;
        if (!site_) {
            site_ = std::make_unique<Site>(queue_, host.water.strip);
            edges_ = std::make_unique<Edges<Real>>(*site_, host.boundaries);
        }
        if (is_new) {
            scene_ = std::make_unique<Scene>(*site_, host, edges_->size());
        }
        const DeviceStep<Real> step{host, now, scene_->work, scene_->lists, *edges_};
        if (is_new) {
            begin(step);
        }
        return step;
    }

    void begin(const DeviceStep<Real>& step) {
        const Water<Real>& water = step.water;
        const Area own = site_->layout.own;
        // The host reads the ground in its halos too.
        for (const Plane<Real>* plane : ground_of(water)) {
            site_->twin(*plane, lengthened(own, Axis::y, water.strip.halo));
        }
        if (!water.face_u.empty()) {
            site_->twin(water.face_u, {own.rows, step.with_far_faces().columns});
            site_->twin(water.face_v, {step.with_far_faces().rows, own.columns});
        }
        fill_ground(step.host);
        step.survey();
        step.work.activity.end_step(*site_);
    }

    static std::vector<const Plane<Real>*> ground_of(const Water<Real>& water) {
        std::vector planes{&water.bed, &water.unloaded_bed, &water.drag};
        std::erase_if(planes, [&](const Plane<Real>* plane) {
            return plane->empty() || (plane == &water.drag && water.drag_is_uniform);
        });
        return planes;
    }

    void fill_ground(const StepContext<Real>& host) {
        std::vector<Buffer<Real>> planes;
        for (const Plane<Real>* plane : ground_of(host.water)) {
            planes.push_back(site_->reading(*plane));
        }
        scene_->work.ghosts.fill(*site_, host.communicator, planes, staggered::reach);
    }

    /// Launches follow(kernel, rise) over the cells that move, with a `share` of the motion.
    template <class Follow>
    void move_ground(const GroundMotion& motion, double share, const char* name, Follow follow) {
        const Tape tape;
        Area moving{{site_->strip.rows(), 0}, {site_->strip.columns(), 0}};
        const auto include = [](Span& span, Span more) {
            span = {std::min(span.begin, more.begin), std::max(span.end, more.end)};
        };
        for (const auto& part : motion.parts()) {
            for (const Span rows : rows_among(site_->strip, part.first->rows())) {
                include(moving.rows, rows);
                include(moving.columns, part.first->columns());
            }
        }
        if (moving.rows.empty()) {
            return;
        }
        LongSum<double> rise(*site_, moving, motion.parts().size(), 1);
        for (const auto& [metres, blend] : motion.parts()) {
            // A new list of forcings makes the site afresh, so this needs no owner.
            Strength::in_strip(*site_, *metres, nullptr, blend).add(0, share, rise.value);
            rise.settle();
        }
        Kernel kernel(*site_, name);
        follow(kernel, rise.value);
        kernel.run(moving);
    }

    /// As `Water::largest_drop`.
    double largest_drop(const Plane<Real>& bed, double datum) {
        const Tape tape;
        Kernel kernel(*site_, "largest_drop");
        const Value<double> z = Varying(datum) + Value<double>(kernel(bed));
        const Flag has_east = column_index() < given(site_->strip.columns() - 1);
        Value<double> drop = max(select(has_east, abs(z.at(0, 1) - z), 0), 0);
        if (site_->strip.halo > 0) {
            drop = max(drop, abs(z.at(1, 0) - z));
        }
        queue_->write(scene_->drop, 0, std::array{0.0});
        kernel.raise(scene_->drop, drop);
        kernel.run(site_->layout.own);
        return queue_->read_first(scene_->drop);
    }

    std::shared_ptr<Queue> queue_;
    std::unique_ptr<Site> site_;
    std::unique_ptr<Edges<Real>> edges_;
    std::unique_ptr<Scene> scene_;
};

}  // namespace

template <class Real>
std::unique_ptr<Backend<Real>> plain_backend(std::shared_ptr<Queue> queue) {
    return std::make_unique<PlainBackend<Real>>(std::move(queue));
}

template std::unique_ptr<Backend<float>> plain_backend(std::shared_ptr<Queue>);
template std::unique_ptr<Backend<double>> plain_backend(std::shared_ptr<Queue>);

}  // namespace thalweg::device
