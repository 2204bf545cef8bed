#include "bodies/water_fit.hpp"

namespace thalweg {

namespace {

/// A bore is a step, but a body on it rides no steeper slope than this.
constexpr double steepest = 0.5;
/// In half widths. It leaves about a third of the weight on a square footprint.
constexpr double blur = 2.5;

}  // namespace

WaterFit::WaterFit(const Hull& hull, const Grid& grid)
    : print_(hull.footprint()),
      cell_(std::max(grid.dx, grid.dy)),
      near_(1.5 * cell_),
      per_length_blur_(1 / ((blur * std::sqrt(print_.half_length * print_.half_width)) + (2 * cell_))),
      per_width_blur_(1 / ((blur * print_.half_width) + (2 * cell_))),
      length_(print_.half_length + (1 / per_length_blur_)),
      width_(print_.half_width + (1 / per_width_blur_)),
      thickness_(hull.solid.thickness()) {}

Ambient WaterFit::ambient() const {
    if (std::isinf(ceiling_)) {
        return {};
    }
    const Vec3 mean = (1 / weight_) * surface_;
    // A stream one cell wide has no slope across it; the ridge keeps that 0.
    const double ridge = 0.01 * cell_ * cell_;
    const Vec3 x = ((1 / weight_) * by_x_) - (mean.x * mean) + Vec3{ridge, 0, 0};
    const Vec3 y = ((1 / weight_) * by_y_) - (mean.y * mean) + Vec3{0, ridge, 0};
    const double determinant = (x.x * y.y) - (x.y * x.y);
    Waterline surface{
        .slope_x = std::clamp(((x.z * y.y) - (y.z * x.y)) / determinant, -steepest, steepest),
        .slope_y = std::clamp(((y.z * x.x) - (x.z * x.y)) / determinant, -steepest, steepest)};
    surface.height = std::min(mean.z - surface.at(mean.x, mean.y), ceiling_);

    const Vec3 middle = (1 / mass_) * moment_;
    const Vec3 velocity = (1 / mass_) * momentum_;
    const double spin = ((swirl_ / mass_) - cross(middle, velocity).z) /
                        ((inertia_ / mass_) - dot(middle, middle) + ridge);
    return {.is_wet = true, .surface = surface, .velocity = velocity, .spin = spin};
}

// Plumb lines on a lattice that moves with the body are each shared among four cells, so the
// pressure glides over the grid.
std::pair<Span, Span> spread(const Hull& hull, Vec3 centre, const Waterline& surface,
                             const Immersion& wet, const Ground& ground,
                             std::vector<double>& patch) {
    const Grid& grid = ground.grid();
    const Footprint print = hull.footprint();
    const Vec3 arm = print.half_length * print.lengthwise;
    const Vec3 beam = print.half_width * print.crosswise;
    const Vec3 reach = abs(arm) + abs(beam);
    const Span rows = ground.rows_near(centre.y, reach.y + grid.dy);
    const Span columns = ground.columns_near(centre.x, reach.x + grid.dx);
    patch.assign(static_cast<std::size_t>(rows.size() * columns.size()), 0);
    const Vec3 first = centre - Vec3{ground.x_of(columns.begin), ground.y_of(rows.begin), 0};
    const auto deposit = [&](Vec3 point, double amount) {
        const double east = (first.x + point.x) / grid.dx;
        const double north = (first.y + point.y) / grid.dy;
        const auto i = std::clamp<Index>(static_cast<Index>(east), 0, columns.size() - 2);
        const auto j = std::clamp<Index>(static_cast<Index>(north), 0, rows.size() - 2);
        const double s = std::clamp(east - static_cast<double>(i), 0.0, 1.0);
        const double t = std::clamp(north - static_cast<double>(j), 0.0, 1.0);
        double* cell = patch.data() + (j * columns.size()) + i;
        cell[0] += amount * (1 - s) * (1 - t);
        cell[1] += amount * s * (1 - t);
        cell[columns.size()] += amount * (1 - s) * t;
        cell[columns.size() + 1] += amount * s * t;
    };

    // The counts do not follow the body's tilt, or the pressure would jump when they changed.
    std::array halves{hull.solid.half.x, hull.solid.half.y, hull.solid.half.z};
    std::ranges::sort(halves);
    const auto lines = [&](double half) {
        return 2 + static_cast<int>(4 * half / grid.finest_spacing());
    };
    const int along = lines(halves[2]);
    const int across = lines(halves[1]);
    for (int m = 0; m < along; ++m) {
        for (int n = 0; n < across; ++n) {
            const Vec3 point =
                ((((2.0 * m) + 1) / along - 1) * arm) + ((((2.0 * n) + 1) / across - 1) * beam);
            if (const auto column = hull.column(point.x, point.y)) {
                const double top = std::min(column->top, surface.at(point.x, point.y));
                deposit(point, std::max(top - column->bottom, 0.0));
            }
        }
    }
    // A corner that only just dips in may fall between the lines.
    deposit(wet.centroid, 1e-6 * hull.solid.thickness());

    double total = 0;
    auto next = patch.begin();
    for (Index j = rows.begin; j < rows.end; ++j) {
        for (Index i = columns.begin; i < columns.end; ++i, ++next) {
            *next = *next > 0 && ground.holds(j, i) ? *next : 0;
            total += *next;
        }
    }
    const double scale = total > 0 ? wet.volume / (total * grid.cell_area()) : 0;
    for (double& thickness : patch) {
        thickness *= scale;
    }
    return {rows, columns};
}

}  // namespace thalweg
