#include <stdexcept>

#include "bindings.hpp"
#include "thalweg/portable/elementary.hpp"
#include "thalweg/portable/hartley.hpp"

namespace thalweg::bindings {

namespace {

/// Stands for the namespace.
struct Portable {};

void hartley_in_place(py::array_t<double, py::array::c_style> values) {
    if (values.ndim() != 1 && values.ndim() != 2) {
        throw std::invalid_argument("the Hartley transform takes one or two dimensions");
    }
    const std::span all = writable(values);
    const auto columns = static_cast<std::size_t>(values.shape(values.ndim() - 1));
    const py::gil_scoped_release released;
    portable::hartley(all, columns);
}

}  // namespace

void bind_portable(const py::module_& module) {
    py::class_<Portable>(module, "Portable")
        .def_static("exp", py::vectorize(portable::exp))
        .def_static("power", py::vectorize(portable::pow))
        .def_static("cbrt", py::vectorize(portable::cbrt))
        .def_static("tanh", py::vectorize(portable::tanh))
        .def_static("hypot", py::vectorize(portable::hypot))
        .def_static("sin", py::vectorize(portable::sin))
        .def_static("cos", py::vectorize(portable::cos))
        .def_static("tan", py::vectorize(portable::tan))
        .def_static("atan2", py::vectorize(portable::atan2))
        .def_static("hartley", hartley_in_place, py::arg("values").noconvert());
}

}  // namespace thalweg::bindings
