#include "core/kernel_target.hpp"
#include "shallow_water/kernels/cellwise.hpp"
#include "shallow_water/kernels/tracer.hpp"

namespace thalweg {

template <class Arch, class Real>
// NOLINTNEXTLINE(misc-use-anonymous-namespace): lookup by argument would miss it there
static constexpr Kernels<Real> kernel_table(Kernels<Real> /*table*/) {
    using V = xsimd::batch<Real, Arch>;
    return {.exchange = cellwise::exchange<V>,
            .wave_rate = cellwise::wave_rate<V>,
            .find_rest = cellwise::find_rest<V>,
            .tracer = {tracer::limit_slopes<V>, tracer::advect<V>, tracer::mix<V>,
                       tracer::concentrate<V>, tracer::decay<V>, tracer::diffuse<V>}};
}

template const Kernels<float>& THALWEG_KERNELS();
template const Kernels<double>& THALWEG_KERNELS();

}  // namespace thalweg
