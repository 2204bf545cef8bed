// Roots of positive numbers to 1e-4, with the same bits on every processor: a guess from the
// exponent, and two of Newton's steps.
#pragma once

#include <bit>
#include <cstdint>

#include "core/numbers.hpp"

namespace thalweg {

template <class X>
inline Wide<X> inverse_cube_root(X number) {
    constexpr std::uint64_t bias = 0x553EF0FF00000000;
    const Wide<X> x = number;
    Wide<X> root;
    if constexpr (is_printed<X>) {
        root = Wide<X>::from_bits(bias - (x.bits() / 3));
    } else {
        root = std::bit_cast<double>(bias - (std::bit_cast<std::uint64_t>(x) / 3));
    }
    for (int pass = 0; pass < 2; ++pass) {
        root *= (4.0 / 3) - (1.0 / 3 * x * root * root * root);
    }
    return root;
}

/// To the last bit or so, and for 0 too.
template <class W>
inline W cube_root(W x) {
    using scalar::select;
    const W inverse = inverse_cube_root(x);
    W root = x * inverse * inverse;
    for (int pass = 0; pass < 3; ++pass) {
        root += ((x / (root * root)) - root) / 3;
    }
    return select(x > 0, root, 0);
}

inline double fifth_root(double x) {
    auto root = std::bit_cast<double>((std::bit_cast<std::uint64_t>(x) / 5) + 0x3325E66666666800);
    for (int pass = 0; pass < 2; ++pass) {
        root = (0.8 * root) + (0.2 * x / (root * root * root * root));
    }
    return root;
}

}  // namespace thalweg
