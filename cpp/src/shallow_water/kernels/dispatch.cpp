#include "shallow_water/kernels/kernels.hpp"
#include "thalweg/core/instruction_set.hpp"

namespace thalweg {

const KernelSet& kernels_for(const std::string& instruction_set) {
    [[maybe_unused]] const std::string name = choose_instruction_set(instruction_set);
#ifdef __x86_64__
    if (name == "avx512") {
        return avx512_kernels();
    }
    return name == "avx2" ? avx2_kernels() : sse2_kernels();
#else
    return neon_kernels();
#endif
}

}  // namespace thalweg
