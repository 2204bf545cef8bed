#include "core/kernel_target.hpp"
#include "shallow_water/split/cir.hpp"
#include "shallow_water/split/muscl.hpp"

namespace thalweg {

template <class Arch, class Real>
// NOLINTNEXTLINE(misc-use-anonymous-namespace): lookup by argument would miss it there
static constexpr SplitKernels<Real> kernel_table(SplitKernels<Real> /*table*/) {
    using V = xsimd::batch<Real, Arch>;
    return {.muscl = {muscl::predict<V>, muscl::face_fluxes<V>, muscl::limit_outflow<V>,
                      muscl::update<V>},
            .cir = {.face_fluxes = cir::face_fluxes<V>, .update = cir::update<V>}};
}

template const SplitKernels<float>& THALWEG_KERNELS();
template const SplitKernels<double>& THALWEG_KERNELS();

}  // namespace thalweg
