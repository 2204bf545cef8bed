#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "thalweg/core/grid.hpp"

namespace thalweg {

using Vector3 = std::array<float, 3>;

/// Heights at the centres of at least 2 × 2 cells, row after row. The outer south-west corner is
/// at (0, 0), and NaN marks a hole.
class HeightField {
public:
    /// Does not copy `heights`. Throws std::invalid_argument if they do not fill the grid.
    HeightField(std::span<const float> heights, Index columns, float dx, float dy);

    [[nodiscard]] Index columns() const { return columns_; }
    [[nodiscard]] Index rows() const { return rows_; }
    [[nodiscard]] std::size_t size() const { return heights_.size(); }
    [[nodiscard]] float dx() const { return dx_; }
    [[nodiscard]] float dy() const { return dy_; }
    [[nodiscard]] float width() const { return static_cast<float>(columns_) * dx_; }
    [[nodiscard]] float length() const { return static_cast<float>(rows_) * dy_; }
    [[nodiscard]] float x(Index i) const { return (static_cast<float>(i) + 0.5F) * dx_; }
    [[nodiscard]] float y(Index j) const { return (static_cast<float>(j) + 0.5F) * dy_; }
    [[nodiscard]] std::span<const float> heights() const { return heights_; }
    [[nodiscard]] std::size_t index(Index j, Index i) const {
        return static_cast<std::size_t>((j * columns_) + i);
    }
    [[nodiscard]] float operator()(Index j, Index i) const { return heights_[index(j, i)]; }

    /// The bilinear height at a point; NaN off the grid and beside a hole.
    [[nodiscard]] float at(float x, float y) const;

    /// Where a ray first passes down through the surface.
    [[nodiscard]] std::optional<Vector3> hit(Vector3 origin, Vector3 direction) const;

private:
    std::span<const float> heights_;
    Index columns_;
    Index rows_ = 0;
    float dx_;
    float dy_;
};

}  // namespace thalweg
