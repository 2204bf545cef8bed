#include "bodies/rigid_bodies.hpp"

namespace thalweg {

namespace {

/// The share of a body's thickness by which it may overlap, and within which it counts as touching.
constexpr double slack = 2e-3;

}  // namespace

void RigidBodies::meet(std::size_t first, std::size_t second, const Ground& ground) {
    const RigidBody& a = bodies_[first];
    const RigidBody& b = bodies_[second];
    const Vec3 offset = ground.nearest(b.state.motion.position - a.state.motion.position);
    const double margin = margins_[first] + margins_[second];
    if (length(offset) > a.body->solid.radius() + b.body->solid.radius() + margin ||
        (a.is_guided() && b.is_guided())) {
        return;
    }
    touches_.clear();
    touch_other(hulls_[first], hulls_[second], offset, margin, touches_);
    const Solid& thinner = std::ranges::min(a.body->solid, b.body->solid, {}, &Solid::thickness);
    for (const ContactPoint& touch : touches_) {
        contacts_.push_back({.first = &movers_[first],
                             .second = &movers_[second],
                             .touch = touch,
                             .second_arm = touch.point - offset,
                             .friction = std::min(a.body->solid.friction, b.body->solid.friction),
                             .slack = slack * thinner.thickness()});
    }
}

void RigidBodies::meet_ground(std::size_t body, double margin, const Ground& ground) {
    const RigidBody& rigid = bodies_[body];
    const Solid& solid = rigid.body->solid;
    touches_.clear();
    touch_ground(hulls_[body], rigid.state.motion.position, ground, margin, !rigid.is_guided(),
                 touches_);
    for (ContactPoint touch : touches_) {
        // A body on a path steps up a slope, and is not thrown by it.
        touch.normal = rigid.is_guided() ? upward : touch.normal;
        contacts_.push_back({.first = &movers_[body],
                             .second = &movers_.back(),
                             .touch = touch,
                             .friction = rigid.is_guided() ? 0 : solid.friction,
                             .slack = slack * solid.thickness()});
    }
}

void RigidBodies::find_contacts(const Ground& ground, double dt) {
    struct Extent {
        double west;
        double east;
        std::size_t body;
    };
    std::vector<Extent> extents;
    contacts_.clear();
    margins_.resize(bodies_.size());
    for (std::size_t k = 0; k < bodies_.size(); ++k) {
        const RigidBody& rigid = bodies_[k];
        const Solid& solid = rigid.body->solid;
        const auto& [velocity, spin] = movers_[k].twist;
        const double travel = (length(velocity) + (length(spin) * solid.radius())) * dt;
        if (rigid.state.has_left || !std::isfinite(travel)) {
            continue;
        }
        const double room = std::max(solid.radius(), ground.grid().finest_spacing());
        margins_[k] = std::min(travel, room) + (slack * solid.thickness());
        const Vec3 position = rigid.state.motion.position;
        const double reach = hulls_[k].reach({1, 0, 0}) + margins_[k];
        extents.push_back({position.x - reach, position.x + reach, k});
    }
    // Sweep from west to east, and on round the grid if it repeats.
    std::ranges::sort(extents, {}, [](const Extent& e) { return std::pair(e.west, e.body); });
    const std::size_t count = extents.size();
    const double period = ground.periods().x;
    for (std::size_t k = 0; k < count; ++k) {
        for (std::size_t n = k + 1; n < (period > 0 ? k + count : count); ++n) {
            const Extent& other = extents[n < count ? n : n - count];
            if (other.west + (n < count ? 0 : period) > extents[k].east) {
                break;
            }
            meet(extents[k].body, other.body, ground);
        }
    }
    // A body that is struck may go as far as what strikes it, so it looks that far for the ground.
    std::vector<double> margins = margins_;
    for (const Contact& contact : contacts_) {
        const auto a = static_cast<std::size_t>(contact.first - movers_.data());
        const auto b = static_cast<std::size_t>(contact.second - movers_.data());
        margins[a] = std::max(margins[a], margins_[a] + margins_[b]);
        margins[b] = std::max(margins[b], margins_[a] + margins_[b]);
    }
    const auto between_bodies = std::ssize(contacts_);
    std::ranges::sort(extents, {}, &Extent::body);
    for (const Extent& extent : extents) {
        meet_ground(extent.body, margins[extent.body], ground);
    }
    std::ranges::rotate(contacts_, contacts_.begin() + between_bodies);  // the ground's come first
}

}  // namespace thalweg
