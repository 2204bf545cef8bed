#include "device/plain/backend.hpp"
#include "device/subgrid/backend.hpp"

namespace thalweg::device {

namespace {

template <class Kind>
bool attach(ShallowWater& model, std::unique_ptr<Kind> (*make)(std::shared_ptr<Queue>),
            const std::shared_ptr<Queue>& queue) {
    auto* hosted = dynamic_cast<Hosted<Kind>*>(&model);
    if (hosted != nullptr) {
        hosted->step_through(make(queue));
    }
    return hosted != nullptr;
}

}  // namespace

void move_to_device(ShallowWater& model, std::shared_ptr<Driver> driver) {
    const auto queue = std::make_shared<Queue>(std::move(driver));
    if (!attach(model, plain_backend<float>, queue) &&
        !attach(model, plain_backend<double>, queue) &&
        !attach(model, subgrid_backend<float>, queue) &&
        !attach(model, subgrid_backend<double>, queue)) {
        throw std::invalid_argument("this model cannot step on a device");
    }
}

}  // namespace thalweg::device
