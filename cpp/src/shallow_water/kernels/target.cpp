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
                      .cross = muscl::cross<V>,
                      .ration = muscl::ration<V>,
                      .update = muscl::update<V>},
            .cir = {.predict = nullptr,
                    .cross = cir::cross<V>,
                    .ration = nullptr,
                    .update = cir::update<V>},
            .exchange = cellwise::exchange<V>,
            .survey = cellwise::survey<V>,
            .find_rest = cellwise::find_rest<V>,
            .raise_peaks = cellwise::raise_peaks<V>,
            .tracer = {.tilt = tracer::tilt<V>,
                       .carry = tracer::carry<V>,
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
