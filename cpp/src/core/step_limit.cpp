#include "core/step_limit.hpp"

#include <algorithm>
#include <cmath>

namespace thalweg {

namespace {

/// The Coriolis force may turn the flow by this many radians in a step.
constexpr double largest_turn = 0.1;
/// A step applies mean rates, so it must be short enough, in seconds, to see rain overtake a loss.
constexpr double longest_contest = 60;

}  // namespace

double forced_step(double speed, const ForcingBounds& bounds, double reach, double gravity) {
    const double squared = (speed * speed) + (gravity * bounds.head);
    const double growth = gravity * bounds.rise;
    // Each term alone bounds dt from above, and the sum is convex: Newton's method descends to it.
    double dt = std::min({reach / std::sqrt(squared), std::cbrt(reach * reach / growth),
                          std::sqrt(reach / bounds.acceleration)});
    for (int iteration = 0; iteration < 4 && std::isnormal(dt); ++iteration) {
        const double wave = std::sqrt(squared + (growth * dt));
        const double quickening = wave > 0 ? growth * dt / (2 * wave) : 0;
        dt -= ((dt * (wave + (bounds.acceleration * dt))) - reach) /
              (wave + quickening + (2 * bounds.acceleration * dt));
    }
    dt = std::min(dt, largest_turn / bounds.turning);
    return bounds.rise > 0 && bounds.drains && bounds.ramps ? std::min(dt, longest_contest) : dt;
}

}  // namespace thalweg
