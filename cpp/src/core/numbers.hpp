// What lets one equation serve plain numbers, vectors, and the values that a device's kernel is
// printed from. Such an equation chooses with `select`, and uses `any` or `all` only to skip work.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace thalweg {

template <class X>
struct NumbersBeside {
    using Wide = double;
    using Single = float;
    using Given = double;
    using Blocks = std::uint64_t;
};

/// A cell's number in float64, and in float32.
template <class X>
using Wide = NumbersBeside<X>::Wide;
template <class X>
using Single = NumbersBeside<X>::Single;
/// A number that is the same in every cell, but not in every step or model.
template <class X>
using Given = NumbersBeside<X>::Given;
/// Where a kernel marks the blocks of a row.
template <class X>
using Blocks = NumbersBeside<X>::Blocks;

template <class X>
inline constexpr bool is_printed = !std::is_same_v<Given<X>, double>;

namespace scalar {

using std::abs;
using std::copysign;
using std::isnan;
using std::max;
using std::min;
using std::sqrt;

template <std::same_as<bool> Test, class Yes, class No>
std::common_type_t<Yes, No> select(Test test, Yes yes, No no) {
    return test ? yes : no;
}

bool any(std::same_as<bool> auto test) {
    return test;
}

bool all(std::same_as<bool> auto test) {
    return test;
}

template <class X>
X between(X x, std::type_identity_t<X> low, std::type_identity_t<X> high) {
    return min(max(x, low), high);
}

}  // namespace scalar
}  // namespace thalweg
