#pragma once

#include <string>

#include "thalweg/core/instruction_set.hpp"

namespace thalweg {

// kernel_target.hpp defines one of these each time it is compiled.
template <class Table>
const Table& sse2_kernels();
template <class Table>
const Table& avx2_kernels();
template <class Table>
const Table& avx512_kernels();
template <class Table>
const Table& neon_kernels();

/// A table of kernels for a name from `instruction_sets()`, or the fastest for an empty one.
template <class Table>
const Table& kernels_for(const std::string& instruction_set) {
    [[maybe_unused]] const std::string name = choose_instruction_set(instruction_set);
#ifdef __x86_64__
    if (name == "avx512") {
        return avx512_kernels<Table>();
    }
    return name == "avx2" ? avx2_kernels<Table>() : sse2_kernels<Table>();
#else
    return neon_kernels<Table>();
#endif
}

}  // namespace thalweg
