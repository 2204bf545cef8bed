#include "device/subgrid/backend.hpp"

#include "device/subgrid/stepper.hpp"

namespace thalweg::device {

namespace {

template <class Real>
class SubgridBackend final : public subgrid::Backend<Real> {
public:
    explicit SubgridBackend(std::shared_ptr<Queue> queue) : queue_(std::move(queue)) {}

    [[nodiscard]] std::unique_ptr<subgrid::Backend<Real>> clone() const override {
        auto copy = std::make_unique<SubgridBackend>(queue_);
        if (ground_) {
            copy->ground_ = std::make_unique<Ground>(*ground_);
            copy->ground_->site = ground_->site.without_scratch();
            copy->ground_->links.line = ground_->links.line.without_scratch();
        }
        return copy;
    }

    void forget() override {
        scene_.reset();
        ground_.reset();
    }

    double move_water(const subgrid::Parts<Real>& parts) override {
        if (!ground_) {
            ground_ = std::make_unique<Ground>(Site(queue_, parts.flow.water.strip), parts);
        }
        Site& site = ground_->site;
        if (!scene_) {
            scene_ =
                std::make_unique<SubgridScene<Real>>(site, ground_->tables, ground_->links, parts);
            SubgridStepper<Real>(*scene_, parts).find_levels();
            scene_->work.activity.end_step(site);
        }
        SubgridStepper<Real> stepper(*scene_, parts);
        stepper.step();
        scene_->work.totals.collect(site);
        scene_->lists.fetch_samples(site, ground_->links.line, parts);
        site.drop_unused();
        if (parts.maxima != nullptr && std::isfinite(scene_->work.activity.fastest(site))) {
            stepper.record_maxima(*parts.maxima);
        }
        return scene_->work.activity.end_step(site);
    }

    [[nodiscard]] double amount(const subgrid::Flow<Real>& flow, const Tracers<Real>::Field* tracer,
                                Communicator& communicator) override {
        Site site(queue_, flow.water.strip);
        return amount_in(site, flow.strips->own(), flow.water, tracer, communicator);
    }

private:
    /// What side copies share.
    struct Ground {
        Ground(Site where, const subgrid::Parts<Real>& parts)
            : site(std::move(where)), tables(site, *parts.flow.tables), links(site, parts) {}

        Site site;
        DeviceTables tables;
        DeviceLinks<Real> links;
    };

    std::shared_ptr<Queue> queue_;
    std::unique_ptr<Ground> ground_;
    std::unique_ptr<SubgridScene<Real>> scene_;
};

}  // namespace

template <class Real>
std::unique_ptr<subgrid::Backend<Real>> subgrid_backend(std::shared_ptr<Queue> queue) {
    return std::make_unique<SubgridBackend<Real>>(std::move(queue));
}

template std::unique_ptr<subgrid::Backend<float>> subgrid_backend(std::shared_ptr<Queue>);
template std::unique_ptr<subgrid::Backend<double>> subgrid_backend(std::shared_ptr<Queue>);

}  // namespace thalweg::device
