#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "thalweg/shallow_water/shallow_water.hpp"

namespace thalweg::device {

/// A kernel or some memory on a device. It lives as long as its handles.
using Handle = std::shared_ptr<void>;

/// One queue of work on a device. python/thalweg/drivers has those for CUDA and OpenCL, and defines
/// the macros that a kernel's text uses.
class Driver {
public:
    virtual ~Driver() = default;

    virtual Handle compile(const std::string& name, const std::string& text) = 0;
    /// It starts as zeros.
    virtual Handle allocate(std::size_t size) = 0;
    virtual void write(const Handle& to, std::size_t offset, std::span<const std::byte> bytes) = 0;
    virtual void read(const Handle& from, std::size_t offset, std::span<std::byte> bytes) = 0;
    virtual void copy(const Handle& from, const Handle& to, std::size_t size) = 0;
    virtual void launch(const Handle& kernel, std::array<Index, 2> groups,
                        std::array<Index, 2> lanes, std::span<const Handle> buffers,
                        std::span<const std::byte> numbers) = 0;
};

/// From now on the model, and its side copies, step on the driver's device.
void move_to_device(ShallowWater& model, std::shared_ptr<Driver> driver);

}  // namespace thalweg::device
