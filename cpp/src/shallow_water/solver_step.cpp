#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/bands.hpp"
#include "core/float_mode.hpp"
#include "core/team.hpp"
#include "shallow_water/solver.hpp"

namespace thalweg {

namespace {

/// A step is at most this many times the one before.
constexpr double step_growth = 1.5;

}  // namespace

template <class Real>
double Solver<Real>::next_event() const {
    const double now = clock().time;
    return std::min(
        {forcing_.next_event(now), boundaries_.next_event(now), tracers_.next_event(now)});
}

template <class Real>
double Solver<Real>::stable_step() const {
    const double now = clock().time;
    const double dx = water_.strip.grid.finest_spacing();
    const double g = settings_.gravity;
    const double longest = std::min({settings_.max_step, tracers_.longest_step(water_.strip.grid),
                                     bodies_.longest_step(settings_.cfl * dx)});
    double dt = std::min({settings_.cfl / wave_rate_, step_ceiling_, longest});
    const double horizon = std::min(now + dt, next_event());
    const double rate =
        std::max(wave_rate_, communicator().max(boundaries_.entering_rate(now, horizon, water_)));
    const double speed = rate * dx;
    const ForcingBounds bounds = forcing_.bounds(now, horizon, speed * speed / g);
    dt = std::min(dt, forced_step(speed, bounds, settings_.cfl * dx, g));
    if (wave_rate_ > 0) {
        return dt;
    }
    const bool water_arrives = rate > 0 || bounds.rise > 0;
    if (water_arrives) {
        return std::min(dt, starting_step_);
    }
    // On dry ground the ceiling only limits how far ahead a series is searched.
    return std::isinf(next_event()) && forcing_.bounds(now, never, 0).rise == 0 &&
                   communicator().max(boundaries_.entering_rate(now, never, water_)) == 0
               ? longest
               : dt;
}

template <class Real>
bool Solver<Real>::water_can_rest() const {
    return settings_.scheme == Scheme::muscl && tracers_.empty() && water_.unloaded_bed.empty();
}

template <class Real>
void Solver<Real>::wake_forced_water() {
    const Strip& strip = water_.strip;
    const Span rows{0, strip.rows()};
    if (!water_can_rest()) {
        resting_.wake(rows, {0, strip.columns()});
        return;
    }
    forcing_.each_acting([&](const Forcing& forcing) {
        const Span forced = forcing.rows();
        resting_.wake({forced.begin - strip.owned.begin, forced.end - strip.owned.begin},
                      forcing.columns());
    });
    for (const OpenFace& open : boundaries_.faces()) {
        resting_.wake({open.face.row, open.face.row + 1}, {open.face.column, open.face.column + 1});
    }
    if (strip.wraps_x) {
        resting_.wake(rows, {0, 1});
        resting_.wake(rows, {strip.columns() - 1, strip.columns()});
    }
}

template <class Real>
void Solver<Real>::activate(Index row) {
    const Strip& strip = water_.strip;
    active_.copy_row(row, wet_);
    forcing_.mark_gains(row, strip, active_);
    boundaries_.mark_inlets(row, active_);
    // Water moves at most a cell in a sweep.
    active_.widen(row);
    resting_.skip(row, active_);
    if (strip.wraps_x) {
        active_.mark(row, {0, 1});
        active_.mark(row, {strip.columns() - 1, strip.columns()});
    }
}

// A step is half of the water exchange, a sweep along each axis, and the other half. The sweeps
// swap order every step, which makes the splitting second order. All but the y sweep works on one
// row alone, so it is done in two passes with the halo exchange between them.
template <class Real>
void Solver<Real>::take_step(double end, double allowed, Team& team) {
    const Strip& strip = water_.strip;
    const double dt = end - clock().time;
    forcing_.begin_step(clock().time, end);
    boundaries_.begin_step(clock().time, end);
    const double dither = dither_at(clock().steps);
    tracers_.begin_step(clock().time, end, dither);
    if (!bodies_.empty()) {
        bodies_.take_step(water_, boundaries_, forcing_, clock(), end, allowed, team);
    }
    wake_forced_water();
    const StepContext<Real> step{
        .water = water_,
        .tracers = tracers_,
        .active = active_,
        .boundaries = boundaries_,
        .forcing = forcing_,
        .gauges = gauges_,
        .maxima = maxima_,
        .ledger = ledger_,
        .kernels = settings_.scheme == Scheme::cir ? kernels_->cir : kernels_->muscl,
        .scheme = settings_.scheme,
        .gravity = settings_.gravity,
        .dt = dt,
        .dither = dither};
    const bool planar = strip.grid.dimensions == 2;
    const bool x_first = !planar || clock().steps % 2 == 0;
    const auto bands =
        split_into_bands(row_work_, team.limit(), stencil, settings_.cells_per_thread);
    while (sweepers_.size() < bands.size()) {
        sweepers_.emplace_back(strip, tracers_.size());
    }
    const auto exchange_half = [&](Index row, Sweeper<Real>& sweeper, Runs& runs,
                                   std::size_t half) {
        active_.find_runs({row, row + 1}, runs);
        forcing_.exchange_half(row, runs, water_, tracers_, ledger_, sweeper.forcing_scratch());
        tracers_.react(row, runs, water_, half);
    };

    team.run(static_cast<int>(bands.size()), [&](int member) {
        const Span band = bands[static_cast<std::size_t>(member)];
        Sweeper<Real>& sweeper = sweepers_[static_cast<std::size_t>(member)];
        Runs runs;
        for (Index row = band.begin; row < band.end; ++row) {
            activate(row);
            if (bodies_.empty()) {
                forcing_.add_pressure_head(row, water_);
            }
            exchange_half(row, sweeper, runs, 0);
            if (x_first) {
                sweeper.sweep_x(step, row, runs);
            }
            if (!planar) {
                exchange_half(row, sweeper, runs, 1);
                end_row(row, runs, band, end);
            }
        }
        sweeper.copy_band_halos(step, band);
    });
    if (planar) {
        exchange_water();
        tracers_.exchange(communicator(), strip.wraps_y);
        team.run(static_cast<int>(bands.size()), [&](int member) {
            Sweeper<Real>* sweeper = &sweepers_[static_cast<std::size_t>(member)];
            Runs own_runs;
            sweeper->sweep_y(step, member > 0 ? sweeper - 1 : nullptr,
                             member + 1 < std::ssize(bands) ? sweeper + 1 : nullptr,
                             [&](Index row, const Runs& runs) {
                                 if (!x_first) {
                                     sweeper->sweep_x(step, row, runs);
                                 }
                                 exchange_half(row, *sweeper, own_runs, 1);
                                 end_row(row, runs, bands[static_cast<std::size_t>(member)], end);
                             });
        });
    }
    gather_surveys();
    tracers_.end_step(water_, wet_, bands, team, communicator());
    ledger_.settle(communicator());
    gauges_.sample(end, dt, water_);
    boundaries_.choose_rules(end, strip, communicator());
    if (forcing_.clouds_are_due(end)) {
        move_clouds(end);
    }
    step_ceiling_ = step_growth * allowed;
}

template <class Real>
void Solver<Real>::move_clouds(double time) {
    Landscape land;
    water_.strip.each_cell([&](Index j, Index i) {
        land.bed.push_back(water_.elevation(j, i));
        land.depth.push_back(water_.h(j, i));
    });
    forcing_.move_clouds(time, land);
}

template <class Real>
void Solver<Real>::end_row(Index row, const Runs& runs, Span band, double time) {
    const Grid& grid = water_.strip.grid;
    const WaveRules rules{.gravity = settings_.gravity,
                          .per_dx = 1 / grid.dx,
                          .per_dy = grid.dimensions == 2 ? 1 / grid.dy : 0,
                          .kinematic = !water_.drag.empty(),
                          .least_depth = settings_.scheme == Scheme::cir ? dry_depth : 0};
    const Cells<Real> cells = water_.cells(row);
    double rate = 0;
    Index work = 0;
    for (const Span run : runs) {
        wet_.unmark(row, run);
        resting_.wake({row, row + 1}, run);
        rate = std::max(rate, kernels_->wave_rate(rules, cells, wet_.row(row), run));
        work += run.size();
        if (!maxima_.empty()) {
            kernels_->update_maxima(cells, maxima_.row(row), time, run);
        }
    }
    if (row > band.begin && water_can_rest()) {
        resting_.end_row(row, runs, water_, *kernels_, settings_.gravity);
    }
    rate = std::max(rate, resting_.fastest_wave(row) * std::max(rules.per_dx, rules.per_dy));
    row_rates_[static_cast<std::size_t>(row)] = rate;
    row_work_[static_cast<std::size_t>(row)] = work;
}

template <class Real>
void Solver<Real>::gather_surveys() {
    wave_rate_ = communicator().max(std::ranges::max(row_rates_));
}

template <class Real>
void Solver<Real>::survey_all() {
    const FlushDenormals flush;
    const Runs whole{whole_blocks({0, water_.strip.columns()})};
    for (Index row = 0; row < water_.strip.rows(); ++row) {
        end_row(row, whole, {0, water_.strip.rows()}, clock().time);
    }
    gather_surveys();
}

template <class Real>
void Solver<Real>::check_state() const {
    bodies_.check(clock().time);
    if (std::isfinite(wave_rate_)) {
        return;
    }
    const Strip& strip = water_.strip;
    const Grid& grid = strip.grid;
    std::ostringstream message;
    message.precision(10);
    message << "at t = " << clock().time << " s";
    const Index j = std::ranges::max_element(row_rates_) - row_rates_.begin();
    for (Index i = 0; i < strip.columns(); ++i) {
        const Real c_squared = static_cast<Real>(settings_.gravity) * water_.h(j, i);
        const bool overflowed = !std::isfinite(c_squared + water_.u(j, i) + water_.v(j, i));
        const bool ran_dry = settings_.scheme == Scheme::cir && water_.in_domain(j, i) &&
                             water_.h(j, i) < static_cast<Real>(dry_depth);
        if (overflowed || ran_dry) {
            message << ", x = " << grid.west + ((static_cast<double>(i) + 0.5) * grid.dx) << " m";
            if (grid.dimensions == 2) {
                const auto row = static_cast<double>(strip.grid_row(j));
                message << ", y = " << grid.south + ((row + 0.5) * grid.dy) << " m";
            }
            message << (overflowed ? ", the flow is no longer finite; check the size of the "
                                     "state and the forcing there"
                                   : ", a cell ran dry, which scheme=\"cir\" cannot carry; use the "
                                     "default scheme, \"muscl\"");
            throw SimulationError(message.str());
        }
    }
    throw SimulationError(message.str() + ", the flow failed in another strip of the grid");
}

template <class Real>
void Solver<Real>::exchange_water() {
    for (Plane<Real>* plane : {&water_.h, &water_.u, &water_.v}) {
        plane->exchange(communicator(), water_.strip.wraps_y);
    }
    if (!water_.unloaded_bed.empty()) {
        water_.bed.exchange(communicator(), water_.strip.wraps_y);
    }
}

// solver_state.cpp instantiates the class; a second whole instantiation would be ill-formed.
#define THALWEG_INSTANTIATE(Real)                                 \
    template double Solver<Real>::next_event() const;             \
    template double Solver<Real>::stable_step() const;            \
    template void Solver<Real>::take_step(double, double, Team&); \
    template void Solver<Real>::survey_all();                     \
    template void Solver<Real>::check_state() const;              \
    template void Solver<Real>::exchange_water();
THALWEG_INSTANTIATE(float)
THALWEG_INSTANTIATE(double)

}  // namespace thalweg
