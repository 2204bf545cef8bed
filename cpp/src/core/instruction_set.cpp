#include "thalweg/core/instruction_set.hpp"

#include <algorithm>
#include <stdexcept>

namespace thalweg {

std::vector<std::string> instruction_sets() {
#ifdef __x86_64__
    // Unlike xsimd 8's, this check also asks whether the operating system saves AVX registers.
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd")) {
        return {"avx512", "avx2", "sse2"};
    }
    if (__builtin_cpu_supports("avx2")) {
        return {"avx2", "sse2"};
    }
    return {"sse2"};
#else
    return {"neon"};
#endif
}

std::string choose_instruction_set(const std::string& name) {
    const auto available = instruction_sets();
    if (name.empty()) {
        return available.front();
    }
    if (std::ranges::find(available, name) == available.end()) {
        std::string message = "the instruction set '" + name + "' cannot run here; choose from";
        for (const auto& set : available) {
            message += " " + set;
        }
        throw std::invalid_argument(message);
    }
    return name;
}

}  // namespace thalweg
