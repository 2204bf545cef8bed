#include "thalweg/forcing/sampler.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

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

/// out += scale × a × b, where a null array counts as ones.
template <class Real>
void add_product(double scale, const double* a, const double* b, Index count, Real* out) {
    if (a == nullptr) {
        std::swap(a, b);
    }
    if (a == nullptr) {
        std::for_each_n(out, count, [term = static_cast<Real>(scale)](Real& x) { x += term; });
    } else if (b == nullptr) {
        for (Index i = 0; i < count; ++i) {
            out[i] += static_cast<Real>(scale * a[i]);
        }
    } else {
        for (Index i = 0; i < count; ++i) {
            out[i] += static_cast<Real>(scale * a[i] * b[i]);
        }
    }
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

void Sampler::find_bounds(bool covers_grid, Communicator& communicator) {
    Range weights = where_.weights
                        ? range_of(where_.weights->data(), where_.weights->size(), communicator)
                        : Range{.low = 1, .high = 1};
    if (!covers_grid) {
        weights.include(0);
    }
    const auto& shape = values_->shape();
    for (std::size_t knot = 0; knot < shape[0]; ++knot) {
        Range strength;
        for (std::size_t component = 0; component < std::min(shape[1], weighted_); ++component) {
            const Range values =
                range_of(&(*values_)(knot, component, 0, 0), shape[2] * shape[3], communicator);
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

template <class Real>
void Sampler::add_row(const Blend& blend, std::size_t component, double factor, Index row,
                      Span columns, Real* out) const {
    columns = columns.within(columns_);
    if (!rows_.contains(row) || columns.empty()) {
        return;
    }
    const double* weights = component < weighted_ ? where_.from(row, columns.begin) : nullptr;
    const auto& values = *values_;
    if (is_uniform()) {
        double mean = 0;
        for (const auto [knot, weight] : blend) {
            mean += weight * values(knot, component, 0, 0);
        }
        add_product(factor * mean, weights, nullptr, columns.size(), out + columns.begin);
        return;
    }
    for (const auto [knot, weight] : blend) {
        add_product(factor * weight, weights,
                    &values(knot, component, where_.map_row(row), columns.begin), columns.size(),
                    out + columns.begin);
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
