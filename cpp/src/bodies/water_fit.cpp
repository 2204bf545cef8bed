#include "bodies/water_fit.hpp"

namespace thalweg {

namespace {

/// A bore is a step, but a body on it rides no steeper slope than this.
constexpr double steepest = 0.5;
/// In a tight tank, the surface follows a sinking body by at most this share of its draught.
constexpr double most_swell = 0.85;
/// In half widths. It leaves about a quarter of the weight on a square footprint.
constexpr double blur = 3;

}  // namespace

WaterFit::WaterFit(const Hull& hull, const Grid& grid)
    : cell_(std::max(grid.dx, grid.dy)),
      cell_area_(grid.cell_area()),
      thickness_(hull.solid.thickness()) {
    const auto [lengthwise, crosswise, half_length, half_width] = hull.footprint();
    area_ = 4 * half_length * half_width;
    // Most of the water round a slender body is at its sides, so its ends need less blur.
    const double size = std::max(std::sqrt(half_length * half_width), half_length / 2);
    length_ = {lengthwise, std::max(half_length, cell_), (blur * size) + cell_};
    width_ = {crosswise, std::max(half_width, cell_), (blur * half_width) + cell_};
}

Ambient WaterFit::ambient(double displacement) const {
    if (std::isinf(ceiling_)) {
        return {};
    }
    const Vec3 mean = level_.mean();
    // Where a wall or a bank cuts the weights short, their whole spread still counts. Across a
    // narrow channel the body would otherwise feel little but its own tilt.
    const auto slope_of = [&](const WeightedSum& tilt, const Side& side, std::size_t axis) {
        const Vec3 covariance = (1 / level_.weight) * (tilt.sum - (tilt.weight * mean));
        const double spread = std::max(covariance[axis], side.half * side.half / 3);
        return std::clamp(covariance.z / spread, -steepest, steepest);
    };
    const Vec3 own{slope_of(length_tilt_, length_, 0), slope_of(width_tilt_, width_, 1), 0};
    const Vec3 slope = (own.x * length_.direction) + (own.y * width_.direction);
    const double height = std::min(mean.z - dot(own, mean), ceiling_);
    const double swell =
        std::min(near_.mean().x / (level_.weight * cell_area_), most_swell / area_);

    const Vec3 middle = Vec3{1, 1, 0} * mass_.mean();
    const Vec3 flow = (1 / mass_.weight) * momentum_;
    const double gyration = (inertia_ / mass_.weight) - dot(middle, middle);
    return {.is_wet = true,
            .surface = {height - (swell * displacement), slope.x, slope.y},
            .swell = swell,
            .unlifted_level = mean.z - (lift_ / level_.weight),
            .velocity = {flow.x, flow.y, 0},
            .spin = (flow.z - cross(middle, flow).z) / std::max(gyration, cell_area_ / 12)};
}

}  // namespace thalweg
