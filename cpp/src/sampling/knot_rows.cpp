#include "sampling/knot_rows.hpp"

#include <algorithm>
#include <utility>

#include "core/block.hpp"
#include "thalweg/forcing/regridded.hpp"

namespace thalweg {

namespace {

/// A row keeps a value for each cell if it is this short, or if its runs are on average.
constexpr Index short_row = 256;
constexpr Index short_level_run = 6;
constexpr Index short_curved_run = 16;

/// The a, b and c of a + b x + c x² that meets a component in the first, middle and last cell.
std::array<double, 3> fit_run(const Regridded& source, std::size_t knot, std::size_t component,
                              Index row, Span run) {
    const auto value = [&](Index x) { return source.at(knot, component, row, run.begin + x); };
    const double first = value(0);
    const Index last = run.size() - 1;
    if (last == 0 || source.stencils->is_stepwise()) {
        return {first, 0, 0};
    }
    const auto slope_to = [&](Index x) { return (value(x) - first) / static_cast<double>(x); };
    const double slope = slope_to(last);
    const Index middle = last / 2;
    const double bend =
        middle == 0 ? 0 : (slope - slope_to(middle)) / static_cast<double>(last - middle);
    return {first, slope - (bend * static_cast<double>(last)), bend};
}

}  // namespace

/// Each row is laid out by itself, so the bits do not depend on which rows a rank holds.
template <class Real>
struct KnotRows<Real>::Layout {
    struct Runs {
        /// And the end of the last.
        std::vector<std::int32_t> starts;
        /// Among a component's values.
        std::size_t first = 0;
        bool by_cell = false;
    };

    explicit Layout(const Sampler& strength)
        : curved(!strength.regridded()->stencils->is_stepwise()),
          rows(static_cast<std::size_t>(strength.rows().end)) {
        const Pattern& where = strength.where();
        const Span columns = strength.columns();
        std::vector<std::int32_t> starts;
        for (Index j = strength.rows().begin; j < strength.rows().end; ++j) {
            if (where.held && where.map_row(j) >= where.held->count) {
                continue;
            }
            starts.assign(1, static_cast<std::int32_t>(columns.begin));
            while (starts.back() < columns.end) {
                starts.push_back(static_cast<std::int32_t>(
                    strength.regridded()->stencils->run_end(j, {starts.back(), columns.end})));
            }
            const Index runs = std::ssize(starts) - 1;
            const Index shortest = curved ? short_curved_run : short_level_run;
            const bool by_cell = columns.end <= short_row || runs * shortest > columns.size();
            rows[static_cast<std::size_t>(j)] = {starts, size, by_cell};
            size += static_cast<std::size_t>(by_cell ? columns.end : runs * terms());
        }
    }

    [[nodiscard]] Index terms() const { return curved ? 3 : 1; }

    bool curved;
    std::vector<Runs> rows;
    std::size_t size = 0;
};

template <class Real>
void KnotRows<Real>::follow(const Sampler& strength, const Blend& blend) {
    if (strength.regridded() == nullptr || std::ssize(blend) > KnotMix<Real>::most) {
        knots_.clear();
        return;
    }
    if (std::ranges::equal(knots_, blend, {}, &Knot::knot, &KnotWeight::knot)) {
        return;
    }
    if (!layout_) {
        layout_ = std::make_shared<const Layout>(strength);
    }
    std::vector<Knot> old = std::exchange(knots_, {});
    std::erase_if(old, [&](const Knot& past) {
        return std::ranges::find(blend, past.knot, &KnotWeight::knot) == blend.end();
    });
    for (const KnotWeight& part : blend) {
        const auto known = std::ranges::find(old, part.knot, &Knot::knot);
        knots_.push_back(known == old.end() ? lay_out(strength, part.knot) : *known);
    }
}

template <class Real>
auto KnotRows<Real>::lay_out(const Sampler& strength, std::size_t knot) const -> Knot {
    const Regridded& source = *strength.regridded();
    // Rounding must not make rain negative beside a dry gauge.
    const double floor = source.components == 1 && source.range(knot, 0)[0] >= 0 ? 0 : -never;
    auto values = std::make_shared<std::vector<Real>>(source.components * layout_->size);
    const auto lay_row = [&](std::size_t component, Index j, const Layout::Runs& runs) {
        Real* out = values->data() + (component * layout_->size) + runs.first;
        for (std::size_t k = 0; k + 1 < runs.starts.size(); ++k) {
            const Span run{runs.starts[k], runs.starts[k + 1]};
            const auto terms = fit_run(source, knot, component, j, run);
            if (!runs.by_cell) {
                out = std::transform(terms.begin(), terms.begin() + layout_->terms(), out,
                                     [](double term) { return static_cast<Real>(term); });
                continue;
            }
            for (Index i = run.begin; i < run.end; ++i) {
                const auto x = static_cast<double>(i - run.begin);
                out[i] = static_cast<Real>(
                    std::max(terms[0] + (x * (terms[1] + (x * terms[2]))), floor));
            }
        }
    };
    for (std::size_t component = 0; component < source.components; ++component) {
        for (Index j = 0; j < std::ssize(layout_->rows); ++j) {
            lay_row(component, j, layout_->rows[static_cast<std::size_t>(j)]);
        }
    }
    return {knot, std::move(values), static_cast<Real>(floor)};
}

template <class Real>
void KnotRows<Real>::add_row(const Sampler& strength, const Blend& blend, std::size_t component,
                             double factor, Index row, Span columns, Real* out) const {
    if (knots_.empty() || component >= strength.regridded()->components) {
        strength.add_row(blend, component, factor, row, columns, out);
        return;
    }
    columns = columns.within(strength.columns());
    if (!strength.rows().contains(row) || columns.empty()) {
        return;
    }
    const double* weights = strength.weights_from(component, row, columns.begin);
    if (weights == nullptr) {
        add_unweighted(blend, component, factor, row, columns, out);
        return;
    }
    thread_local std::vector<Real> plain;
    plain.resize(std::max(plain.size(), static_cast<std::size_t>(columns.end + block_size)));
    std::fill_n(plain.data() + columns.begin, columns.size(), Real{0});
    add_unweighted(blend, component, factor, row, columns, plain.data());
    std::transform(weights, weights + columns.size(), plain.data() + columns.begin,
                   plain.data() + columns.begin,
                   [](double weight, Real value) { return static_cast<Real>(weight) * value; });
    std::transform(out + columns.begin, out + columns.end, plain.data() + columns.begin,
                   out + columns.begin, std::plus{});
}

template <class Real>
void KnotRows<Real>::add_unweighted(const Blend& blend, std::size_t component, double factor,
                                    Index row, Span columns, Real* out) const {
    const auto& [starts, first, by_cell] = layout_->rows[static_cast<std::size_t>(row)];
    if (starts.empty()) {
        return;
    }
    const Index run = by_cell || columns.begin < starts[1]
                          ? 0
                          : std::ranges::upper_bound(starts, columns.begin) - starts.begin() - 1;
    KnotMix<Real> mix{.count = std::ssize(knots_), .factor = static_cast<Real>(factor)};
    for (std::size_t k = 0; k < knots_.size(); ++k) {
        mix.values[k] = knots_[k].values->data() + (component * layout_->size) + first +
                        (run * layout_->terms());
        mix.weights[k] = static_cast<Real>(blend[k].weight);
        mix.floor = std::min(mix.floor, knots_[k].floor);
    }
    if (by_cell) {
        kernels_->add_cells(mix, columns, out);
    } else {
        const auto add = layout_->curved ? kernels_->add_curved_runs : kernels_->add_level_runs;
        add(mix, starts.data() + run, columns, out);
    }
}

template <class Real>
auto KnotRows<Real>::terms_of(Index row, Index column) const -> Terms {
    const auto& [starts, first, by_cell] = layout_->rows[static_cast<std::size_t>(row)];
    if (by_cell) {
        return {static_cast<std::int32_t>(first + column)};
    }
    const Index run = std::ranges::upper_bound(starts, column) - starts.begin() - 1;
    return {static_cast<std::int32_t>(first + (run * layout_->terms())),
            layout_->curved ? static_cast<std::int32_t>(column - starts[run]) : -1};
}

template class KnotRows<float>;
template class KnotRows<double>;

}  // namespace thalweg
