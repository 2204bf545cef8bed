#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "thalweg/bodies/algebra.hpp"
#include "thalweg/core/grid.hpp"

namespace thalweg {

/// The bed and the walls, as bodies meet them. Rows and columns may lie off the grid.
class Ground {
public:
    Ground() = default;
    /// `bed` has a height for each cell, NaN outside the domain. Every face there starts as a wall.
    Ground(const Grid& grid, std::vector<double> bed, bool wraps_x, bool wraps_y)
        : grid_(grid),
          wraps_x_(wraps_x),
          wraps_y_(wraps_y),
          exits_(bed.size()),
          bed_(std::make_shared<const std::vector<double>>(std::move(bed))) {}

    [[nodiscard]] const Grid& grid() const { return grid_; }
    [[nodiscard]] Index column_at(double x) const { return floored((x - grid_.west) / grid_.dx); }
    [[nodiscard]] Index row_at(double y) const { return floored((y - grid_.south) / grid_.dy); }
    [[nodiscard]] double x_of(Index i) const {
        return grid_.west + ((static_cast<double>(i) + 0.5) * grid_.dx);
    }
    [[nodiscard]] double y_of(Index j) const {
        return grid_.south + ((static_cast<double>(j) + 0.5) * grid_.dy);
    }
    /// The cells within `reach` of a point.
    [[nodiscard]] Span columns_near(double x, double reach) const {
        return {column_at(x - reach), column_at(x + reach) + 1};
    }
    [[nodiscard]] Span rows_near(double y, double reach) const {
        return {row_at(y - reach), row_at(y + reach) + 1};
    }

    /// The same cell on the grid, or −1.
    [[nodiscard]] Index own_column(Index i) const { return own(i, grid_.columns, wraps_x_); }
    [[nodiscard]] Index own_row(Index j) const { return own(j, grid_.rows, wraps_y_); }

    [[nodiscard]] double bed(Index j, Index i) const {
        return own_row(j) < 0 || own_column(i) < 0 ? NAN : (*bed_)[index(j, i)];
    }
    [[nodiscard]] bool holds(Index j, Index i) const { return !std::isnan(bed(j, i)); }
    [[nodiscard]] bool holds(Vec3 point) const {
        return holds(row_at(point.y), column_at(point.x));
    }

    /// Only for cells of the domain.
    void set_open(const Face& face, bool open) {
        std::uint8_t& bits = exits_[index(face.row, face.column)];
        bits = static_cast<std::uint8_t>(open ? bits | bit(face) : bits & ~bit(face));
    }
    [[nodiscard]] bool is_open(const Face& face) const {
        return (exits_[index(face.row, face.column)] & bit(face)) != 0;
    }
    [[nodiscard]] bool has_exit(Index j, Index i) const { return exits_[index(j, i)] != 0; }

    /// The length after which the grid repeats along x and y, or 0.
    [[nodiscard]] Vec3 periods() const {
        return {wraps_x_ ? static_cast<double>(grid_.columns) * grid_.dx : 0,
                wraps_y_ ? static_cast<double>(grid_.rows) * grid_.dy : 0, 0};
    }
    [[nodiscard]] Vec3 on_grid(Vec3 point) const {
        const Vec3 period = periods();
        point.x -= wraps_x_ ? period.x * std::floor((point.x - grid_.west) / period.x) : 0;
        point.y -= wraps_y_ ? period.y * std::floor((point.y - grid_.south) / period.y) : 0;
        return point;
    }
    /// The shortest of the offsets that lead to the same place.
    [[nodiscard]] Vec3 nearest(Vec3 offset) const {
        const Vec3 period = periods();
        return {wraps_x_ ? std::remainder(offset.x, period.x) : offset.x,
                wraps_y_ ? std::remainder(offset.y, period.y) : offset.y, offset.z};
    }

private:
    static Index floored(double cells) { return static_cast<Index>(std::floor(cells)); }
    static Index own(Index k, Index count, bool wraps) {
        if (0 <= k && k < count) {
            return k;
        }
        return wraps ? wrapped(k, count) : -1;
    }
    static int bit(const Face& face) {
        return (face.axis == Axis::x ? 1 : 4) * (face.outward > 0 ? 2 : 1);
    }
    [[nodiscard]] std::size_t index(Index j, Index i) const {
        return static_cast<std::size_t>((own_row(j) * grid_.columns) + own_column(i));
    }

    Grid grid_;
    bool wraps_x_ = false;
    bool wraps_y_ = false;
    std::vector<std::uint8_t> exits_;
    std::shared_ptr<const std::vector<double>> bed_;
};

}  // namespace thalweg
