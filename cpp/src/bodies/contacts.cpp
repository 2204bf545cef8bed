#include "bodies/contacts.hpp"

#include <utility>

namespace thalweg {

namespace {

constexpr int most_rounds = 40;
/// The rounds end when none changes a speed by more than this, in m/s.
constexpr double settled_speed = 1e-7;
/// The share of an overlap that a step undoes.
constexpr double undone = 0.5;

using Kind = Twist Mover::*;

Vec3 relative(const Contact& contact, Kind kind) {
    return (contact.first->*kind).at(contact.touch.point) -
           (contact.second->*kind).at(contact.second_arm);
}

/// The change in relative speed along a unit `direction` from a unit impulse along it.
double compliance(const Contact& contact, Vec3 direction) {
    const auto of = [&](const Mover& mover, Vec3 arm) {
        const Vec3 torque = cross(arm, direction);
        return dot(direction, mover.per_mass * direction) + dot(torque, mover.per_inertia * torque);
    };
    return of(*contact.first, contact.touch.point) + of(*contact.second, contact.second_arm);
}

void push(const Contact& contact, Kind kind, Vec3 impulse) {
    const auto give = [&](Mover& mover, Vec3 arm, Vec3 share) {
        (mover.*kind).linear += mover.per_mass * share;
        (mover.*kind).angular += mover.per_inertia * cross(arm, share);
    };
    give(*contact.first, contact.touch.point, impulse);
    give(*contact.second, contact.second_arm, -impulse);
}

/// Brings the parting speed up to `least`, with a `total` impulse that never pulls. Like `rub`, it
/// returns the change in speed.
double press(const Contact& contact, Kind kind, double least, double& total) {
    const Vec3 normal = contact.touch.normal;
    const double yielding = compliance(contact, normal);
    if (!(yielding > 0)) {
        return 0;
    }
    const double wanted = (least - dot(relative(contact, kind), normal)) / yielding;
    const double added = std::max(wanted, -total);
    total += added;
    push(contact, kind, added * normal);
    return std::abs(added) * yielding;
}

double rub(Contact& contact) {
    const Vec3 normal = contact.touch.normal;
    const Vec3 velocity = relative(contact, &Mover::twist);
    const Vec3 sliding = velocity - (dot(velocity, normal) * normal);
    const double limit = contact.friction * contact.pressed;
    if (length(sliding) < 1e-12 || (limit == 0 && length(contact.rubbed) == 0)) {
        return 0;
    }
    const double yielding = compliance(contact, unit(sliding));
    Vec3 total = contact.rubbed - ((1 / yielding) * sliding);
    total = length(total) > limit ? limit * unit(total) : total;
    const Vec3 added = total - std::exchange(contact.rubbed, total);
    push(contact, &Mover::twist, added);
    return length(added) * yielding;
}

template <class Relax>
void relax_all(std::span<Contact> contacts, Relax relax) {
    double change = 1;
    for (int round = 0; round < most_rounds && change > settled_speed; ++round) {
        change = 0;
        for (Contact& contact : contacts) {
            change = std::max(change, relax(contact));
        }
    }
}

}  // namespace

void resolve(std::span<Contact> contacts, double dt) {
    // A gap may close in this step, and no more.
    relax_all(contacts, [&](Contact& contact) {
        const double least = -std::max(contact.touch.gap, 0.0) / dt;
        const double change = press(contact, &Mover::twist, least, contact.pressed);
        return std::max(change, rub(contact));
    });
    relax_all(contacts, [&](Contact& contact) {
        const double overlap = -contact.touch.gap - contact.slack;
        return press(contact, &Mover::nudge, undone * overlap / dt, contact.nudged);
    });
    for (const Contact& contact : contacts) {
        if (contact.pressed > 0) {
            contact.first->is_touching = contact.second->is_touching = true;
        }
    }
}

}  // namespace thalweg
