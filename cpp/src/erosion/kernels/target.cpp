#include "core/kernel_target.hpp"
#include "erosion/kernels/pipes.hpp"
#include "erosion/kernels/soil.hpp"

namespace thalweg::erosion {

template <class Arch>
// NOLINTNEXTLINE(misc-use-anonymous-namespace): lookup by argument would miss it there
static constexpr Kernels kernel_table(Kernels /*table*/) {
    using V = xsimd::batch<double, Arch>;
    return {.prepare = prepare<V>,
            .accelerate = accelerate<V>,
            .limit_outflow = limit_outflow<V>,
            .advect = advect<V>,
            .erode = erode<V>,
            .exchange = exchange<V>,
            .wave_speed = wave_speed<V>,
            .slip = slip<V>};
}

}  // namespace thalweg::erosion

template const thalweg::erosion::Kernels& thalweg::THALWEG_KERNELS();
