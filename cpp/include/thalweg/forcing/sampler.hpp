#pragma once

#include "thalweg/core/spec.hpp"
#include "thalweg/forcing/pattern.hpp"
#include "thalweg/forcing/schedule.hpp"

namespace thalweg {

struct Regridded;

/// A strength that varies in space and time: values × weights.
class Sampler {
public:
    /// `values` is [knot, component, row, column]; its last two axes are the grid's, or both 1.
    /// `where` multiplies the first `weighted` components; the rest are properties, such as a drag.
    /// Where ranks hold only parts of the maps, they find the bounds through `communicator`.
    Sampler(const Grid& grid, Schedule schedule, SharedArray<4> values, Pattern where,
            std::size_t weighted, Communicator& communicator);
    /// The values stay on the nodes of their source.
    Sampler(const Grid& grid, std::shared_ptr<const Regridded> source, Schedule schedule,
            Pattern where, std::size_t weighted, Communicator& communicator);

    /// Null unless the values are a source's.
    [[nodiscard]] const Regridded* regridded() const { return source_.get(); }
    [[nodiscard]] std::size_t components() const { return values_->shape()[1]; }
    [[nodiscard]] const Pattern& where() const { return where_; }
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

    /// The weights on a component from a cell of the window eastward, or null if all are 1.
    [[nodiscard]] const double* weights_from(std::size_t component, Index row, Index column) const {
        return component < weighted_ ? where_.from(row, column) : nullptr;
    }

    /// The first component in a cell of the grid, unweighted.
    [[nodiscard]] double at(std::size_t knot, Index row, Index column) const {
        if (source_) {
            return from_source(knot, row, column);
        }
        return is_uniform() ? (*values_)(knot, 0, 0, 0)
                            : (*values_)(knot, 0, where_.map_row(row), column);
    }

    [[nodiscard]] bool is_weighted(std::size_t component) const {
        return component < weighted_ && where_.weights;
    }
    /// Whether a component that is no source's has one value for all cells.
    [[nodiscard]] bool is_uniform() const { return values_->shape()[2] * values_->shape()[3] == 1; }
    /// The mean of such a value, and a row of one that is a map.
    [[nodiscard]] double uniform_mean(const Blend& blend, std::size_t component) const;
    [[nodiscard]] const double* map_row(std::size_t knot, std::size_t component, Index row) const {
        return &(*values_)(knot, component, where_.map_row(row), 0);
    }

private:
    [[nodiscard]] double from_source(std::size_t knot, Index row, Index column) const;
    void find_bounds(bool covers_grid, Communicator& communicator);

    std::size_t weighted_;
    Schedule schedule_;
    /// Beside a source, it has just each component's factor.
    SharedArray<4> values_;
    std::shared_ptr<const Regridded> source_;
    Pattern where_;
    Span rows_;
    Span columns_;
    std::vector<double> highest_;
    std::vector<double> negated_lowest_;
    std::vector<double> magnitude_;
    std::vector<double> spread_;
};

/// Throws std::invalid_argument unless the spec has a strength of that many components, and no
/// property but the steady one that is named, if any.
void require_inputs(const Spec& spec, std::size_t components, const char* property);

}  // namespace thalweg
