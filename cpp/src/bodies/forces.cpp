#include "bodies/forces.hpp"

#include "thalweg/portable/elementary.hpp"

namespace thalweg {

namespace {

constexpr double box_drag = 1.05;
constexpr double sphere_drag = 0.47;
/// Below this share of √(g × size), drag is linear, so that a motion dies out and does not linger.
constexpr double creeping_speed = 0.1;
/// Bobbing sheds waves too short for the grid. This share of critical damping stands for them.
constexpr double bobbing_damping = 0.25;

/// What a deeply submerged solid meets along each of its own axes.
struct Resistance {
    Vec3 added_mass;
    Vec3 added_inertia;
    /// The force is −drag × |speed| × velocity, and likewise the torque.
    Vec3 drag;
    Vec3 spin_drag;
};

Resistance resistance_of(const Solid& solid) {
    const double displaced = fresh_water_density * solid.volume();
    const Vec3 each{1, 1, 1};
    if (!solid.is_box()) {
        const double r = solid.half.x;
        const double drag = 0.5 * fresh_water_density * sphere_drag * std::numbers::pi * r * r;
        return {0.5 * displaced * each, {}, drag * each, (0.1 * drag * r * r * r) * each};
    }
    // A face a × b carries a cylinder of water if it is long, and less if it is square.
    const auto plate = [](double a, double b) {
        return std::numbers::pi / 4 * a * a * b * b / std::sqrt((a * a) + (b * b));
    };
    const auto paddle = [](double axle, double a, double b) {
        return axle * ((a * a * a * a) + (b * b * b * b)) / 32;
    };
    const auto [x, y, z] = 2 * solid.half;
    const double pressure = 0.5 * fresh_water_density * box_drag;
    return {fresh_water_density * Vec3{plate(y, z), plate(x, z), plate(x, y)},
            0.25 * displaced * solid.gyration(), pressure * Vec3{y * z, x * z, x * y},
            pressure * Vec3{paddle(x, y, z), paddle(y, x, z), paddle(z, x, y)}};
}

/// The added mass, for each m², of a waterplane: half that of a plate of its spread.
double surface_mass(const AreaMoments& plane) {
    const double xx = plane.xx - (plane.x * plane.x / plane.area);
    const double yy = plane.yy - (plane.y * plane.y / plane.area);
    const double xy = plane.xy - (plane.x * plane.y / plane.area);
    const double spread = ((xx * yy) - (xy * xy)) / ((xx + yy) * plane.area);
    return spread > 0 ? fresh_water_density * std::numbers::pi / 8 * std::sqrt(12 * spread) : 0;
}

/// Each m² of the waterplane resists its own rise with `damping`, and with a `mass` of water.
void add_waterplane(Loading& loading, const AreaMoments& plane, double mass, double damping,
                    const Twist& relative, double dt) {
    const double rise = relative.linear.z;
    const Vec3 spin = relative.angular;
    const auto tilting = [&](double weight) {
        return Mat3{
            {weight * Vec3{plane.yy, -plane.xy, 0}, weight * Vec3{-plane.xy, plane.xx, 0}, {}}};
    };
    const Vec3 lever{plane.y, -plane.x, 0};
    const double resisting = damping * dt;
    loading.impulse.z -= resisting * ((plane.area * rise) + dot(lever, spin));
    loading.twisting -= ((resisting * rise) * lever) + (tilting(resisting) * spin);
    loading.linear = loading.linear + diagonal((mass + resisting) * plane.area * upward);
    loading.angular = loading.angular + tilting((mass / 2) + resisting);
    loading.entrained += mass * plane.area;
}

}  // namespace

Loading load(const Hull& hull, const Twist& twist, const Immersion& wet, const Ambient& water,
             double gravity, double dt) {
    const auto& [solid, axes] = hull;
    const Vec3 each{1, 1, 1};
    const double mass = solid.density * solid.volume();
    Loading loading{.linear = diagonal(mass * each),
                    .angular = principal(axes, mass * solid.gyration()),
                    .impulse = (-mass * gravity * dt) * upward};
    if (wet.volume == 0) {
        return loading;
    }
    const double share = wet.volume / solid.volume();
    const Resistance deep = resistance_of(solid);
    const Twist relative{twist.linear - water.velocity, twist.angular - (water.spin * upward)};

    // Morison's equation: the water's acceleration acts on the displaced mass and the added mass.
    const Vec3 acceleration =
        water.acceleration - (gravity * Vec3{water.surface.slope_x, water.surface.slope_y, 0});
    const Mat3 added_mass = principal(axes, share * deep.added_mass);
    const double creeping = creeping_speed * std::sqrt(gravity * portable::cbrt(solid.volume()));
    const Vec3 slip = relative.at(wet.centroid);
    const Mat3 drag = principal(axes, (dt * share * (length(slip) + creeping)) * deep.drag);
    const Vec3 pressing =
        (dt * fresh_water_density * wet.volume) * (acceleration + (gravity * upward));
    const Vec3 dragging = -(drag * slip);
    const double turning = length(relative.angular) + (creeping / solid.radius());
    const Mat3 spin_drag = principal(axes, (dt * share * turning) * deep.spin_drag);

    loading.impulse += pressing + dragging + (added_mass * (dt * acceleration));
    loading.twisting = cross(wet.centroid, pressing + dragging) - (spin_drag * relative.angular);
    loading.linear = loading.linear + added_mass + drag;
    loading.angular = loading.angular + principal(axes, share * deep.added_inertia) + spin_drag;
    loading.entrained = added_mass[2].z;
    loading.drag_rate = (drag[0].x + drag[1].y) / (2 * dt * fresh_water_density * wet.volume);

    if (const AreaMoments& plane = wet.waterplane; plane.area > 0) {
        const double carried = (1 - share) * surface_mass(plane);
        const double stiffness = fresh_water_density * gravity / water.easing(plane.area);
        const double inertia = carried + ((mass + loading.entrained) / plane.area);
        const double damping = 2 * bobbing_damping * std::sqrt(stiffness * inertia);
        add_waterplane(loading, plane, carried, damping + (stiffness * dt), relative, dt);
    }
    return loading;
}

}  // namespace thalweg
