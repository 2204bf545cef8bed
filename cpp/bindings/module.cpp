#include "bindings.hpp"

PYBIND11_MODULE(_core, module) {
    module.doc() = "thalweg's C++ core. It is private: use the thalweg package.";
    thalweg::bindings::bind_core(module);
    thalweg::bindings::bind_communicator(module);
    thalweg::bindings::bind_portable(module);
    thalweg::bindings::bind_forcing(module);
    thalweg::bindings::bind_gis(module);
    thalweg::bindings::bind_regridded(module);
    thalweg::bindings::bind_shallow_water(module);
    thalweg::bindings::bind_subgrid(module);
    thalweg::bindings::bind_structures(module);
    thalweg::bindings::bind_device(module);
    thalweg::bindings::bind_erosion(module);
    thalweg::bindings::bind_landscape(module);
    thalweg::bindings::bind_surface(module);
    thalweg::bindings::bind_voxel(module);
}
