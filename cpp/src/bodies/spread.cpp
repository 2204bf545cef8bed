#include "bodies/spread.hpp"

namespace thalweg {

namespace {

/// The solver treats a sharp step in its bed as a wall that stands still, which would hold back
/// the water under a drifting body. So the pressure is smoothed this many times by (1, 2, 1).
constexpr int smoothings = 3;

/// Along the axis on which neighbours are `apart`. The patch's rim must be empty.
void smooth(std::vector<double>& patch, std::size_t apart) {
    for (std::size_t k = 0; k + apart < patch.size(); ++k) {
        patch[k] += patch[k + apart];
    }
    for (std::size_t k = patch.size() - 1; k >= apart; --k) {
        patch[k] += patch[k - apart];
    }
}

}  // namespace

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
    const Span rows = ground.rows_near(centre.y, reach.y + ((2 + smoothings) * grid.dy));
    const Span columns = ground.columns_near(centre.x, reach.x + ((2 + smoothings) * grid.dx));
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
    const auto middle = [](int k, int count) { return (((2.0 * k) + 1) / count) - 1; };
    for (int m = 0; m < along; ++m) {
        for (int n = 0; n < across; ++n) {
            const Vec3 point = (middle(m, along) * arm) + (middle(n, across) * beam);
            if (const auto column = hull.column(point.x, point.y)) {
                const double top = std::min(column->top, surface.at(point.x, point.y));
                deposit(point, std::max(top - column->bottom, 0.0));
            }
        }
    }
    // A corner that only just dips in may fall between the lines.
    deposit(wet.centroid, 1e-6 * hull.solid.thickness());
    for (int pass = 0; pass < smoothings; ++pass) {
        smooth(patch, 1);
        smooth(patch, static_cast<std::size_t>(columns.size()));
    }

    // The faint fringe is most of the cells, and not worth their time.
    const double fringe = 0.01 * std::ranges::max(patch);
    double total = 0;
    auto next = patch.begin();
    for (Index j = rows.begin; j < rows.end; ++j) {
        for (Index i = columns.begin; i < columns.end; ++i, ++next) {
            *next = *next > fringe && ground.holds(j, i) ? *next - fringe : 0;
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
