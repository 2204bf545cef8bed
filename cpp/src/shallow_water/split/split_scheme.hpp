#pragma once

#include "core/kernel_choice.hpp"
#include "shallow_water/split/sweeper.hpp"

namespace thalweg {

/// A sweep along each axis. They swap order every step, which makes the splitting second order.
/// All but the y sweep works on one row alone, so a step is two passes with the halos between them.
template <class Real>
class SplitScheme final : public FlowScheme<Real> {
public:
    SplitScheme(bool cir, ShallowWaterSettings settings)
        : cir_(cir),
          settings_(std::move(settings)),
          cellwise_(&kernels_for<Kernels<Real>>(settings_.instruction_set)),
          sweeps_(&kernels_for<SplitKernels<Real>>(settings_.instruction_set)) {}

    [[nodiscard]] std::unique_ptr<FlowScheme<Real>> clone() const override {
        return std::make_unique<SplitScheme>(cir_, settings_);
    }
    [[nodiscard]] SchemeTraits traits() const override { return {!cir_, !cir_, !cir_}; }

    void step(const StepContext<Real>& step, std::span<const Span> bands, Team& team) override {
        const bool planar = step.water.strip.grid.dimensions == 2;
        const bool x_first = !planar || step.number % 2 == 0;
        if (tracers_ != step.tracers.size()) {
            tracers_ = step.tracers.size();
            sweepers_.clear();
        }
        while (sweepers_.size() < bands.size()) {
            sweepers_.emplace_back(cir_ ? sweeps_->cir : sweeps_->muscl, step.water.strip,
                                   tracers_);
        }
        team.run(static_cast<int>(bands.size()), [&](std::size_t k) {
            Sweeper<Real>& sweeper = sweepers_[k];
            for (Index row = bands[k].begin; row < bands[k].end; ++row) {
                const Runs& runs = step.begin_row(row, sweeper.scratch);
                if (x_first) {
                    sweeper.sweep_x(step, row, runs);
                }
                if (!planar) {
                    step.end_row(row, runs, bands[k], sweeper.scratch);
                }
            }
            sweeper.copy_band_halos(step, bands[k]);
        });
        if (planar) {
            step.exchange_halos();
            team.run(static_cast<int>(bands.size()), [&](std::size_t k) {
                sweepers_[k].sweep_y(step, k > 0 ? &sweepers_[k - 1] : nullptr,
                                     k + 1 < bands.size() ? &sweepers_[k + 1] : nullptr, !x_first);
            });
        }
    }

    [[nodiscard]] double wave_rate(Water<Real>& water, Index row, Span run,
                                   std::uint64_t* wet_blocks) const override {
        return cellwise_->wave_rate(wave_rules(water), water.cells(row), wet_blocks, run);
    }

    [[nodiscard]] WaveRules wave_rules(const Water<Real>& water) const override {
        const Grid& grid = water.strip.grid;
        return {.gravity = settings_.gravity,
                .per_dx = 1 / grid.dx,
                .per_dy = grid.dimensions == 2 ? 1 / grid.dy : 0,
                .kinematic = !water.drag.empty(),
                .least_depth = cir_ ? dry_depth : 0};
    }

private:
    bool cir_;
    ShallowWaterSettings settings_;
    const Kernels<Real>* cellwise_;
    const SplitKernels<Real>* sweeps_;
    std::size_t tracers_ = 0;
    std::vector<Sweeper<Real>> sweepers_;
};

}  // namespace thalweg
