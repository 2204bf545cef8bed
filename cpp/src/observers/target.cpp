#include "core/kernel_target.hpp"
#include "observers/maxima_kernel.hpp"

namespace thalweg {

template <class Arch, class Real>
// NOLINTNEXTLINE(misc-use-anonymous-namespace): lookup by argument would miss it there
static constexpr MaximaKernels<Real> kernel_table(MaximaKernels<Real> /*table*/) {
    return {simd::update_maxima<xsimd::batch<Real, Arch>>};
}

template const MaximaKernels<float>& THALWEG_KERNELS();
template const MaximaKernels<double>& THALWEG_KERNELS();

}  // namespace thalweg
