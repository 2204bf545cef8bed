#pragma once

#include "device/queue.hpp"
#include "shallow_water/subgrid/backend.hpp"

namespace thalweg::device {

template <class Real>
std::unique_ptr<subgrid::Backend<Real>> subgrid_backend(std::shared_ptr<Queue> queue);

}  // namespace thalweg::device
