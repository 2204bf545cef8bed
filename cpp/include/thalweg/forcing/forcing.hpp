#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "thalweg/core/communicator.hpp"
#include "thalweg/forcing/pattern.hpp"
#include "thalweg/forcing/schedule.hpp"

namespace thalweg {

/// The comments give each kind's components. Water is exchanged in this order, gains first.
enum class ForcingKind : std::uint8_t {
    rain,        ///< m/s
    source,      ///< m/s; negative drains
    loss,        ///< m/s taken away
    green_ampt,  ///< conductivity in m/s; suction × moisture deficit in m
    force,       ///< x and y, in m/s²
    pressure,    ///< Pa
    wind,        ///< x and y, in m/s; the drag coefficient, or 0 for Garratt's
    coriolis,    ///< the Coriolis parameter in 1/s
};

/// A strength that varies in space and time: values × weights.
class Forcing {
public:
    /// `values` is [knot, component, row, column]; its last two axes are the grid's, or both 1.
    /// Where ranks hold only parts of the maps, they find the bounds through `communicator`.
    Forcing(ForcingKind kind, const Grid& grid, Schedule schedule, SharedArray<4> values,
            Pattern where = {},
            const std::shared_ptr<Communicator>& communicator = std::make_shared<Communicator>());

    [[nodiscard]] ForcingKind kind() const { return kind_; }
    [[nodiscard]] const Schedule& schedule() const { return schedule_; }
    [[nodiscard]] Span rows() const { return rows_; }
    [[nodiscard]] Span columns() const { return columns_; }

    /// Bounds on the strength anywhere in [from, to). `spread` is its highest less its lowest.
    [[nodiscard]] double highest(double from, double to) const;
    [[nodiscard]] double lowest(double from, double to) const;
    [[nodiscard]] double magnitude(double from, double to) const;
    [[nodiscard]] double spread(double from, double to) const;

    /// Adds `factor` × the mean strength to `out[column]`, for these columns of a grid row.
    template <class Real>
    void add_row(const Blend& blend, std::size_t component, double factor, Index row, Span columns,
                 Real* out) const;

private:
    [[nodiscard]] bool is_weighted(std::size_t component) const;
    void find_bounds(bool covers_grid, Communicator& communicator);

    ForcingKind kind_;
    Schedule schedule_;
    SharedArray<4> values_;
    Pattern where_;
    Span rows_;
    Span columns_;
    std::vector<double> highest_;
    std::vector<double> negated_lowest_;
    std::vector<double> magnitude_;
    std::vector<double> spread_;
};

}  // namespace thalweg
