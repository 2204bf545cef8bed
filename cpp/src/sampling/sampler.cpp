#include "thalweg/forcing/sampler.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/kernel_choice.hpp"
#include "sampling/kernels.hpp"
#include "thalweg/forcing/regridded.hpp"

namespace thalweg {

namespace {

struct Range {
    double low = never;
    double high = -never;

    void include(double value) {
        low = std::min(low, value);
        high = std::max(high, value);
    }
};

Range range_of(const double* values, std::size_t count, Communicator& communicator) {
    Range range;
    std::for_each_n(values, count, [&](double value) { range.include(value); });
    if (count > 1) {
        range.low = -communicator.max(-range.low);
        range.high = communicator.max(range.high);
    }
    return range;
}

template <class Real>
void add_product(double scale, const double* a, const double* b, Index count, Real* out) {
    // Every instruction set gives the same bits.
    static const auto kernel = kernels_for<SamplingKernels<Real>>("").add_product;
    kernel(scale, a, b, count, out);
}

SharedArray<4> factors_of(const Regridded& source) {
    source.check();
    auto factors =
        std::make_shared<xt::xtensor<double, 4>>(std::array{1UL, source.factors.size(), 1UL, 1UL});
    std::ranges::copy(source.factors, factors->data());
    return factors;
}

}  // namespace

Sampler::Sampler(const Grid& grid, Schedule schedule, SharedArray<4> values, Pattern where,
                 std::size_t weighted, Communicator& communicator)
    : weighted_(weighted),
      schedule_(std::move(schedule)),
      values_(std::move(values)),
      where_(std::move(where)),
      rows_(where_.rows(grid)),
      columns_(where_.columns(grid)) {
    const auto& shape = values_->shape();
    schedule_.check(shape[0]);
    check_fit(grid, shape[2], shape[3], where_);
    find_bounds(rows_.size() == grid.rows && columns_.size() == grid.columns, communicator);
}

Sampler::Sampler(const Grid& grid, std::shared_ptr<const Regridded> source, Schedule schedule,
                 Pattern where, std::size_t weighted, Communicator& communicator)
    : weighted_(weighted),
      schedule_(std::move(schedule)),
      values_(factors_of(*source)),
      source_(std::move(source)),
      where_(std::move(where)),
      rows_(where_.rows(grid)),
      columns_(where_.columns(grid)) {
    schedule_.check(source_->knots);
    check_fit(grid, 1, 1, where_);
    find_bounds(rows_.size() == grid.rows && columns_.size() == grid.columns, communicator);
}

double Sampler::from_source(std::size_t knot, Index row, Index column) const {
    return source_->at(knot, 0, row, column);
}

void Sampler::find_bounds(bool covers_grid, Communicator& communicator) {
    Range weights = where_.weights
                        ? range_of(where_.weights->data(), where_.weights->size(), communicator)
                        : Range{.low = 1, .high = 1};
    if (!covers_grid) {
        weights.include(0);
    }
    const auto& shape = values_->shape();
    const auto range_at = [&](std::size_t knot, std::size_t component) {
        if (source_) {
            const auto [low, high] = source_->range(knot, component);
            return Range{.low = low, .high = high};
        }
        return range_of(&(*values_)(knot, component, 0, 0), shape[2] * shape[3], communicator);
    };
    for (std::size_t knot = 0; knot < schedule_.value_count(); ++knot) {
        Range strength;
        for (std::size_t component = 0; component < std::min(shape[1], weighted_); ++component) {
            const Range values = range_at(knot, component);
            for (const double weight : {weights.low, weights.high}) {
                strength.include(weight * values.low);
                strength.include(weight * values.high);
            }
        }
        highest_.push_back(strength.high);
        negated_lowest_.push_back(-strength.low);
        magnitude_.push_back(std::max(strength.high, -strength.low));
        spread_.push_back(strength.high - strength.low);
    }
}

double Sampler::highest(double from, double to) const {
    return schedule_.highest(highest_, from, to);
}

double Sampler::lowest(double from, double to) const {
    return -schedule_.highest(negated_lowest_, from, to);
}

double Sampler::magnitude(double from, double to) const {
    return schedule_.highest(magnitude_, from, to);
}

double Sampler::spread(double from, double to) const {
    return schedule_.highest(spread_, from, to);
}

double Sampler::uniform_mean(const Blend& blend, std::size_t component) const {
    double mean = 0;
    for (const auto [knot, weight] : blend) {
        mean += weight * (*values_)(source_ ? 0 : knot, component, 0, 0);
    }
    return mean;
}

template <class Real>
void Sampler::add_row(const Blend& blend, std::size_t component, double factor, Index row,
                      Span columns, Real* out) const {
    columns = columns.within(columns_);
    if (!rows_.contains(row) || columns.empty()) {
        return;
    }
    const double* weights = weights_from(component, row, columns.begin);
    if (source_ && component < source_->components) {
        NodeStencil stencil;
        for (Index i = columns.begin; i < columns.end; ++i) {
            source_->stencils->find(row, i, stencil);
            double mean = 0;
            for (const auto [knot, weight] : blend) {
                mean += weight * source_->at(knot, component, stencil);
            }
            const double weight = weights != nullptr ? weights[i - columns.begin] : 1;
            out[i] += static_cast<Real>(factor * weight * mean);
        }
        return;
    }
    if (is_uniform()) {
        add_product(factor * uniform_mean(blend, component), weights, nullptr, columns.size(),
                    out + columns.begin);
        return;
    }
    for (const auto [knot, weight] : blend) {
        add_product(factor * weight, weights, map_row(knot, component, row) + columns.begin,
                    columns.size(), out + columns.begin);
    }
}

template void Sampler::add_row(const Blend&, std::size_t, double, Index, Span, float*) const;
template void Sampler::add_row(const Blend&, std::size_t, double, Index, Span, double*) const;

void require_inputs(const Spec& spec, std::size_t components, const char* property) {
    const auto require = [&](bool holds, const std::string& what) {
        if (!holds) {
            throw std::invalid_argument("'" + spec.kind + "' " + what);
        }
    };
    require(spec.strength && spec.strength->components() == components,
            "needs a strength of " + std::to_string(components) + " component(s)");
    for (const auto& [name, map] : spec.properties) {
        require(property != nullptr && name == property, "has no property '" + name + "'");
        require(map && map->components() == 1 && map->schedule().knots.empty(),
                "needs one steady map for '" + name + "'");
    }
    if (property != nullptr) {
        require(!spec.properties.empty(), std::string("needs the property '") + property + "'");
    }
}

}  // namespace thalweg
