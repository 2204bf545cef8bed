#include "bodies/rigid_body.hpp"

namespace thalweg {

void RigidBody::set_ambient(const Ambient& sensed, double elapsed, double settling) {
    const Vec3 now{sensed.surface.slope_x, sensed.surface.slope_y, sensed.unlifted_level};
    const Vec3 surprise = now - std::exchange(surface, now) - (elapsed * surface_rate);
    surface_rate =
        std::isnan(surprise.z) ? Vec3{} : surface_rate + ((1 / (elapsed + settling)) * surprise);
    water = sensed;
    water.velocity.z = surface_rate.z;
}

void RigidBody::extrapolate(double seconds) {
    water.surface.slope_x += seconds * surface_rate.x;
    water.surface.slope_y += seconds * surface_rate.y;
    water.surface.height += seconds * surface_rate.z;
}

// The swell depends on the displacement, and the displacement on the swell. If either lagged the
// other by a step, a body in a narrow channel would feed waves. So: Newton's method, in a bracket.
std::pair<Immersion, Waterline> RigidBody::immersion(const Hull& turned) const {
    if (!water.is_wet) {
        return {};
    }
    const double still = water.surface.height - state.motion.position.z;
    double low = still;
    double high = still + (water.swell * turned.solid.volume());
    Waterline line = water.surface;
    line.height = still + (water.swell * state.displacement);
    for (int iteration = 0;; ++iteration) {
        const Immersion wet = turned.under(line);
        const double lack = still + (water.swell * wet.volume) - line.height;
        if (!(std::abs(lack) > 1e-6 * turned.solid.thickness()) || iteration == 30) {
            return {wet, line};
        }
        (lack > 0 ? low : high) = line.height;
        const double next = line.height + (lack / water.easing(wet.waterplane.area));
        line.height = low <= next && next <= high ? next : (low + high) / 2;
    }
}

}  // namespace thalweg
