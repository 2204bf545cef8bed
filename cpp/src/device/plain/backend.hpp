#pragma once

#include "device/queue.hpp"
#include "shallow_water/backend.hpp"

namespace thalweg::device {

template <class Real>
std::unique_ptr<Backend<Real>> plain_backend(std::shared_ptr<Queue> queue);

}  // namespace thalweg::device
