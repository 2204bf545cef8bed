// Between a body and the grid's cells: the water that it feels, and the room that it takes.
#pragma once

#include <limits>
#include <utility>
#include <vector>

#include "bodies/forces.hpp"

namespace thalweg {

/// Fits a plane surface and a rigid flow to the wet cells in and round a footprint.
///
/// The surface under a body holds the body's own displacement, so with that alone any draught
/// would suit. So the weights are the footprint, blurred. The blur is a triangle, which turns no
/// wave upside down: a body feels each wave with the sign with which it makes it, and so can only
/// take energy from it. With a plain mean over a wider patch, bodies bob for ever.
class WaterFit {
public:
    WaterFit(const Hull& hull, const Grid& grid);

    /// No cell counts that is further than this along x or y.
    [[nodiscard]] Vec3 reach() const {
        return (length_ * abs(print_.lengthwise)) + (width_ * abs(print_.crosswise));
    }

    /// `surface` is a cell's, from the body's centre.
    void add(Vec3 surface, double depth, double displaced, Vec3 velocity) {
        const double along = std::abs(dot(surface, print_.lengthwise));
        const double across = std::abs(dot(surface, print_.crosswise));
        if (along >= length_ || across >= width_) {
            return;
        }
        if (along < print_.half_length + near_ && across < print_.half_width + near_) {
            ceiling_ = std::max(ceiling_, surface.z + depth);
        }
        const double share = blurred(along, print_.half_length, per_length_blur_) *
                             blurred(across, print_.half_width, per_width_blur_);
        // Films have little say, so rain on a bank does not tilt the surface.
        const double weight = share * std::min({depth + displaced, thickness_, 20 * depth});
        weight_ += weight;
        surface_ += weight * surface;
        by_x_ += (weight * surface.x) * surface;
        by_y_ += (weight * surface.y) * surface;
        const double mass = share * share * depth;
        const Vec3 arm{surface.x, surface.y, 0};
        mass_ += mass;
        depths_ += mass * (depth + displaced);
        moment_ += mass * arm;
        momentum_ += mass * velocity;
        swirl_ += mass * cross(arm, velocity).z;
        inertia_ += mass * dot(arm, arm);
    }

    /// Its surface is measured from the body's centre.
    [[nodiscard]] Ambient ambient() const;
    [[nodiscard]] double depth() const { return depths_ / mass_; }

private:
    /// 1 within `half` of 0, blurred by a triangle.
    static double blurred(double place, double half, double per_blur) {
        const auto edge = [](double offset) {
            const double t = std::clamp(offset, -1.0, 1.0);
            return t - (t * std::abs(t) / 2);
        };
        return edge((place + half) * per_blur) - edge((place - half) * per_blur);
    }

    Footprint print_;
    double cell_;
    double near_;
    double per_length_blur_;
    double per_width_blur_;
    double length_;
    double width_;
    double thickness_;

    /// Water that is not beside the body, such as a lake behind a dyke, cannot lift it above this.
    double ceiling_ = -std::numeric_limits<double>::infinity();
    double weight_ = 0;
    Vec3 surface_;
    Vec3 by_x_;
    Vec3 by_y_;
    double mass_ = 0;
    double depths_ = 0;
    Vec3 moment_;
    Vec3 momentum_;
    double swirl_ = 0;
    double inertia_ = 0;
};

/// Shares the `wet` volume among the domain's cells. Fills `patch` with a thickness for each cell
/// of a window, row after row, and returns the window's rows and columns.
std::pair<Span, Span> spread(const Hull& hull, Vec3 centre, const Waterline& surface,
                             const Immersion& wet, const Ground& ground,
                             std::vector<double>& patch);

}  // namespace thalweg
