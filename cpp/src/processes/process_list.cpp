#include "processes/process_list.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "processes/stacked_windows.hpp"
#include "sampling/at_a_cell.hpp"

namespace thalweg {

template <class Real>
auto ProcessList<Real>::items_of(const std::vector<Spec>& specs, std::size_t place) const
    -> std::vector<Item> {
    const auto kinds = process_kinds<Real>();
    std::vector<Item> items;
    for (const Spec& spec : specs) {
        const auto kind = std::ranges::find(kinds, spec.kind, &Process<Real>::name);
        if (kind == kinds.end()) {
            throw std::invalid_argument("no forcing is named '" + spec.kind + "'");
        }
        const bool takes_any = kind->components == 0 && spec.strength;
        require_inputs(spec, takes_any ? spec.strength->components() : kind->components,
                       kind->property);
        if (kind->water == nullptr && kind->withhold == nullptr && !takes_pushes_) {
            throw std::invalid_argument("this model takes no forcing that pushes the water");
        }
        items.push_back({&*kind, spec, place++, KnotRows(kernels_for<SamplingKernels<Real>>(""))});
    }
    return items;
}

template <class Real>
void ProcessList<Real>::replace(const std::vector<Spec>& specs, const CloudKinds& clouds,
                                double time) {
    std::ignore = items_of(specs, 0);
    clouds_.replace(clouds, time);
    given_.clear();
    count_ = 0;
    add(specs);
    take_cloud_rain();
}

template <class Real>
void ProcessList<Real>::add(const std::vector<Spec>& specs) {
    for (Item& item : items_of(specs, count_)) {
        make_store(*item.kind);
        given_[item.kind].push_back(std::move(item));
        ++count_;
    }
}

template <class Real>
void ProcessList<Real>::make_store(const Process<Real>& kind) {
    if (kind.store != nullptr) {
        stores_.try_emplace(kind.store, strip_.rows() + (2 * margin_),
                            strip_.columns() + (2 * margin_));
    }
}

template <class Real>
void ProcessList<Real>::take_cloud_rain() {
    // Their places are beyond any list's, so they bring no tracers.
    cloud_rain_ = items_of(clouds_.rain(), SIZE_MAX / 2);
}

template <class Real>
template <class Visit>
void ProcessList<Real>::each(Visit visit) const {
    for (const Process<Real>& kind : process_kinds<Real>()) {
        if (const auto same = given_.find(&kind); same != given_.end()) {
            std::ranges::for_each(same->second, visit);
        }
        if (!cloud_rain_.empty() && cloud_rain_[0].kind == &kind) {
            std::ranges::for_each(cloud_rain_, visit);
        }
    }
}

template <class Real>
double ProcessList<Real>::next_event(double time) const {
    double next = clouds_.next_tick();
    each([&](const Item& item) {
        next = std::min(next, item.spec.strength->schedule().next_jump(time));
    });
    return next;
}

template <class Real>
ForcingBounds ProcessList<Real>::bounds(double from, double to, double depth) const {
    constexpr std::array terms{&ForcingBounds::rise, &ForcingBounds::acceleration,
                               &ForcingBounds::head, &ForcingBounds::turning};
    std::array<StackedWindows, terms.size()> sums;
    ForcingBounds all;
    each([&](const Item& item) {
        const Sampler& strength = *item.spec.strength;
        const Schedule& schedule = strength.schedule();
        if (schedule.acts_at(from)) {
            const ForcingBounds own = item.kind->bound(strength, {from, to, depth, gravity_});
            for (std::size_t k = 0; k < terms.size(); ++k) {
                sums[k].add(strength.rows(), strength.columns(), own.*terms[k]);
            }
            all.drains = all.drains || own.drains;
            all.ramps =
                all.ramps || (item.kind->water && !schedule.knots.empty() && !schedule.stepwise);
        }
    });
    for (std::size_t k = 0; k < terms.size(); ++k) {
        all.*terms[k] = sums[k].peak();
    }
    return all;
}

template <class Real>
void ProcessList<Real>::begin_step(double from, double to) {
    dt_ = to - from;
    water_.clear();
    withholding_.clear();
    momentum_.clear();
    heads_.clear();
    stale_rows_ = std::exchange(loaded_rows_, {});
    each([&](const Item& item) {
        const Process<Real>& kind = *item.kind;
        const Sampler& strength = *item.spec.strength;
        if (kind.lifts || !strength.schedule().acts_at(from) ||
            (strength.magnitude(from, to) == 0 && item.spec.properties.empty())) {
            return;
        }
        Blend blend = strength.schedule().mean(from, to);
        item.knots.follow(strength, blend);
        auto& pushing = kind.head ? heads_ : momentum_;
        auto& other = kind.withhold ? withholding_ : pushing;
        (kind.water ? water_ : other)
            .push_back({&item, &strength, std::move(blend),
                        kind.bound(strength, {from, to, 0, gravity_}).rise > 0,
                        kind.store ? &stores_.at(kind.store) : nullptr});
    });
    for (const Acting& acting : heads_) {
        const Span rows = acting.strength->rows();
        loaded_rows_ = loaded_rows_.empty() ? rows
                                            : Span{std::min(loaded_rows_.begin, rows.begin),
                                                   std::max(loaded_rows_.end, rows.end)};
    }
}

template <class Real>
void ProcessList<Real>::withhold_rain(const Row<Real>& row, Ledger& ledger) const {
    Real* rain = row.scratch[0];
    Real* withheld = row.scratch[1];
    std::fill_n(withheld + row.columns.begin, row.columns.size(), Real{0});
    for (const Acting& acting : withholding_) {
        if (acting.strength->rows().contains(row.grid_row)) {
            acting.item->kind->withhold(seen_by(acting, row), rain, withheld);
        }
    }
    double* fallen = seen_by(withholding_[0], row).store;
    double total = 0;
    for (Index i = row.columns.begin; i < row.columns.end; ++i) {
        total += withhold(withheld[i], row.cells.bed[i], rain[i], fallen[i]);
    }
    ledger.book(row.index, Account::rain, total);
    ledger.book(row.index, Account::losses, total);
}

template <class Real>
const Real* ProcessList<Real>::momentum_source(Axis axis, Row<Real> row, Real* out) const {
    const Span columns = row.columns;
    bool pushed = false;
    for (const Acting& acting : momentum_) {
        if (!acting.strength->rows().contains(row.grid_row)) {
            continue;
        }
        if (!std::exchange(pushed, true)) {
            std::fill_n(out + columns.begin, columns.size(), Real{0});
        }
        row.columns = columns.within(acting.strength->columns());
        if (!row.columns.empty()) {
            acting.item->kind->momentum(seen_by(acting, row), axis, out);
        }
    }
    return pushed ? out : nullptr;
}

template <class Real>
void ProcessList<Real>::add_pressure_head(const Row<Real>& row, const Plane<Real>& unloaded,
                                          Plane<Real>& bed) const {
    if (!unloaded.empty() &&
        (loaded_rows_.contains(row.grid_row) || stale_rows_.contains(row.grid_row))) {
        std::copy_n(unloaded.row(row.index), row.columns.size(), bed.row(row.index));
        for (const Acting& acting : heads_) {
            acting.item->kind->head(seen_by(acting, row), bed.row(row.index));
        }
    }
}

template <class Real>
std::function<double(Index, Index)> ProcessList<Real>::barometer() const {
    if (heads_.empty()) {
        return {};
    }
    // A pressure above this is the air's whole weight, which counts from the highest at its start.
    constexpr double absolute = 5e4;
    std::vector<double> ambient;
    for (const Acting& acting : heads_) {
        const double start = acting.strength->schedule().start;
        ambient.push_back(acting.strength->highest(start, start));
    }
    return [this, ambient](Index row, Index column) {
        double excess = 0;
        for (std::size_t k = 0; k < heads_.size(); ++k) {
            const double pascals =
                sample_cell(*heads_[k].strength, heads_[k].blend, 0, row, column);
            excess += std::min(pascals, ambient[k]) > absolute ? pascals - ambient[k] : pascals;
        }
        return excess / (water_density * gravity_);
    };
}

template <class Real>
std::vector<const Sampler*> ProcessList<Real>::uplifts(double time) const {
    std::vector<const Sampler*> found;
    each([&](const Item& item) {
        const Schedule& schedule = item.spec.strength->schedule();
        if (item.kind->lifts && schedule.start <= time && time <= schedule.end) {
            found.push_back(item.spec.strength.get());
        }
    });
    return found;
}

template <class Real>
void ProcessList<Real>::declare(State& state) {
    clouds_.declare(state);
    if (state.restoring != nullptr) {
        take_cloud_rain();
    }
    for (const Process<Real>& kind : process_kinds<Real>()) {
        if (kind.store != nullptr && state.brings(kind.store)) {
            make_store(kind);
        }
    }
    for (auto& [key, store] : stores_) {
        state.add_if_there(key, store);
    }
}

template class ProcessList<float>;
template class ProcessList<double>;

}  // namespace thalweg
