#include "bodies/contact_points.hpp"
#include "thalweg/portable/elementary.hpp"

namespace thalweg {

namespace {

/// Keeps the deepest touch in each octant of a solid, on the bed and on the walls across x and y.
/// At a wall, a corner that a deeper point displaces stays too, or it could pivot through.
class Deepest {
public:
    Deepest(const Hull& hull, double margin)
        : axes_(hull.axes),
          radius_(hull.solid.is_box() ? hull.solid.radius() : 0),
          tie_(1e-3 * hull.solid.thickness()),
          margin_(margin) {}

    void offer(std::size_t surface, const ContactPoint& touch) {
        const Vec3 own = along(axes_, touch.point);
        const std::size_t octant = (own.x > 0 ? 1 : 0) + (own.y > 0 ? 2 : 0) + (own.z > 0 ? 4 : 0);
        auto& held = touches_[(8 * surface) + octant];
        // In a tie the first stays: a corner, which gives the widest stance.
        if (touch.gap < (held ? held->gap - tie_ : margin_)) {
            if (surface > 0 && held && std::abs(length(held->point) - radius_) < 1e-9 * radius_) {
                corners_.push_back(*held);
            }
            held = touch;
        }
    }

    void add_to(std::vector<ContactPoint>& touches) const {
        touches.insert(touches.end(), corners_.begin(), corners_.end());
        for (const auto& touch : touches_) {
            if (touch) {
                touches.push_back(*touch);
            }
        }
    }

private:
    Mat3 axes_;
    double radius_;
    double tie_;
    double margin_;
    std::array<std::optional<ContactPoint>, 24> touches_;
    std::vector<ContactPoint> corners_;
};

/// Against the bilinear bed. Beside a wall it is level.
std::optional<ContactPoint> touch_bed(const Ground& ground, Vec3 centre, Vec3 point) {
    const Grid& grid = ground.grid();
    const Vec3 at = centre + point;
    const Index j = ground.row_at(at.y);
    const Index i = ground.column_at(at.x);
    const double here = ground.bed(j, i);
    if (std::isnan(here)) {
        return std::nullopt;
    }
    const double east = (at.x - ground.x_of(i)) / grid.dx;
    const double north = (at.y - ground.y_of(j)) / grid.dy;
    const Index di = east < 0 ? -1 : 1;
    const Index dj = north < 0 ? -1 : 1;
    const auto known = [](double rise) { return std::isnan(rise) ? 0 : rise; };
    const double by_x = known(ground.bed(j, i + di) - here);
    const double by_y = known(ground.bed(j + dj, i) - here);
    const double twist = known(ground.bed(j + dj, i + di) - here - by_x - by_y);
    const double s = std::abs(east);
    const double t = std::abs(north);
    const Vec3 normal = unit({-static_cast<double>(di) * (by_x + (twist * t)) / grid.dx,
                              -static_cast<double>(dj) * (by_y + (twist * s)) / grid.dy, 1});
    return ContactPoint{point, normal,
                        (at.z - here - (s * by_x) - (t * by_y) - (s * t * twist)) * normal.z};
}

/// Against the wall of a face of the domain's last cell, unless it is open.
std::optional<ContactPoint> touch_face(const Ground& ground, const Face& face, Vec3 centre,
                                       Vec3 point) {
    if (ground.is_open(face)) {
        return std::nullopt;
    }
    const double inward = -face.outward;
    const Vec3 normal = face.axis == Axis::x ? Vec3{inward, 0, 0} : Vec3{0, inward, 0};
    const Vec3 cell{ground.x_of(face.column), ground.y_of(face.row), 0};
    return ContactPoint{
        point, normal, dot(normal, centre + point - cell) + (ground.grid().spacing(face.axis) / 2)};
}

/// From outside the domain, a point leaves by the shorter way along an axis toward the centre.
void touch_walls(const Ground& ground, Vec3 centre, Vec3 point, Deepest& deepest) {
    const Vec3 at = centre + point;
    const Index j = ground.row_at(at.y);
    const Index i = ground.column_at(at.x);
    std::array<std::optional<ContactPoint>, 2> found;
    for (const std::size_t k : {0U, 1U}) {
        const Axis axis = k == 0 ? Axis::x : Axis::y;
        const int outward = point[k] > 0 ? 1 : -1;
        const Index dj = k == 0 ? 0 : outward;
        const Index di = k == 0 ? outward : 0;
        const auto cells = static_cast<Index>(std::abs(point[k]) / ground.grid().spacing(axis)) + 1;
        for (Index back = 0; back <= cells; ++back) {
            const Face face{j - (back * dj), i - (back * di), axis, outward};
            if (ground.holds(face.row, face.column)) {
                if (!ground.holds(face.row + dj, face.column + di)) {
                    found[k] = touch_face(ground, face, centre, point);
                }
                break;
            }
        }
    }
    auto& across_x = found[0];
    auto& across_y = found[1];
    if (across_x && across_y && !ground.holds(j, i)) {
        (across_x->gap < across_y->gap ? across_x : across_y).reset();
    }
    for (const std::size_t k : {0U, 1U}) {
        if (const auto& touch = found[k]) {
            deepest.offer(1 + k, *touch);
        }
    }
}

/// A box's corners and then its edges, or a sphere's equator, no more than `spacing` apart.
template <class Visit>
void each_outer_point(const Hull& hull, double spacing, Visit visit) {
    const Vec3 half = hull.solid.half;
    if (!hull.solid.is_box()) {
        const int count = 16 * static_cast<int>(1 + (half.x / (2.5 * spacing)));
        for (int k = 0; k < count; ++k) {
            const double angle = 2 * std::numbers::pi * k / count;
            visit(half.x * Vec3{portable::cos(angle), portable::sin(angle), 0});
        }
        return;
    }
    const auto arm = [&](std::size_t k) { return half[k % 3] * hull.axes[k % 3]; };
    const auto each_parallel = [&](std::size_t axis, double share) {
        for (const double side : {-1.0, 1.0}) {
            visit((share * arm(axis)) + (side * arm(axis + 1)) - arm(axis + 2));
            visit((share * arm(axis)) + (side * arm(axis + 1)) + arm(axis + 2));
        }
    };
    each_parallel(0, -1);
    each_parallel(0, 1);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const int parts = 1 + static_cast<int>(2 * half[axis] / spacing);
        for (int k = 1; k < parts; ++k) {
            each_parallel(axis, (2.0 * k / parts) - 1);
        }
    }
}

/// A sphere meets every cell's centre. A box meets only those that stand out, as a rock does.
std::optional<ContactPoint> touch_cell(const Hull& hull, const Ground& ground, Index j, Index i,
                                       Vec3 centre) {
    const double z = ground.bed(j, i);
    const Vec3 point = Vec3{ground.x_of(i), ground.y_of(j), z} - centre;
    if (!hull.solid.is_box()) {
        return point.z < 0 ? std::optional(ContactPoint{point, -unit(point),
                                                        length(point) - hull.solid.half.x})
                           : std::nullopt;
    }
    const double around =
        ground.bed(j, i - 1) + ground.bed(j, i + 1) + ground.bed(j - 1, i) + ground.bed(j + 1, i);
    const auto column = 4 * z > around + 1e-9 ? hull.column(point.x, point.y) : std::nullopt;
    if (!column) {
        return std::nullopt;
    }
    return ContactPoint{point, column->normal, (column->bottom - point.z) * column->normal.z};
}

}  // namespace

void touch_ground(const Hull& hull, Vec3 centre, const Ground& ground, double margin, bool walls,
                  std::vector<ContactPoint>& touches) {
    const Grid& grid = ground.grid();
    const Span rows = ground.rows_near(centre.y, hull.reach({0, 1, 0}) + margin + (grid.dy / 2));
    const Span columns =
        ground.columns_near(centre.x, hull.reach({1, 0, 0}) + margin + (grid.dx / 2));
    const double lowest = centre.z - hull.reach(upward) - margin;
    bool near_bed = false;
    bool near_wall = false;
    for (Index j = rows.begin; j < rows.end; ++j) {
        for (Index i = columns.begin; i < columns.end; ++i) {
            const double z = ground.bed(j, i);
            near_bed = near_bed || z > lowest;
            near_wall = near_wall || (walls && std::isnan(z));
        }
    }
    if (!near_bed && !near_wall) {
        return;
    }
    Deepest deepest(hull, margin);
    const auto offer = [&](const std::optional<ContactPoint>& touch) {
        if (touch) {
            deepest.offer(0, *touch);
        }
    };
    if (!hull.solid.is_box()) {
        const auto beneath = touch_bed(ground, centre, {});
        offer(touch_bed(ground, centre, -hull.solid.half.x * (beneath ? beneath->normal : upward)));
    }
    each_outer_point(hull, grid.finest_spacing(), [&](Vec3 point) {
        offer(near_bed ? touch_bed(ground, centre, point) : std::nullopt);
        if (near_wall) {
            touch_walls(ground, centre, point, deepest);
        }
    });
    for (Index j = rows.begin; j < rows.end && near_bed; ++j) {
        for (Index i = columns.begin; i < columns.end; ++i) {
            offer(ground.bed(j, i) > lowest ? touch_cell(hull, ground, j, i, centre)
                                            : std::nullopt);
        }
    }
    deepest.add_to(touches);
}

}  // namespace thalweg
