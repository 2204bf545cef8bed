#pragma once

#include <limits>

#include "bodies/forces.hpp"

namespace thalweg {

/// Fits a plane surface and a rigid flow to the wet cells in and round a footprint.
///
/// The surface under a body holds the body's own displacement, so with that alone any draught
/// would suit. The weights are therefore the footprint, blurred. The blur is a triangle, which
/// turns no wave upside down: a body feels each wave with the sign with which it makes it, and so
/// can only take energy from it. With a plain mean over a wider patch, bodies bob for ever.
class WaterFit {
public:
    WaterFit(const Hull& hull, const Grid& grid);

    /// No cell counts that is further than this along x or y.
    [[nodiscard]] Vec3 reach() const {
        return (length_.reach() * abs(length_.direction)) +
               (width_.reach() * abs(width_.direction));
    }

    /// `surface` is a cell's, from the body's centre.
    [[gnu::always_inline]] void add(Vec3 surface, double depth, double displaced, Vec3 velocity) {
        const Vec3 own{dot(surface, length_.direction), dot(surface, width_.direction), surface.z};
        if (std::abs(own.x) >= length_.reach() || std::abs(own.y) >= width_.reach()) {
            return;
        }
        const auto [along, along_lever] = length_.weights(own.x);
        const auto [across, across_lever] = width_.weights(own.y);
        // Films have little say, so rain on a bank does not tilt the surface.
        const double wetness = std::min({depth + displaced, thickness_, 20 * depth});
        const double weight = along * across * wetness;
        level_.add(weight, own);
        length_tilt_.add(along_lever * across * wetness, own);
        width_tilt_.add(along * across_lever * wetness, own);
        lift_ += weight * displaced;
        if (std::abs(own.x) < length_.half + cell_ && std::abs(own.y) < width_.half + cell_) {
            ceiling_ = std::max(ceiling_, surface.z + depth);
            // Before the body displaces anything, the cells near it count alike.
            near_.add(displaced + (1e-9 * thickness_), {weight, 0, 0});
        }
        const double mass = along * across * depth;
        const Vec3 arm{surface.x, surface.y, 0};
        mass_.add(mass, {arm.x, arm.y, depth + displaced});
        momentum_ += mass * Vec3{velocity.x, velocity.y, cross(arm, velocity).z};
        inertia_ += mass * dot(arm, arm);
    }

    /// Its heights are measured from the centre of the body, which now has this `displacement`.
    [[nodiscard]] Ambient ambient(double displacement) const;
    [[nodiscard]] double depth() const { return mass_.mean().z; }

private:
    /// One direction of the footprint.
    struct Side {
        Vec3 direction;
        double half = 0;
        double blur = 0;
        double per_blur = 1 / blur;

        [[nodiscard]] double reach() const { return half + blur; }

        /// 1 and s, for s within `half` of 0, each blurred.
        [[nodiscard]] std::array<double, 2> weights(double s) const {
            // The triangle's first and second integrals.
            const auto integrals = [&](double offset) {
                // Clamped to ±1, with no branch to guess wrong.
                const double scaled = offset * per_blur;
                const double t = (std::abs(scaled + 1) - std::abs(scaled - 1)) / 2;
                const double once = t - (t * std::abs(t) / 2);
                return std::array{
                    once, (offset * once) - (blur * t * t * (0.5 - (std::abs(t) * (1.0 / 3))))};
            };
            const auto low = integrals(s + half);
            const auto high = integrals(s - half);
            return {low[0] - high[0], (low[1] - high[1]) - (half * (low[0] + high[0]))};
        }
    };

    struct WeightedSum {
        double weight = 0;
        Vec3 sum;

        void add(double share, Vec3 value) {
            weight += share;
            sum += share * value;
        }
        [[nodiscard]] Vec3 mean() const { return (1 / weight) * sum; }
    };

    double cell_;
    double cell_area_;
    double thickness_;
    double area_;
    Side length_;
    Side width_;

    /// Water that is not beside the body, such as a lake behind a dyke, cannot lift it above this.
    double ceiling_ = -std::numeric_limits<double>::infinity();
    WeightedSum level_;
    WeightedSum length_tilt_;
    WeightedSum width_tilt_;
    WeightedSum near_;
    WeightedSum mass_;
    double lift_ = 0;
    /// Its upward part is the angular momentum.
    Vec3 momentum_;
    double inertia_ = 0;
};

}  // namespace thalweg
