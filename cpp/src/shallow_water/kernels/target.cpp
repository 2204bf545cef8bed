// Compiled once for each instruction set: THALWEG_ARCH names xsimd's type for it, and
// THALWEG_KERNELS the function that hands out the result.
#include "shallow_water/kernels/cellwise.hpp"
#include "shallow_water/kernels/tracer.hpp"
#include "shallow_water/split/cir.hpp"
#include "shallow_water/split/muscl.hpp"

namespace thalweg {

namespace {

template <class Real>
constexpr Kernels<Real> gather() {
    using V = xsimd::batch<Real, xsimd::THALWEG_ARCH>;
    return {.muscl = {.predict = muscl::predict<V>,
                      .face_fluxes = muscl::face_fluxes<V>,
                      .limit_outflow = muscl::limit_outflow<V>,
                      .update = muscl::update<V>},
            .cir = {.predict = nullptr,
                    .face_fluxes = cir::face_fluxes<V>,
                    .limit_outflow = nullptr,
                    .update = cir::update<V>},
            .exchange = cellwise::exchange<V>,
            .wave_rate = cellwise::wave_rate<V>,
            .find_rest = cellwise::find_rest<V>,
            .update_maxima = cellwise::update_maxima<V>,
            .tracer = {.limit_slopes = tracer::limit_slopes<V>,
                       .advect = tracer::advect<V>,
                       .mix = tracer::mix<V>,
                       .concentrate = tracer::concentrate<V>,
                       .decay = tracer::decay<V>,
                       .diffuse = tracer::diffuse<V>}};
}

}  // namespace

const KernelSet& THALWEG_KERNELS(std::type_identity<KernelSet> /*table*/) {
    static constexpr KernelSet kernels{.single = gather<float>(), .full = gather<double>()};
    return kernels;
}

}  // namespace thalweg
