#pragma once

#include <limits>

#include "core/kernel_choice.hpp"
#include "observers/maxima_kernel.hpp"
#include "observers/observer.hpp"
#include "thalweg/core/model.hpp"

namespace thalweg {

/// The maps of the highest values so far, and of when the water arrived.
template <class Real>
class Maxima final : public Observer<Real> {
public:
    /// Water has arrived once it is `arrival_depth` deeper than at the beginning, and a cell is
    /// wet while it is that deep. `clock` must outlive this.
    Maxima(double arrival_depth, const Clock& clock, const std::string& instruction_set)
        : arrival_depth_(arrival_depth),
          clock_(&clock),
          kernels_(&kernels_for<MaximaKernels<Real>>(instruction_set)) {}

    void declare(State& state, const Water<Real>& water) override {
        const auto keep = [&](const FieldInfo& info, Plane<Real>& plane) {
            state.add(info.name, plane);
            water.offer(state, info, plane);
        };
        keep({"max_depth", "greatest depth", "m", "water"}, depth_);
        if (state.restoring != nullptr) {
            const bool moved = checkpoint_table(*state.restoring, "max_level_above_bed", 1) !=
                               state.restoring->at("max_depth");
            level_ = moved ? depth_ : Plane<Real>();
        }
        keep({"max_level_above_bed"}, level());
        keep({"max_speed", "greatest speed", "m s-1", "magma_r"}, speed_);
        keep({"max_depth_speed", "greatest depth times speed", "m2 s-1", "YlOrRd"}, depth_speed_);
        keep({"arrival_time", "arrival time", "s"}, arrival_time_);
        state.add("arrival_depth", threshold_);
        // A checkpoint without it cannot say when its greatest depths came.
        if (state.restoring != nullptr) {
            forget_times(water.strip);
        }
        state.add_if_there("time_of_max_depth", time_of_depth_);
        water.offer(state, {"time_of_max_depth", "time of the greatest depth", "s"},
                    time_of_depth_);
        if (state.restoring != nullptr && !state.brings("wet_clock")) {
            wet_clock_ = {};
        }
        state.add("wet_clock", wet_clock_);
        state.offer({"wet_duration", "time under water", "s"},
                    [&](std::span<double> out) { read_wet_duration(water, out); });
    }

    void begin(const Water<Real>& water, double /*time*/) override {
        const Strip& strip = water.strip;
        depth_ = speed_ = depth_speed_ = threshold_ = Plane<Real>(strip.rows(), strip.columns());
        wet_clock_ = Plane<Real>(strip.rows(), strip.columns());
        level_ = {};
        forget_times(strip);
        arrival_time_ =
            Plane<Real>(strip.rows(), strip.columns(), 0, std::numeric_limits<Real>::infinity());
        strip.each_cell([&](Index j, Index i) {
            threshold_(j, i) = static_cast<Real>(water.h(j, i) + arrival_depth_);
        });
    }

    /// The highest level stays where it was, and so does the level at which a wave has arrived.
    /// Dry land has neither, and moves with its records.
    void raise_bed(Index j, Span columns, const double* rise) override {
        for (Index i = columns.begin; i < columns.end; ++i) {
            raise_cell<Real>([=](Plane<Real>& plane) -> Real& { return plane(j, i); }, rise[i]);
        }
    }
    /// cell(plane) is that plane's value.
    template <class X, class Cell>
    void raise_cell(Cell cell, Wide<X> rise) {
        using namespace scalar;  // NOLINT(google-build-using-namespace)
        if (level_.empty()) {
            level_ = depth_;
        }
        const auto on_land = static_cast<X>(Given<X>{arrival_depth_});
        X& level = cell(level_);
        X& threshold = cell(threshold_);
        if (const auto wetted = cell(depth_) > 0; any(wetted)) {
            level = select(wetted, static_cast<X>(max(level - rise, 0.0)), level);
        }
        threshold =
            select(threshold > on_land, max(static_cast<X>(threshold - rise), on_land), threshold);
    }

    void prefetch(Index j, Upcoming<Real>& upcoming) override {
        upcoming.add({depth_.row(j), speed_.row(j), depth_speed_.row(j), threshold_.row(j)});
    }

    void end_row(Index j, const Cells<Real>& cells, const Runs& runs, double time) override {
        const auto rows = peaks<double>([=](Plane<Real>& plane) { return plane.row(j); });
        for (const Span run : runs) {
            kernels_->update(cells, rows, time, run);
        }
    }
    /// The row(plane) of each.
    template <class Number, class Row>
    Peaks<Real, Number> peaks(Row row) {
        return {row(depth_),         row(level()),
                row(speed_),         row(depth_speed_),
                row(arrival_time_),  row(threshold_),
                row(time_of_depth_), wet_clock_.empty() ? nullptr : row(wet_clock_),
                arrival_depth_};
    }

private:
    void read_wet_duration(const Water<Real>& water, std::span<double> out) const {
        water.read(wet_clock_.empty() ? depth_ : wet_clock_, out);
        const auto now = static_cast<Real>(clock_->time);
        for (double& value : out) {
            value = wet_clock_.empty() ? std::numeric_limits<double>::quiet_NaN()
                                       : std::max(value + (value < 0 ? now : 0), 0.0);
        }
    }

    void forget_times(const Strip& strip) {
        time_of_depth_ =
            Plane<Real>(strip.rows(), strip.columns(), 0, std::numeric_limits<Real>::quiet_NaN());
    }

    /// Until the bed moves, the greatest depth is also the highest level above it.
    Plane<Real>& level() { return level_.empty() ? depth_ : level_; }

    double arrival_depth_;
    const Clock* clock_;
    const MaximaKernels<Real>* kernels_;
    Plane<Real> depth_;
    Plane<Real> level_;
    Plane<Real> speed_;
    Plane<Real> depth_speed_;
    Plane<Real> arrival_time_;
    Plane<Real> threshold_;
    Plane<Real> time_of_depth_;
    /// Empty after a checkpoint that lacks it.
    Plane<Real> wet_clock_;
};

}  // namespace thalweg
