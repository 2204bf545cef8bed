// For a target.cpp, which is compiled once for each instruction set: THALWEG_ARCH names xsimd's
// type for that. The file defines `kernel_table` for its table, and instantiates this.
#pragma once

#include "core/simd.hpp"

namespace thalweg {

template <class Table>
const Table& THALWEG_KERNELS() {
    static constexpr Table kernels = kernel_table<xsimd::THALWEG_ARCH>(Table{});
    return kernels;
}

}  // namespace thalweg
