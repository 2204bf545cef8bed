#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "bodies/forces.hpp"

namespace thalweg {

/// A body, and all that it remembers between steps.
struct Floater {
    std::shared_ptr<const Body> body;
    BodyState state;
    double entrained = 0;
    /// The direction of travel that a body on a path has turned to, in radians.
    double heading = 0;
    /// The surface's two slopes and its unlifted level at the start of the last step, NaN if it was
    /// dry; and the rates at which they change.
    Vec3 surface{NAN, NAN, NAN};
    Vec3 surface_rate;

    /// These last for one step.
    Ambient water;
    double grip = 0;

    [[nodiscard]] Hull hull() const { return {body->solid, state.motion.rotation.axes()}; }
    [[nodiscard]] bool is_guided() const { return !body->path.times.empty(); }
    /// Takes the water for the next step, `elapsed` seconds after the last. Its rates are smoothed
    /// over a time `settling`, or a sliver of a step would make them mere rounding.
    void feel(const Ambient& sensed, double elapsed, double settling);
    /// Carries the surface on at those rates.
    void foresee(double seconds);
    /// With its own swell. The waterline is measured from the body's centre.
    [[nodiscard]] std::pair<Immersion, Waterline> immersion(const Hull& turned) const;
};

/// Moves bodies through the water that it is told of. It knows no solver.
class Fleet {
public:
    explicit Fleet(double gravity) : gravity_(gravity) {}

    [[nodiscard]] std::span<Floater> floaters() { return floaters_; }
    [[nodiscard]] std::span<const Floater> floaters() const { return floaters_; }

    /// Throws std::invalid_argument unless it is a real solid in the domain.
    [[nodiscard]] static Floater launch(const Body& body, const Ground& ground, double time);
    /// A body with no height is first set afloat in its `water`, or on the ground.
    void add(Floater floater, const Ground& ground);

    /// No body crosses more than `reach` metres in it.
    [[nodiscard]] double longest_step(double reach) const;
    /// Takes as many steps of its own as the bodies need, in the `water` of each.
    void advance(const Ground& ground, double from, double to);

    static constexpr std::size_t saved_width = 23;
    [[nodiscard]] std::vector<double> saved() const;
    /// Throws std::invalid_argument unless these are finite rows for the bodies.
    void restore(std::span<const double> saved);

private:
    [[nodiscard]] double own_step(const Solid& solid) const;
    void accelerate(Floater& floater, const Hull& hull, Mover& mover, double end, double dt) const;
    void find_contacts(const Ground& ground, double dt);
    void meet(std::size_t first, std::size_t second, const Ground& ground);
    void move(Floater& floater, const Hull& hull, const Mover& mover, const Ground& ground,
              double dt) const;

    double gravity_;
    std::vector<Floater> floaters_;

    /// Working space. The last mover is the ground.
    std::vector<Hull> hulls_;
    std::vector<Mover> movers_;
    std::vector<double> margins_;
    std::vector<Touch> touches_;
    std::vector<Contact> contacts_;
};

}  // namespace thalweg
