#include "bindings.hpp"
#include "thalweg/bodies/body.hpp"

namespace thalweg::bindings {

namespace {

using Triple = std::array<double, 3>;

Vec3 vector_of(Triple parts) {
    return {parts[0], parts[1], parts[2]};
}

/// `angles` are the roll, the pitch and the yaw, in radians. With `times`, `points` are a path.
Body make_body(bool is_box, Triple half, double density, double friction, std::vector<double> times,
               const std::vector<Triple>& points, bool has_heights, Triple angles, Triple velocity,
               Triple spin) {
    const Rotation rotation =
        Rotation{}.turned({angles[0], 0, 0}).turned({0, angles[1], 0}).turned({0, 0, angles[2]});
    Body body{.solid = {is_box ? Shape::box : Shape::sphere, vector_of(half), density, friction},
              .start = {vector_of(points.at(0)), rotation, vector_of(velocity), vector_of(spin)},
              .path = {.times = std::move(times)},
              .has_heights = has_heights};
    for (std::size_t k = 0; k < body.path.times.size(); ++k) {
        body.path.points.push_back(vector_of(points.at(k)));
    }
    return body;
}

}  // namespace

void bind_bodies(py::module_& module) {
    py::class_<Body>(module, "Body").def(py::init(&make_body));
    module.add_object("track_width", py::int_(track_width));
}

}  // namespace thalweg::bindings
