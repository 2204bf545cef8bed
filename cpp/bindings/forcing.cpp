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

    py::class_<Sampler, std::shared_ptr<Sampler>>(module, "Sampler")
        .def(py::init([](const Grid& grid, Schedule schedule, const Doubles& values, Pattern where,
                         std::size_t weighted, Communicator& communicator) {
            return Sampler(grid, std::move(schedule), share<4>(values), std::move(where), weighted,
                           communicator);
        }));

    py::class_<Clouds, std::shared_ptr<Clouds>>(module, "Clouds")
        .def(py::init([](const Grid& grid, Schedule schedule, const Doubles& wind, Pattern all,
                         Pattern where, Pattern birthplace, std::array<double, 5> sizes,
                         bool exponential, std::uint64_t seed,
                         const std::shared_ptr<Communicator>& communicator) {
            const auto [rate, radius, reach, cover, lake_area] = sizes;
            return Clouds{{ForcingKind::force, grid, std::move(schedule), share<4>(wind),
                           std::move(all), communicator},
                          std::move(where),
                          std::move(birthplace),
                          rate,
                          radius,
                          reach,
                          cover,
                          lake_area,
                          exponential,
                          seed,
                          communicator};
        }));

    py::enum_<Side>(module, "Side")
        .value("west", Side::west)
        .value("east", Side::east)
        .value("south", Side::south)
        .value("north", Side::north)
        .value("nodata", Side::nodata);

    using Input = std::shared_ptr<Sampler>;
    py::class_<Spec>(module, "Spec")
        .def(py::init([](std::string kind, Input strength,
                         const std::map<std::string, Input>& properties, std::vector<Side> sides) {
            return Spec{std::move(kind),
                        std::move(strength),
                        {properties.begin(), properties.end()},
                        std::move(sides)};
        }));

    module.def("cells_beside_exterior", [](const Grid& grid, const Doubles& bed,
                                           const std::shared_ptr<Communicator>& communicator) {
        return cells_beside_exterior(grid, view(bed), communicator);
    });
}

}  // namespace thalweg::bindings
