#pragma once

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "device/printing/value.hpp"

namespace thalweg::device {

/// The span that makes a kernel's loop run once.
inline constexpr Span one_vector{0, block_size};

/// A value with an address, for kernels that take pointers to rows. Nothing is kept there: an
/// address says only which array is meant, and how far from the cell.
template <class T>
class Array {
public:
    /// From one row's address to the next.
    static constexpr Index stride = block_size;

    Array() : slot_(std::ranges::find(owners, nullptr) - owners.begin()) {
        owners.at(static_cast<std::size_t>(slot_)) = this;
    }
    explicit Array(Value<T> first) : Array() { value = first; }
    Array(const Array&) = delete;
    Array& operator=(const Array&) = delete;
    ~Array() { owners[static_cast<std::size_t>(slot_)] = nullptr; }

    [[nodiscard]] T* row(Index north = 0) const {
        return addresses.data() + (((slot_ * rows) + (rows / 2) + north) * stride) + (stride / 2);
    }

    static Value<T> load(const T* from) {
        const auto [array, north, east] = meant_by(from);
        return array->entry ? array->entry(north) : array->value.at(north, east);
    }
    /// Every cell stores at once, as the lanes of a vector do.
    static void store(const T* to, Value<T> stored) {
        const auto [array, north, east] = meant_by(to);
        array->value = stored.at(-north, -east);
    }

    Value<T> value;
    /// For a table, whose entries lie a block apart.
    std::function<Value<T>(Index)> entry;

private:
    static constexpr Index rows = 48;
    static constexpr std::size_t most = 128;

    static std::tuple<Array*, Index, Index> meant_by(const T* address) {
        const Index offset = address - addresses.data();
        return {owners.at(static_cast<std::size_t>(offset / (rows * stride))),
                (offset / stride % rows) - (rows / 2), (offset % stride) - (stride / 2)};
    }

    static inline std::array<T, most * rows * stride> addresses{};
    static inline thread_local std::array<Array*, most> owners{};
    Index slot_;
};

template <class T>
Value<T> Value<T>::load_unaligned(const T* from) {
    return Array<T>::load(from);
}

template <class T>
void Value<T>::store_unaligned(T* to) const {
    Array<T>::store(to, *this);
}

}  // namespace thalweg::device
