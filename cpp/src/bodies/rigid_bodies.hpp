#pragma once

#include <span>
#include <vector>

#include "bodies/rigid_body.hpp"

namespace thalweg {

/// Moves bodies through the water that it is told of. It knows no solver.
class RigidBodies {
public:
    explicit RigidBodies(double gravity) : gravity_(gravity) {}

    [[nodiscard]] std::span<RigidBody> all() { return bodies_; }
    [[nodiscard]] std::span<const RigidBody> all() const { return bodies_; }

    /// Throws std::invalid_argument unless it is a real solid in the domain.
    [[nodiscard]] static RigidBody create(const Body& body, const Ground& ground, double time);
    /// A body with no height is first set afloat in its `water`, or on the ground.
    void add(RigidBody rigid, const Ground& ground);

    /// No body crosses more than `reach` metres in it.
    [[nodiscard]] double longest_step(double reach) const;
    /// Takes as many steps of its own as the bodies need, in the `water` of each.
    void advance(const Ground& ground, double from, double to);

    /// Throws SimulationError if a body's motion is no longer finite.
    void check(double time) const;

    static constexpr std::size_t saved_width = 23;
    [[nodiscard]] std::vector<double> saved() const;
    /// Throws std::invalid_argument unless these are finite rows for the bodies.
    void restore(std::span<const double> saved);

private:
    [[nodiscard]] double own_step(const Solid& solid) const;
    void accelerate(RigidBody& rigid, const Hull& hull, Mover& mover, double end, double dt) const;
    void meet_ground(std::size_t body, double margin, const Ground& ground);
    void find_contacts(const Ground& ground, double dt);
    void meet(std::size_t first, std::size_t second, const Ground& ground);
    void move(RigidBody& rigid, const Hull& hull, const Mover& mover, const Ground& ground,
              double dt) const;

    double gravity_;
    std::vector<RigidBody> bodies_;

    /// Working space. The last mover is the ground.
    std::vector<Hull> hulls_;
    std::vector<Mover> movers_;
    std::vector<double> margins_;
    std::vector<ContactPoint> touches_;
    std::vector<Contact> contacts_;
};

}  // namespace thalweg
