#include "processes/process_list.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "processes/green_ampt.hpp"
#include "processes/stacked_windows.hpp"
#include "thalweg/shallow_water/shallow_water.hpp"

namespace thalweg {

namespace {

constexpr double water_density = 1000;
constexpr double air_density = 1.225;
/// The wind's grip fades on water shallower than this, in metres.
constexpr double wind_depth = 0.01;
constexpr double largest_wind_drag = 3.5e-3;

bool moves_water(ForcingKind kind) {
    return kind <= ForcingKind::green_ampt;
}

bool can_add_water(ForcingKind kind) {
    return kind == ForcingKind::rain || kind == ForcingKind::source;
}

/// Garratt's (1977) drag coefficient for the wind 10 m up, capped for hurricanes.
double wind_drag(double speed) {
    return std::min((0.75 + (0.067 * speed)) * 1e-3, largest_wind_drag);
}

Span hull(Span a, Span b) {
    return a.empty() ? b : Span{std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

template <class Real>
void clear(Real* row, Span columns) {
    std::fill(row + columns.begin, row + columns.end, Real{0});
}

}  // namespace

template <class Real>
void AppliedForcing<Real>::arrange() {
    forcing_ = clouds_.with_rain(given_);
    places_.resize(forcing_.size());
    std::iota(places_.begin(), places_.end(), 0);
    std::ranges::stable_sort(places_, {}, [&](std::size_t k) { return forcing_[k].kind(); });
    std::ranges::stable_sort(forcing_, {}, &Forcing::kind);
}

template <class Real>
void AppliedForcing<Real>::move_clouds(double time, const Landscape& land) {
    clouds_.tick(time, land);
    arrange();
}

template <class Real>
void AppliedForcing<Real>::replace(std::vector<Forcing> forcing, const CloudKinds& clouds,
                                   double time, Water<Real>& water) {
    clouds_.replace(clouds, time);
    given_ = std::move(forcing);
    arrange();
    const auto has = [&](ForcingKind kind) {
        return std::ranges::find(given_, kind, &Forcing::kind) != given_.end();
    };
    if (carry_.empty() &&
        (!clouds_.empty() || std::ranges::any_of(given_, moves_water, &Forcing::kind))) {
        carry_ = Plane<Real>(water.strip.rows(), water.strip.columns());
    }
    if (soaked_.empty() && has(ForcingKind::green_ampt)) {
        soaked_ = Plane<double>(water.strip.rows(), water.strip.columns());
    }
    if (!water.unloaded_bed.empty()) {
        water.bed = std::exchange(water.unloaded_bed, {});
    }
    if (has(ForcingKind::pressure) || !water.displaced.empty()) {
        water.unloaded_bed = water.bed;
    }
    loaded_rows_ = {};
}

template <class Real>
double AppliedForcing<Real>::next_event(double time) const {
    double next = clouds_.next_tick();
    for (const Forcing& forcing : forcing_) {
        next = std::min(next, forcing.schedule().next_jump(time));
    }
    return next;
}

template <class Real>
ForcingBounds AppliedForcing<Real>::bounds(double from, double to, double depth) const {
    StackedWindows rise;
    StackedWindows acceleration;
    StackedWindows head;
    StackedWindows turning;
    bool losing = false;
    bool ramping = false;
    for (const Forcing& forcing : forcing_) {
        if (!forcing.schedule().acts_at(from)) {
            continue;
        }
        const ForcingKind kind = forcing.kind();
        if (moves_water(kind)) {
            losing = losing || !can_add_water(kind) || forcing.lowest(from, to) < 0;
            ramping =
                ramping || (!forcing.schedule().knots.empty() && !forcing.schedule().stepwise);
        }
        const auto add = [&](StackedWindows& sum, double value) {
            sum.add(forcing.rows(), forcing.columns(), value);
        };
        if (can_add_water(kind)) {
            add(rise, forcing.highest(from, to));
        } else if (kind == ForcingKind::force) {
            add(acceleration, forcing.magnitude(from, to));
        } else if (kind == ForcingKind::pressure) {
            add(head, forcing.spread(from, to) / (water_density * gravity_));
        } else if (kind == ForcingKind::wind) {
            const double speed = forcing.magnitude(from, to);
            add(acceleration, air_density * largest_wind_drag * speed * speed /
                                  (water_density * std::max(depth, wind_depth)));
        } else if (kind == ForcingKind::coriolis) {
            add(turning, forcing.magnitude(from, to));
        }
    }
    ForcingBounds bounds{rise.peak(), acceleration.peak(), head.peak(), turning.peak()};
    bounds.contested = bounds.rise > 0 && losing && ramping;
    return bounds;
}

template <class Real>
void AppliedForcing<Real>::begin_step(double from, double to) {
    dt_ = to - from;
    water_.clear();
    momentum_.clear();
    pressure_.clear();
    stale_rows_ = std::exchange(loaded_rows_, {});
    for (std::size_t k = 0; k < forcing_.size(); ++k) {
        const Forcing& forcing = forcing_[k];
        if (!forcing.schedule().acts_at(from) || forcing.magnitude(from, to) == 0) {
            continue;
        }
        const ForcingKind kind = forcing.kind();
        Acting acting{.index = k,
                      .blend = forcing.schedule().mean(from, to),
                      .adds_water = can_add_water(kind) && forcing.highest(from, to) > 0};
        if (kind == ForcingKind::pressure) {
            loaded_rows_ = hull(loaded_rows_, forcing.rows());
            pressure_.push_back(std::move(acting));
        } else {
            (moves_water(kind) ? water_ : momentum_).push_back(std::move(acting));
        }
    }
}

template <class Real>
void AppliedForcing<Real>::mark_gains(Index row, const Strip& strip, BlockMask& mask) const {
    for (const Acting& acting : water_) {
        const Forcing& forcing = forcing_[acting.index];
        if (acting.adds_water && forcing.rows().contains(strip.grid_row(row))) {
            mask.mark(row, forcing.columns());
        }
    }
}

template <class Real>
void AppliedForcing<Real>::sample(const Acting& acting, std::size_t component, double factor,
                                  Index grid_row, Span columns, Real* out) const {
    clear(out, columns);
    forcing_[acting.index].add_row(acting.blend, component, factor, grid_row, columns, out);
}

template <class Real>
void AppliedForcing<Real>::exchange_half(Index row, const Runs& runs, Water<Real>& water,
                                         Tracers<Real>& tracers, Ledger& ledger,
                                         Plane<Real>& scratch) {
    const Index grid_row = water.strip.grid_row(row);
    for (const Acting& acting : water_) {
        const Forcing& forcing = forcing_[acting.index];
        const ForcingKind kind = forcing.kind();
        for (const Span run : runs) {
            const Span columns = run.within(whole_blocks(forcing.columns()));
            if (columns.empty() || !forcing.rows().contains(grid_row)) {
                continue;
            }
            Exchanged moved;
            if (kind == ForcingKind::green_ampt) {
                moved = infiltrate(acting, row, columns, water, scratch);
            } else {
                sample(acting, 0, (kind == ForcingKind::loss ? -dt_ : dt_) / 2, grid_row, columns,
                       scratch.row(0));
                moved = kernels_->exchange(water.cells(row), carry_.row(row), scratch.row(0),
                                           dry_depth, columns);
            }
            ledger.book(row, kind == ForcingKind::rain ? Account::rain : Account::sources,
                        moved.gained);
            ledger.book(row, Account::losses, moved.lost);
            tracers.apply_exchange(places_[acting.index], row, columns, water, scratch.row(0),
                                   moved.gained);
        }
    }
}

template <class Real>
Exchanged AppliedForcing<Real>::infiltrate(const Acting& acting, Index row, Span columns,
                                           Water<Real>& water, Plane<Real>& scratch) {
    const Index grid_row = water.strip.grid_row(row);
    double* soaked = soaked_.row(row);
    Real* amounts = scratch.row(0);
    Real* suction_deficit = scratch.row(1);
    sample(acting, 0, dt_ / 2, grid_row, columns, amounts);
    sample(acting, 1, 1, grid_row, columns, suction_deficit);
    for (Index i = columns.begin; i < columns.end; ++i) {
        amounts[i] = static_cast<Real>(-soil_capacity(amounts[i], suction_deficit[i], soaked[i]));
    }
    const Exchanged moved =
        kernels_->exchange(water.cells(row), carry_.row(row), amounts, dry_depth, columns);
    for (Index i = columns.begin; i < columns.end; ++i) {
        soaked[i] -= amounts[i];
    }
    return moved;
}

template <class Real>
void AppliedForcing<Real>::add_pressure_head(Index row, Water<Real>& water) const {
    const Index grid_row = water.strip.grid_row(row);
    if (!loaded_rows_.contains(grid_row) && !stale_rows_.contains(grid_row)) {
        return;
    }
    std::copy_n(water.unloaded_bed.row(row), water.strip.columns(), water.bed.row(row));
    for (const Acting& acting : pressure_) {
        forcing_[acting.index].add_row(acting.blend, 0, 1 / (water_density * gravity_), grid_row,
                                       {0, water.strip.columns()}, water.bed.row(row));
    }
}

template <class Real>
const Real* AppliedForcing<Real>::momentum_source(Axis axis, Index row, const Cells<Real>& cells,
                                                  Span columns, const Strip& strip, Real* out,
                                                  Plane<Real>& scratch) const {
    const Index grid_row = strip.grid_row(row);
    bool pushed = false;
    for (const Acting& acting : momentum_) {
        const Forcing& forcing = forcing_[acting.index];
        if (!forcing.rows().contains(grid_row)) {
            continue;
        }
        if (!std::exchange(pushed, true)) {
            clear(out, columns);
        }
        const Span window = columns.within(forcing.columns());
        if (window.empty()) {
            continue;
        }
        if (forcing.kind() == ForcingKind::force) {
            forcing.add_row(acting.blend, axis == Axis::x ? 0 : 1, dt_, grid_row, window, out);
        } else if (forcing.kind() == ForcingKind::wind) {
            wind_stress(acting, axis, grid_row, cells, window, out, scratch);
        } else {
            // Coriolis: du/dt = f v and dv/dt = −f u.
            Real* turn = scratch.row(0);
            sample(acting, 0, axis == Axis::x ? dt_ : -dt_, grid_row, window, turn);
            for (Index i = window.begin; i < window.end; ++i) {
                out[i] += turn[i] * cells.v[i];
            }
        }
    }
    return pushed ? out : nullptr;
}

template <class Real>
void AppliedForcing<Real>::wind_stress(const Acting& acting, Axis axis, Index grid_row,
                                       const Cells<Real>& cells, Span columns, Real* out,
                                       Plane<Real>& scratch) const {
    for (const Index component : {0, 1, 2}) {
        sample(acting, static_cast<std::size_t>(component), 1, grid_row, columns,
               scratch.row(component));
    }
    const Real* along = scratch.row(axis == Axis::x ? 0 : 1);
    const Real* across = scratch.row(axis == Axis::x ? 1 : 0);
    const Real* given_drag = scratch.row(2);
    for (Index i = columns.begin; i < columns.end; ++i) {
        // τ = ρ_air C |W| W, but the water never outruns the wind.
        const double wind = along[i];
        const double speed = std::sqrt((wind * wind) + (across[i] * across[i]));
        const double drag = given_drag[i] > 0 ? given_drag[i] : wind_drag(speed);
        const double depth = std::max<double>(cells.h[i], wind_depth);
        const double gain = dt_ * (air_density / water_density) * drag * speed * wind * cells.h[i] /
                            (depth * depth);
        const double lead = wind - cells.u[i];
        out[i] += static_cast<Real>(std::clamp(gain, std::min(lead, 0.0), std::max(lead, 0.0)));
    }
}

template <class Real>
void AppliedForcing<Real>::drop_carried(Index j, Index i) {
    if (!carry_.empty()) {
        carry_(j, i) = 0;
    }
}

template <class Real>
void AppliedForcing<Real>::save(Checkpoint& state) const {
    clouds_.save(state);
    if (!carry_.empty()) {
        carry_.save(state, "carry");
    }
    if (!soaked_.empty()) {
        soaked_.save(state, "soaked");
    }
}

template <class Real>
void AppliedForcing<Real>::restore(const Checkpoint& state, const Strip& strip) {
    clouds_.restore(state);
    arrange();
    if (state.contains("carry")) {
        carry_ = Plane<Real>(strip.rows(), strip.columns());
        carry_.restore(state, "carry");
    }
    if (state.contains("soaked")) {
        soaked_ = Plane<double>(strip.rows(), strip.columns());
        soaked_.restore(state, "soaked");
    }
}

template class AppliedForcing<float>;
template class AppliedForcing<double>;

}  // namespace thalweg
