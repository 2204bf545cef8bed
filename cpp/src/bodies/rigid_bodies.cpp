#include "bodies/rigid_bodies.hpp"

#include <functional>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "thalweg/core/model.hpp"
#include "thalweg/portable/elementary.hpp"

namespace thalweg {

namespace {

/// A body takes up to this many steps at rest, and four times as many at speed, in the water's one.
constexpr double most_steps = 256;
/// A sphere on the ground loses its spin at this share of √(g / radius).
constexpr double rolling_loss = 0.02;

Vec3 point_on(const Path& path, double time) {
    const auto passed =
        static_cast<std::size_t>(std::ranges::upper_bound(path.times, time) - path.times.begin());
    if (passed == 0 || passed == path.times.size()) {
        return passed == 0 ? path.points.front() : path.points.back();
    }
    const std::size_t last = passed - 1;
    const double share = (time - path.times[last]) / (path.times[passed] - path.times[last]);
    return path.points[last] + (share * (path.points[passed] - path.points[last]));
}

/// Puts a body at its path's start, headed along the first leg that goes anywhere.
void join_path(RigidBody& rigid, double time) {
    const Path& path = rigid.body->path;
    Motion& motion = rigid.state.motion;
    motion.position = point_on(path, time);
    for (std::size_t k = 1; k < path.times.size(); ++k) {
        const Vec3 leg = path.points[k] - path.points[k - 1];
        if (path.times[k] > time && (leg.x != 0 || leg.y != 0)) {
            rigid.heading = portable::atan2(leg.y, leg.x);
            const double pace =
                path.times[k - 1] <= time ? 1 / (path.times[k] - path.times[k - 1]) : 0;
            motion.velocity = pace * leg;
            return;
        }
    }
}

/// The path takes the place of the forces, and the body turns to it within about its own length.
void follow_path(RigidBody& rigid, const Loading& loading, Mover& mover, double end, double dt) {
    const Body& body = *rigid.body;
    Vec3 velocity = (1 / dt) * (point_on(body.path, end) - rigid.state.motion.position);
    if (!body.has_heights) {
        mover.per_mass = diagonal((1 / loading.linear[2].z) * upward);
        velocity.z = mover.twist.linear.z + (mover.per_mass * loading.impulse).z;
    }
    const double travel = portable::hypot(velocity.x, velocity.y) * dt;
    const double astray = std::remainder(portable::atan2(velocity.y, velocity.x) - rigid.heading,
                                         2 * std::numbers::pi);
    const double turn = -astray * portable::expm1(-2 * travel / body.solid.radius());
    rigid.heading += turn;
    mover.twist = {velocity, (turn / dt) * upward};
}

template <class Self, class Visit>
void each_saved(Self& rigid, Visit visit) {
    auto& motion = rigid.state.motion;
    for (auto* vector : {&motion.position, &motion.rotation.v, &motion.velocity, &motion.spin,
                         &rigid.surface_rate}) {
        visit(vector->x);
        visit(vector->y);
        visit(vector->z);
    }
    for (auto* value :
         {&motion.rotation.w, &rigid.state.displacement, &rigid.entrained, &rigid.heading}) {
        visit(*value);
    }
}

}  // namespace

RigidBody RigidBodies::create(const Body& body, const Ground& ground, double time) {
    const auto& [times, points] = body.path;
    const bool is_real = body.solid.thickness() > 0 && body.solid.density > 0 &&
                         body.solid.friction >= 0 &&
                         std::isfinite(body.solid.density * body.solid.volume());
    if (!is_real) {
        throw std::invalid_argument("a body needs a finite size and density, both above 0");
    }
    if (times.size() != points.size() ||
        std::ranges::adjacent_find(times, std::greater_equal{}) != times.end()) {
        throw std::invalid_argument("a path needs rising times, and a point for each");
    }
    RigidBody rigid{.body = std::make_shared<const Body>(body), .state = {.motion = body.start}};
    if (rigid.is_guided()) {
        join_path(rigid, time);
    }
    if (!ground.holds(rigid.state.motion.position) && !rigid.is_guided()) {
        throw std::invalid_argument("a body must start inside the domain");
    }
    return rigid;
}

void RigidBodies::add(RigidBody rigid, const Ground& ground) {
    const Hull hull = rigid.hull();
    Vec3& position = rigid.state.motion.position;
    if (!rigid.body->has_heights) {
        rigid.water.swell = 0;
        const double radius = hull.solid.radius();
        double low = ground.bed(ground.row_at(position.y), ground.column_at(position.x));
        low = std::isnan(low) ? 0 : low;
        // No body stands higher above its own cell than a cliff that it leans on.
        double high = std::max(low, rigid.water.surface.height) + (4 * radius);
        for (int halving = 0; halving < 50; ++halving) {
            position.z = (low + high) / 2;
            touches_.clear();
            touch_ground(hull, position, ground, 0, false, touches_);
            const bool floats = rigid.immersion(hull).first.volume * fresh_water_density >
                                hull.solid.density * hull.solid.volume();
            (floats || !touches_.empty() ? low : high) = position.z;
        }
    }
    bodies_.push_back(std::move(rigid));
}

double RigidBodies::own_step(const Solid& solid) const {
    return 0.25 * std::sqrt(solid.thickness() / gravity_);
}

double RigidBodies::longest_step(double reach) const {
    double longest = std::numeric_limits<double>::infinity();
    for (const RigidBody& rigid : bodies_) {
        if (!rigid.state.has_left) {
            const Vec3 velocity = rigid.state.motion.velocity;
            longest = std::min({longest, most_steps * own_step(rigid.body->solid),
                                reach / length({velocity.x, velocity.y, 0})});
        }
    }
    return longest;
}

void RigidBodies::advance(const Ground& ground, double from, double to) {
    double count = 1;
    for (const RigidBody& rigid : bodies_) {
        const Solid& solid = rigid.body->solid;
        const Motion& motion = rigid.state.motion;
        const double speed = length(motion.velocity) + (length(motion.spin) * solid.radius());
        const double room = std::min(solid.thickness(), ground.grid().finest_spacing()) / 2;
        const double needed = (to - from) / std::min(own_step(solid), room / speed);
        count = rigid.state.has_left ? count : std::max(count, std::ceil(needed));
    }
    const int steps = static_cast<int>(std::min(count, 4 * most_steps));
    const double dt = (to - from) / steps;
    for (int step = 1; step <= steps; ++step) {
        hulls_.clear();
        movers_.assign(bodies_.size() + 1, {});
        for (std::size_t k = 0; k < bodies_.size(); ++k) {
            hulls_.push_back(bodies_[k].hull());
            if (!bodies_[k].state.has_left) {
                accelerate(bodies_[k], hulls_[k], movers_[k], from + (step * dt), dt);
            }
        }
        find_contacts(ground, dt);
        resolve(contacts_, dt);
        for (std::size_t k = 0; k < bodies_.size(); ++k) {
            if (!bodies_[k].state.has_left) {
                move(bodies_[k], hulls_[k], movers_[k], ground, dt);
            }
        }
    }
}

void RigidBodies::accelerate(RigidBody& rigid, const Hull& hull, Mover& mover, double end,
                             double dt) const {
    mover.twist = {rigid.state.motion.velocity, rigid.state.motion.spin};
    const Immersion wet = rigid.immersion(hull).first;
    Loading loading = load(hull, mover.twist, wet, rigid.water, gravity_, dt);
    // A body that falls in shares its momentum with the water that it gathers.
    const double sinking = rigid.water.velocity.z - mover.twist.linear.z;
    if (sinking > 0 && loading.entrained > rigid.entrained) {
        const double mass = hull.solid.density * hull.solid.volume();
        mover.twist.linear.z +=
            sinking * (loading.entrained - rigid.entrained) / (mass + loading.entrained);
        loading = load(hull, mover.twist, wet, rigid.water, gravity_, dt);
    }
    rigid.entrained = loading.entrained;
    rigid.drag_rate = loading.drag_rate;
    if (rigid.is_guided()) {
        follow_path(rigid, loading, mover, end, dt);
        return;
    }
    mover.per_mass = symmetric_inverse(loading.linear);
    mover.per_inertia = symmetric_inverse(loading.angular);
    mover.twist.linear += mover.per_mass * loading.impulse;
    mover.twist.angular += mover.per_inertia * loading.twisting;
}

void RigidBodies::move(RigidBody& rigid, const Hull& hull, const Mover& mover, const Ground& ground,
                       double dt) const {
    Motion& motion = rigid.state.motion;
    const Vec3 before = motion.position;
    const bool flies = rigid.entrained == 0 && !mover.is_touching && !rigid.is_guided();
    // The mean of the two velocities is exact in free fall.
    const Vec3 travel = flies ? 0.5 * (motion.velocity + mover.twist.linear) : mover.twist.linear;
    motion.position += dt * (travel + mover.nudge.linear);
    motion.rotation = motion.rotation.turned(dt * (mover.twist.angular + mover.nudge.angular));
    motion.velocity = mover.twist.linear;
    motion.spin = mover.twist.angular;
    rigid.extrapolate(dt);
    if (rigid.is_guided()) {
        return;
    }
    const Vec3 gyration = hull.solid.gyration();
    if (hull.solid.is_box()) {
        // Turning keeps the angular momentum, and must give no energy.
        const Vec3 momentum = principal(hull.axes, gyration) * motion.spin;
        const Vec3 inverse{1 / gyration.x, 1 / gyration.y, 1 / gyration.z};
        const Vec3 spin = principal(motion.rotation.axes(), inverse) * momentum;
        const double gain = dot(spin, momentum) / dot(motion.spin, momentum);
        motion.spin = gain > 1 ? (1 / std::sqrt(gain)) * spin : spin;
    } else if (mover.is_touching) {
        const double loss = rolling_loss * std::sqrt(gravity_ / hull.solid.half.x) * dt;
        motion.spin = (1 / (1 + loss)) * motion.spin;
    }
    if (!std::isfinite(length(motion.position))) {
        motion.position = before;
        motion.velocity.z = NAN;
    } else if (ground.holds(motion.position)) {
        motion.position = ground.on_grid(motion.position);
    } else if (ground.has_exit(ground.row_at(before.y), ground.column_at(before.x))) {
        rigid.state.has_left = true;
    } else {
        // Nothing, however hard it is squeezed, passes through a wall.
        motion.position = {before.x, before.y, motion.position.z};
        motion.velocity = motion.velocity.z * upward;
    }
}

void RigidBodies::check(double time) const {
    for (std::size_t k = 0; k < bodies_.size(); ++k) {
        const Motion& motion = bodies_[k].state.motion;
        if (!std::isfinite(length(motion.velocity) + length(motion.spin))) {
            std::ostringstream message;
            message.precision(10);
            message << "at t = " << time << " s, x = " << motion.position.x
                    << " m, y = " << motion.position.y << " m, the motion of body " << k
                    << " is no longer finite; check its size, its density and the flow there";
            throw SimulationError(message.str());
        }
    }
}

std::vector<double> RigidBodies::saved() const {
    std::vector<double> rows;
    for (const RigidBody& rigid : bodies_) {
        each_saved(rigid, [&](double value) { rows.push_back(value); });
        rows.insert(rows.end(), {rigid.surface.x, rigid.surface.y, rigid.surface.z,
                                 rigid.state.has_left ? 1.0 : 0.0});
    }
    return rows;
}

void RigidBodies::restore(std::span<const double> saved) {
    auto next = saved.begin();
    for (RigidBody& rigid : bodies_) {
        each_saved(rigid, [&](double& value) {
            value = *next++;
            if (!(std::abs(value) < 1e12)) {
                throw std::invalid_argument("the checkpoint's bodies are not finite");
            }
        });
        rigid.surface = {next[0], next[1], next[2]};
        next += 3;
        rigid.state.has_left = *next++ != 0;
    }
}

}  // namespace thalweg
