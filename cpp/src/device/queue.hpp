#pragma once

#include <unordered_map>

#include "device/layout.hpp"
#include "device/printing/value.hpp"

namespace thalweg::device {

template <class T>
struct Buffer {
    Handle memory;
    std::size_t size = 0;

    explicit operator bool() const { return memory != nullptr; }
    /// As a plane, in each cell.
    [[nodiscard]] Value<T> operator*() const {
        return Value<T>::of(Tape::current().read(type_of<T>(), memory));
    }
    [[nodiscard]] Value<T> operator[](Int index) const {
        return Value<T>::of(Tape::current().read(type_of<T>(), memory, index.id()));
    }
};

/// A model's way to its device, with the kernels that it has met. Its side copies share it.
class Queue {
public:
    explicit Queue(std::shared_ptr<Driver> driver) : driver_(std::move(driver)) {}

    template <class T>
    [[nodiscard]] Buffer<T> zeros(std::size_t size) {
        return {driver_->allocate(std::max(size, std::size_t{1}) * sizeof(T)), size};
    }
    template <class T>
    [[nodiscard]] Buffer<T> upload(const std::vector<T>& values) {
        Buffer<T> buffer = zeros<T>(values.size());
        write(buffer, 0, values);
        return buffer;
    }
    template <class T>
    [[nodiscard]] Buffer<T> copy(const Buffer<T>& from) {
        Buffer<T> to = zeros<T>(from.size);
        if (from.size > 0) {
            driver_->copy(from.memory, to.memory, from.size * sizeof(T));
        }
        return to;
    }
    template <class T>
    void write(const Buffer<T>& to, Index first, std::type_identity_t<std::span<const T>> values) {
        if (!values.empty()) {
            driver_->write(to.memory, first * sizeof(T), std::as_bytes(values));
        }
    }
    template <class T>
    void read(const Buffer<T>& from, Index first, std::type_identity_t<std::span<T>> values) {
        if (!values.empty()) {
            driver_->read(from.memory, first * sizeof(T), std::as_writable_bytes(values));
        }
    }
    template <class T>
    [[nodiscard]] T read_first(const Buffer<T>& from) {
        T first{};
        read(from, 0, {&first, 1});
        return first;
    }

    /// Each runs a program from the newest tape: in some cells, or for each item of a list.
    void launch(Program& program, const Layout& layout, const Area& cells);
    void launch(Program& program, const Layout& layout, std::size_t items);

private:
    struct Compiled {
        Handle kernel;
        Printed printed;
    };

    void launch(const Program& program, const Frame& frame, std::array<Index, 2> groups);

    std::shared_ptr<Driver> driver_;
    std::unordered_map<std::uint64_t, Compiled> known_;
};

}  // namespace thalweg::device
