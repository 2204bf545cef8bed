#include "core/kernel_target.hpp"
#include "shallow_water/staggered/kernels/stages.hpp"
#include "shallow_water/staggered/kernels/wave_rate.hpp"

namespace thalweg::staggered {

namespace {

template <class V, bool planar, class Own = RowKernels<V, planar>>
constexpr Stages<Scalar<V>> stages_of{Own::slopes, Own::fluxes,    Own::foretell,  Own::weights,
                                      Own::edges,  Own::pressures, Own::predictor, Own::outflows,
                                      Own::depths, Own::corrector, Own::centres};

}  // namespace

template <class Arch, class Real>
// NOLINTNEXTLINE(misc-use-anonymous-namespace): lookup by argument would miss it there
static constexpr StaggeredKernels<Real> kernel_table(StaggeredKernels<Real> /*table*/) {
    using V = xsimd::batch<Real, Arch>;
    return {stages_of<V, false>, stages_of<V, true>, wave_rate<V>};
}

}  // namespace thalweg::staggered

namespace thalweg {

template const staggered::StaggeredKernels<float>& THALWEG_KERNELS();
template const staggered::StaggeredKernels<double>& THALWEG_KERNELS();

}  // namespace thalweg
