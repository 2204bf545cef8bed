#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "thalweg/core/array.hpp"

namespace thalweg::bindings {

namespace py = pybind11;

using Doubles = py::array_t<double, py::array::c_style | py::array::forcecast>;

template <class Value, int Flags>
std::span<const Value> view(const py::array_t<Value, Flags>& array) {
    return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class Value, int Flags>
std::span<Value> writable(py::array_t<Value, Flags>& array) {
    return {array.mutable_data(), static_cast<std::size_t>(array.size())};
}

template <std::size_t Rank>
SharedArray<Rank> share(const Doubles& array) {
    if (array.ndim() != Rank) {
        throw py::value_error("an array has the wrong number of dimensions");
    }
    std::array<std::size_t, Rank> shape{};
    std::copy_n(array.shape(), Rank, shape.begin());
    auto copy = std::make_shared<xt::xtensor<double, Rank>>(shape);
    std::ranges::copy(view(array), copy->data());
    return copy;
}

/// Hands `values` to NumPy without copying them.
inline Doubles release(std::vector<double> values) {
    auto held = std::make_unique<std::vector<double>>(std::move(values));
    const py::capsule owner(held.get(),
                            [](void* vector) { delete static_cast<std::vector<double>*>(vector); });
    const auto* vector = held.release();
    return Doubles(std::ssize(*vector), vector->data(), owner);
}

inline std::map<std::string, Doubles> release_all(Checkpoint state) {
    std::map<std::string, Doubles> arrays;
    for (auto& [name, values] : state) {
        arrays.emplace(name, release(std::move(values)));
    }
    return arrays;
}

template <class Kind>
std::map<std::string, Doubles> checkpoint_of(const Kind& model) {
    return release_all(model.checkpoint());
}

template <class Kind>
void restore_into(Kind& model, const std::map<std::string, Doubles>& arrays) {
    Checkpoint state;
    for (const auto& [name, array] : arrays) {
        state[name].assign(view(array).begin(), view(array).end());
    }
    model.restore(state);
}

void bind_core(py::module_& module);
void bind_communicator(const py::module_& module);
void bind_portable(const py::module_& module);
void bind_forcing(py::module_& module);
void bind_gis(py::module_& module);
void bind_regridded(const py::module_& module);
void bind_shallow_water(py::module_& module);
void bind_subgrid(py::module_& module);
void bind_structures(const py::module_& module);
void bind_device(py::module_& module);
void bind_erosion(const py::module_& module);
void bind_landscape(py::module_& module);
void bind_surface(py::module_& module);
void bind_voxel(py::module_& module);

}  // namespace thalweg::bindings
