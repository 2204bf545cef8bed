#include "bindings.hpp"
#include "thalweg/core/budget.hpp"
#include "thalweg/core/instruction_set.hpp"
#include "thalweg/forcing/clouds.hpp"

namespace thalweg::bindings {

void bind_core(py::module_& module) {
    const auto& error =
        py::register_exception<SimulationError>(module, "SimulationError", PyExc_RuntimeError);
    error.attr("__module__") = "thalweg";
    error.attr("__doc__") = "A run cannot go on. The message gives the time and the place.";

    module.def("instruction_sets", &instruction_sets);

    py::class_<Grid>(module, "Grid")
        .def(py::init<int, Index, Index, double, double, double, double>());

    py::class_<Budget>(module, "Budget")
        .def_readonly("initial", &Budget::initial)
        .def_readonly("stored", &Budget::stored)
        .def_readonly("rain", &Budget::rain)
        .def_readonly("sources", &Budget::sources)
        .def_readonly("inflow", &Budget::inflow)
        .def_readonly("outflow", &Budget::outflow)
        .def_readonly("losses", &Budget::losses)
        .def_readonly("edits", &Budget::edits);

    py::enum_<Stop>(module, "Stop")
        .value("arrived", Stop::arrived)
        .value("paused", Stop::paused)
        .value("out_of_wall_time", Stop::out_of_wall_time);

    py::enum_<EntryLayout>(module, "EntryLayout")
        .value("cells", EntryLayout::cells)
        .value("face_table", EntryLayout::face_table)
        .value("replicated", EntryLayout::replicated);

    py::class_<FieldInfo>(module, "FieldInfo")
        .def_readonly("name", &FieldInfo::name)
        .def_readonly("label", &FieldInfo::label)
        .def_readonly("units", &FieldInfo::units)
        .def_readonly("colormap", &FieldInfo::colormap);

    py::class_<Model>(module, "Model")
        .def_property_readonly("time", [](const Model& model) { return model.clock().time; })
        .def_property_readonly("steps", [](const Model& model) { return model.clock().steps; })
        .def_property_readonly("last_step",
                               [](const Model& model) { return model.clock().last_step; })
        .def("next_step", &Model::next_step)
        .def("set_processes", &Model::set_processes)
        .def("add_processes", &Model::add_processes)
        .def("set_conditions", &Model::set_conditions)
        .def("fields", [](const Model& model) { return model.describe().fields; })
        .def("layouts", [](const Model& model) { return model.describe().entries; })
        .def(
            "read_field",
            [](const Model& model, const std::string& name, const std::vector<py::ssize_t>& shape) {
                Doubles out(shape);
                model.read_field(name, writable(out));
                return out;
            })
        .def(
            "advance",
            [](Model& model, int threads, double until, std::int64_t steps, double pause_at,
               double wall_seconds) {
                const py::gil_scoped_release unlocked;
                return model.advance({until, steps, pause_at, wall_seconds}, threads);
            },
            py::arg("threads"), py::arg("until") = never, py::arg("steps") = Goal{}.steps,
            py::arg("pause_at") = never, py::arg("wall_seconds") = never);
}

}  // namespace thalweg::bindings
