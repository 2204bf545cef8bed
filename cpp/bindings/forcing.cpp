#include "thalweg/forcing/forcing.hpp"

#include "bindings.hpp"
#include "thalweg/forcing/boundary.hpp"
#include "thalweg/forcing/clouds.hpp"

namespace thalweg::bindings {

void bind_forcing(py::module_& module) {
    py::class_<Schedule>(module, "Schedule")
        .def(py::init<double, double, std::vector<double>, bool>());

    py::class_<Pattern>(module, "Pattern")
        .def(py::init<>())
        .def(py::init([](const Doubles& weights, Index first_row, Index first_column) {
            return Pattern{share<2>(weights), first_row, first_column};
        }))
        .def("on_rank",
             [](Pattern pattern, Index first, Index count, Index total, Index window_rows) {
                 pattern.held = {first, count, total, window_rows};
                 return pattern;
             });

    py::enum_<ForcingKind>(module, "ForcingKind")
        .value("rain", ForcingKind::rain)
        .value("source", ForcingKind::source)
        .value("loss", ForcingKind::loss)
        .value("green_ampt", ForcingKind::green_ampt)
        .value("force", ForcingKind::force)
        .value("pressure", ForcingKind::pressure)
        .value("wind", ForcingKind::wind)
        .value("coriolis", ForcingKind::coriolis);

    py::class_<Forcing>(module, "Forcing")
        .def(py::init([](ForcingKind kind, const Grid& grid, Schedule schedule,
                         const Doubles& values, Pattern where,
                         const std::shared_ptr<Communicator>& communicator) {
            return Forcing(kind, grid, std::move(schedule), share<4>(values), std::move(where),
                           communicator);
        }));

    py::class_<Clouds, std::shared_ptr<Clouds>>(module, "Clouds")
        .def(py::init<Forcing, Pattern, Pattern, double, double, double, double, double, bool,
                      std::uint64_t, std::shared_ptr<Communicator>>());

    py::enum_<BoundaryKind>(module, "BoundaryKind")
        .value("wall", BoundaryKind::wall)
        .value("absorbing", BoundaryKind::absorbing)
        .value("outflow", BoundaryKind::outflow)
        .value("level", BoundaryKind::level)
        .value("wave", BoundaryKind::wave)
        .value("discharge", BoundaryKind::discharge);

    py::enum_<Side>(module, "Side")
        .value("west", Side::west)
        .value("east", Side::east)
        .value("south", Side::south)
        .value("north", Side::north)
        .value("nodata", Side::nodata);

    py::class_<BoundaryRule>(module, "BoundaryRule")
        .def(py::init([](BoundaryKind kind, std::vector<Side> sides, Schedule schedule,
                         const Doubles& values, Pattern where) {
            return BoundaryRule{kind, std::move(sides), std::move(schedule), share<3>(values),
                                std::move(where)};
        }));

    py::class_<Boundaries>(module, "Boundaries")
        .def(py::init<std::vector<BoundaryRule>, bool, bool>());

    module.def("cells_beside_exterior", [](const Grid& grid, const Doubles& bed,
                                           const std::shared_ptr<Communicator>& communicator) {
        return cells_beside_exterior(grid, view(bed), communicator);
    });
}

}  // namespace thalweg::bindings
