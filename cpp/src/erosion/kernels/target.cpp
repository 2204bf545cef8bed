// Compiled once for each instruction set, like shallow_water/kernels/target.cpp.
#include "erosion/kernels/pipes.hpp"
#include "erosion/kernels/soil.hpp"

namespace thalweg::erosion {

const Kernels& THALWEG_KERNELS(std::type_identity<Kernels> /*table*/) {
    using V = xsimd::batch<double, xsimd::THALWEG_ARCH>;
    static constexpr Kernels kernels{.prepare = prepare<V>,
                                     .accelerate = accelerate<V>,
                                     .ration = ration<V>,
                                     .carry = carry<V>,
                                     .erode = erode<V>,
                                     .exchange = exchange<V>,
                                     .survey = survey<V>,
                                     .slip = slip<V>};
    return kernels;
}

}  // namespace thalweg::erosion
