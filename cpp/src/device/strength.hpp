// Samplers on a device. Their maps go there once, or once for each knot of a series.
#pragma once

#include "device/kernel.hpp"
#include "sampling/knot_rows.hpp"
#include "thalweg/forcing/regridded.hpp"

namespace thalweg::device {

/// The runs of a strip's rows, and of `halo` more at each end, that are among some of the grid's.
inline std::vector<Span> rows_among(const Strip& strip, Span grid_rows, Index halo = 0) {
    std::vector<Span> runs;
    const auto add = [&](Span rows) {
        if (!runs.empty() && runs.back().end == rows.begin && !rows.empty()) {
            runs.back().end = rows.end;
        } else if (!rows.empty()) {
            runs.push_back(rows);
        }
    };
    const auto add_halo = [&](Index first) {
        for (Index j = first; j < first + halo; ++j) {
            add({j, strip.on_grid(j) && grid_rows.contains(strip.grid_row(j)) ? j + 1 : j});
        }
    };
    add_halo(-halo);
    const auto [begin, end] = grid_rows.within(strip.owned);
    add({begin - strip.owned.begin, end - strip.owned.begin});
    add_halo(strip.rows());
    return runs;
}

/// Some cells, for which maps are kept on the device while `owner` lives.
class Window {
public:
    Window(Site& site, const Area& cells, const void* address, std::shared_ptr<const void> owner)
        : site_(&site), cells_(cells), address_(address), owner_(std::move(owner)) {
        inside = is_in(cells.rows, row_index()) && is_in(cells.columns, column_index());
        index_ = select(inside,
                        ((row_index() - given(cells.rows.begin)) * given(cells.columns.size())) +
                            (column_index() - given(cells.columns.begin)),
                        0);
    }

    /// value(row, column) gives the map `which`, by the grid's rows.
    template <class T, class Function>
    [[nodiscard]] Value<T> map(Index which, Function value) const {
        const auto make = [&] {
            std::vector<T> values;
            values.reserve(cells_.size());
            cells_.each([&](Place at) {
                values.push_back(value(site_->strip.grid_row(at.row), at.column));
            });
            return values;
        };
        return site_->constant<T>(owner_, address_, {cells_.rows.begin, cells_.rows.end, which},
                                  make)[index_];
    }

    [[nodiscard]] const Area& cells() const { return cells_; }

    Flag inside;

private:
    Site* site_;
    Area cells_;
    const void* address_;
    std::shared_ptr<const void> owner_;
    Int index_;
};

/// A sampler's mean over a step, in some of a strip's rows. Products and casts come in the order of
/// `Sampler::add_row` and `KnotRows::add_row`.
class Strength {
public:
    Strength(Site& site, const Sampler& sampler, std::shared_ptr<const void> owner, Blend blend,
             Span rows)
        : site_(&site),
          sampler_(&sampler),
          blend_(std::move(blend)),
          is_empty_(rows.empty() || sampler.columns().empty()),
          window_(site, {rows, sampler.columns()}, &sampler, std::move(owner)) {}

    /// For all of the strip's own rows.
    static Strength in_strip(Site& site, const Sampler& sampler, std::shared_ptr<const void> owner,
                             Blend blend) {
        const auto runs = rows_among(site.strip, sampler.rows());
        return {site, sampler, std::move(owner), std::move(blend), runs.empty() ? Span{} : runs[0]};
    }

    template <class Real>
    void add(std::size_t component, Varying factor, Value<Real>& out,
             const KnotRows<Real>* knots = nullptr) const {
        if (is_empty_) {
            return;
        }
        const auto weighted = [&](auto value) {
            return is_weighted(component) ? value * decltype(value)(weights()) : value;
        };
        const Regridded* source = sampler_->regridded();
        const bool is_source = source != nullptr && component < source->components;
        Value<Real> sum = out;
        if (is_source && knots != nullptr && !knots->knots().empty()) {
            sum += weighted(Value<Real>(factor) * mixed_knots(*knots, component));
        } else if (is_source) {
            LongSum<double> mean(*site_, window_.cells(), blend_.size(), few_knots);
            for (const KnotWeight& part : blend_) {
                mean.value +=
                    Varying(part.weight) * map(part.knot, component, [&](Index row, Index column) {
                        return source->at(part.knot, component, row, column);
                    });
                mean.settle();
            }
            sum += Value<Real>(weighted(Value<double>(factor)) * mean.value);
        } else if (sampler_->is_uniform()) {
            const Varying scale = factor * sampler_->uniform_mean(blend_, component);
            sum += is_weighted(component) ? Value<Real>(scale * weights()) : Value<Real>(scale);
        } else {
            LongSum<Real> total(*site_, window_.cells(), blend_.size(), few_knots, sum);
            for (const KnotWeight& part : blend_) {
                total.value +=
                    Value<Real>(weighted(Value<double>(factor * part.weight)) *
                                map(part.knot, component, [&](Index row, Index column) {
                                    return sampler_->map_row(part.knot, component, row)[column];
                                }));
                total.settle();
            }
            sum = total.value;
        }
        out = select(window_.inside, sum, out);
    }

private:
    static constexpr std::size_t few_knots = 2;
    // The maps that are no knot's.
    static constexpr Index of_weights = -1;
    static constexpr Index of_first_terms = -2;
    static constexpr Index of_distances = -3;

    [[nodiscard]] bool is_weighted(std::size_t component) const {
        return sampler_->is_weighted(component);
    }

    [[nodiscard]] Value<double> weights() const {
        return window_.map<double>(of_weights, [&](Index row, Index column) {
            return *sampler_->where().from(row, column);
        });
    }

    template <class Function>
    [[nodiscard]] Value<double> map(std::size_t knot, std::size_t component, Function value) const {
        return window_.map<double>(static_cast<Index>((knot * sampler_->components()) + component),
                                   value);
    }

    template <class Real>
    [[nodiscard]] Value<Real> mixed_knots(const KnotRows<Real>& rows, std::size_t component) const {
        const auto& knots = rows.knots();
        const std::size_t size = knots[0].values->size() / sampler_->regridded()->components;
        const Int first = given(static_cast<Index>(component * size)) +
                          window_.map<std::int32_t>(of_first_terms, [&](Index row, Index column) {
                              return rows.terms_of(row, column).first;
                          });
        const auto term = [&](Int index) {
            Value<Real> sum;
            for (std::size_t k = 0; k < knots.size(); ++k) {
                const auto& values = knots[k].values;
                const Value<Real> part =
                    Value<Real>(Varying(blend_[k].weight)) *
                    site_->constant<Real>(values, values.get(), {}, [&] { return *values; })[index];
                sum = k == 0 ? part : sum + part;
            }
            return sum;
        };
        if (sampler_->regridded()->stencils->is_stepwise()) {
            return term(first);
        }
        const Int distance = window_.map<std::int32_t>(
            of_distances, [&](Index row, Index column) { return rows.terms_of(row, column).x; });
        const Flag curved = distance >= 0;
        const Int apart = select(curved, Int(1), 0);
        const Real floor = std::ranges::min(knots, {}, &KnotRows<Real>::Knot::floor).floor;
        const Value<Real> a = term(first);
        return select(curved,
                      on_curved_run(a, term(first + apart), term(first + apart + apart),
                                    Value<Real>(distance), Value<Real>(Varying(floor))),
                      a);
    }

    Site* site_;
    const Sampler* sampler_;
    Blend blend_;
    bool is_empty_;
    Window window_;
};

}  // namespace thalweg::device
