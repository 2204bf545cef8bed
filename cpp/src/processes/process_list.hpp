#pragma once

#include <vector>

#include "core/block_mask.hpp"
#include "core/ledger.hpp"
#include "core/step_limit.hpp"
#include "processes/clouds/cloud_process.hpp"
#include "shallow_water/tracers/tracers.hpp"
#include "thalweg/forcing/forcing.hpp"

namespace thalweg {

/// Applies a list of forcings to a strip, a row at a time, and owns the state that they build up.
/// During a step, threads may work on different rows at once, each with its own `scratch`.
template <class Real>
class AppliedForcing {
public:
    static constexpr Index scratch_rows = 3;

    AppliedForcing(const Kernels<Real>& kernels, const Grid& grid, double gravity)
        : kernels_(&kernels), gravity_(gravity), clouds_(grid) {}

    /// Also takes any pressure off the bed; its halos must then be brought up to date.
    void replace(std::vector<Forcing> forcing, const CloudKinds& clouds, double time,
                 Water<Real>& water);
    [[nodiscard]] bool clouds_are_due(double time) const { return time >= clouds_.next_tick(); }
    void move_clouds(double time, const Landscape& land);

    [[nodiscard]] double next_event(double time) const;
    /// The most that the forcing can do in [from, to), to water of about this depth.
    [[nodiscard]] ForcingBounds bounds(double from, double to, double depth) const;

    void begin_step(double from, double to);

    /// Visits each forcing that moves water or pushes it in this step.
    template <class Visit>
    void each_acting(Visit visit) const {
        for (const auto* list : {&water_, &momentum_}) {
            for (const Acting& acting : *list) {
                visit(forcing_[acting.index]);
            }
        }
    }

    /// Marks the cells of a row that may gain water in this step.
    void mark_gains(Index row, const Strip& strip, BlockMask& mask) const;
    /// Adds and removes half of the step's water.
    void exchange_half(Index row, const Runs& runs, Water<Real>& water, Tracers<Real>& tracers,
                       Ledger& ledger, Plane<Real>& scratch);
    /// Adds the head of the step's surface pressure to the bed, which keeps it well balanced.
    void add_pressure_head(Index row, Water<Real>& water) const;
    /// The step's gain in velocity along `axis`, in `out`; null if there is none.
    const Real* momentum_source(Axis axis, Index row, const Cells<Real>& cells, Span columns,
                                const Strip& strip, Real* out, Plane<Real>& scratch) const;

    /// Water that has arrived but is too little to change the cell's depth yet.
    [[nodiscard]] double carried(Index j, Index i) const {
        return carry_.empty() ? 0 : carry_(j, i);
    }
    void drop_carried(Index j, Index i);

    void save(Checkpoint& state) const;
    void restore(const Checkpoint& state, const Strip& strip);

private:
    struct Acting {
        std::size_t index = 0;
        Blend blend;
        bool adds_water = false;
    };

    /// Lists what was given, and the clouds' rain, by kind.
    void arrange();
    void sample(const Acting& acting, std::size_t component, double factor, Index grid_row,
                Span columns, Real* out) const;
    Exchanged infiltrate(const Acting& acting, Index row, Span columns, Water<Real>& water,
                         Plane<Real>& scratch);
    void wind_stress(const Acting& acting, Axis axis, Index grid_row, const Cells<Real>& cells,
                     Span columns, Real* out, Plane<Real>& scratch) const;

    const Kernels<Real>* kernels_;
    double gravity_;
    std::vector<Forcing> given_;
    CloudProcess clouds_;
    std::vector<Forcing> forcing_;
    /// Each one's place in the list that was given.
    std::vector<std::size_t> places_;
    double dt_ = 0;
    std::vector<Acting> water_;
    std::vector<Acting> momentum_;
    std::vector<Acting> pressure_;
    /// The rows that bear a pressure in this step, and those that may have in the last.
    Span loaded_rows_;
    Span stale_rows_;
    Plane<Real> carry_;
    /// Green and Ampt's cumulative infiltration.
    Plane<double> soaked_;
};

}  // namespace thalweg
