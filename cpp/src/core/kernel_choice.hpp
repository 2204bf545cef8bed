#pragma once

#include <string>
#include <type_traits>

#include "thalweg/core/instruction_set.hpp"

namespace thalweg {

/// A model's table of kernels for a name from `instruction_sets()`, or the fastest for an empty
/// one. The functions called here are declared beside `Table`.
template <class Table>
const Table& kernels_for(const std::string& instruction_set) {
    constexpr std::type_identity<Table> table;
    [[maybe_unused]] const std::string name = choose_instruction_set(instruction_set);
#ifdef __x86_64__
    if (name == "avx512") {
        return avx512_kernels(table);
    }
    return name == "avx2" ? avx2_kernels(table) : sse2_kernels(table);
#else
    return neon_kernels(table);
#endif
}

}  // namespace thalweg
