#include "bindings.hpp"
#include "device/driver.hpp"

namespace thalweg::bindings {

namespace {

using device::Handle;

/// The core may let go of it while it does not hold the GIL.
Handle hold(py::object object) {
    return {object.release().ptr(), [](PyObject* held) {
                const py::gil_scoped_acquire locked;
                Py_DECREF(held);
            }};
}

py::handle object_of(const Handle& handle) {
    return static_cast<PyObject*>(handle.get());
}

/// Hands each order to a Python object, so that the core needs no toolkit to build.
class PythonDriver final : public device::Driver {
public:
    explicit PythonDriver(py::object driver) : driver_(hold(std::move(driver))) {}

    Handle compile(const std::string& name, const std::string& text) override {
        const py::gil_scoped_acquire locked;
        return hold(method("compile")(name, text));
    }

    Handle allocate(std::size_t size) override {
        const py::gil_scoped_acquire locked;
        return hold(method("allocate")(size));
    }

    void write(const Handle& to, std::size_t offset, std::span<const std::byte> bytes) override {
        const py::gil_scoped_acquire locked;
        method("write")(object_of(to), offset,
                        py::memoryview::from_memory(bytes.data(), std::ssize(bytes)));
    }

    void read(const Handle& from, std::size_t offset, std::span<std::byte> bytes) override {
        const py::gil_scoped_acquire locked;
        method("read")(object_of(from), offset,
                       py::memoryview::from_memory(bytes.data(), std::ssize(bytes)));
    }

    void copy(const Handle& from, const Handle& to, std::size_t size) override {
        const py::gil_scoped_acquire locked;
        method("copy")(object_of(from), object_of(to), size);
    }

    void launch(const Handle& kernel, std::array<Index, 2> groups, std::array<Index, 2> lanes,
                std::span<const Handle> buffers, std::span<const std::byte> numbers) override {
        const py::gil_scoped_acquire locked;
        py::list objects;
        for (const Handle& buffer : buffers) {
            objects.append(object_of(buffer));
        }
        method("launch")(object_of(kernel), py::make_tuple(groups[0], groups[1]),
                         py::make_tuple(lanes[0], lanes[1]), objects,
                         py::bytes(reinterpret_cast<const char*>(numbers.data()), numbers.size()));
    }

private:
    py::object method(const char* name) const { return object_of(driver_).attr(name); }

    Handle driver_;
};

}  // namespace

void bind_device(py::module_& module) {
    module.def("move_to_device", [](ShallowWater& model, py::object driver) {
        device::move_to_device(model, std::make_shared<PythonDriver>(std::move(driver)));
    });
}

}  // namespace thalweg::bindings
