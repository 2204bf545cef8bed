// Compiled once for each instruction set, like shallow_water/kernels/target.cpp.
#include "erosion/kernels/pipes.hpp"
#include "erosion/kernels/soil.hpp"

namespace thalweg::erosion {

const Kernels& THALWEG_KERNELS(std::type_identity<Kernels> /*table*/) {
    using V = xsimd::batch<double, xsimd::THALWEG_ARCH>;
    static constexpr Kernels kernels{.prepare = prepare<V>,
                                     .accelerate = accelerate<V>,
                                     .limit_outflow = limit_outflow<V>,
                                     .advect = advect<V>,
                                     .erode = erode<V>,
                                     .exchange = exchange<V>,
                                     .wave_speed = wave_speed<V>,
                                     .slip = slip<V>};
    return kernels;
}

}  // namespace thalweg::erosion
