#pragma once

#include "core/kernel_choice.hpp"
#include "shallow_water/staggered/pass.hpp"

namespace thalweg {

/// Depths live in cells and velocities on faces, after Stelling and Duinmeijer (2003), so water
/// goes round a corner or over a step as it should. docs/equations.md gives the scheme.
template <class Real>
class StaggeredScheme final : public FlowScheme<Real> {
public:
    explicit StaggeredScheme(ShallowWaterSettings settings)
        : settings_(std::move(settings)),
          kernels_(&kernels_for<staggered::StaggeredKernels<Real>>(settings_.instruction_set)) {}

    [[nodiscard]] std::unique_ptr<FlowScheme<Real>> clone() const override {
        return std::make_unique<StaggeredScheme>(settings_);
    }
    [[nodiscard]] SchemeTraits traits() const override { return {.staggered = true, .ripple = 3}; }

    void step(const StepContext<Real>& step, std::span<const Span> bands, Team& team) override {
        const Strip& strip = step.water.strip;
        if (!passes_.empty() && !passes_.front()->suits(step)) {
            passes_.clear();
        }
        while (passes_.size() < bands.size()) {
            passes_.push_back(std::make_unique<staggered::Pass<Real>>(
                strip.halo > 0 ? kernels_->planar : kernels_->linear, strip, step.tracers.size()));
        }
        const auto members = static_cast<int>(bands.size());
        team.run(members, [&](std::size_t k) { passes_[k]->begin_rows(step, bands[k]); });
        old_.gather(step);
        const auto tolls = staggered::tolls(step, staggered::speeds_by_rule<Real>);
        step.tracers.exchange_seas(step.communicator, strip.wraps_y);
        team.run(members, [&](std::size_t k) { passes_[k]->copy_margins(old_, bands[k]); });
        team.run(members, [&](std::size_t k) { passes_[k]->flow(step, old_, tolls, bands[k]); });
    }

    [[nodiscard]] double wave_rate(Water<Real>& water, Index row, Span run,
                                   std::uint64_t* wet_blocks) const override {
        const Strip& strip = water.strip;
        // Only the grid's last row has northern faces that no other thread may be writing.
        const bool last = strip.halo > 0 && !strip.on_grid(row + 1);
        const double speed = kernels_->wave_rate(
            wave_rules(water), water.cells(row),
            {water.face_u.row(row), water.face_v.row(row), water.face_v.row(last ? row + 1 : row)},
            wet_blocks, run);
        return this->resting_rate(strip.grid, speed);
    }

    [[nodiscard]] WaveRules wave_rules(const Water<Real>& water) const override {
        const Grid& grid = water.strip.grid;
        const double length = wave_length(grid);
        return {.gravity = settings_.gravity,
                .per_dx = length / grid.dx,
                .per_dy = length / across(grid),
                .kinematic = !water.drag.empty()};
    }

    [[nodiscard]] double wave_length(const Grid& grid) const override {
        return grid.dx * across(grid) /
               std::sqrt((grid.dx * grid.dx) + (across(grid) * across(grid)));
    }

private:
    /// A line of cells takes the steps of a flume of square ones.
    static double across(const Grid& grid) { return grid.dimensions == 2 ? grid.dy : grid.dx; }

    ShallowWaterSettings settings_;
    const staggered::StaggeredKernels<Real>* kernels_;
    staggered::OldRows<Real> old_;
    std::vector<std::unique_ptr<staggered::Pass<Real>>> passes_;
};

}  // namespace thalweg
