#pragma once

#include <functional>
#include <map>
#include <vector>

#include "core/block_mask.hpp"
#include "core/kernel_choice.hpp"
#include "processes/clouds/cloud_process.hpp"
#include "processes/process.hpp"

namespace thalweg {

/// Takes what is `wanted` from a cell's rain, counts all of that as `fallen`, and returns the take.
template <class Real>
Wide<Real> withhold(Real wanted, Real bed, Real& rain, Wide<Real>& fallen) {
    using namespace scalar;  // NOLINT(google-build-using-namespace)
    const auto falls = rain > 0 && !isnan(bed);
    if (!any(falls)) {
        return 0;
    }
    const Wide<Real> all_of_it = rain;
    rain = select(falls, rain - min(max(wanted, Real{0}), rain), rain);
    fallen = select(falls, fallen + all_of_it, fallen);
    return all_of_it - rain;
}

/// A model's forcings, and the state that they build up. Each acts alone: by kind, then by its
/// place in the list that was given. During a step, threads may work on different rows at once.
template <class Real>
class ProcessList {
public:
    struct Item {
        const Process<Real>* kind;
        Spec spec;
        std::size_t place;
        mutable KnotRows<Real> knots;
    };
    struct Acting {
        const Item* item;
        const Sampler* strength;
        Blend blend;
        bool adds_water;
        Plane<double>* store;
    };

    /// The model's planes have `margin` cells round the strip. Unless it `takes_pushes`, it refuses
    /// all but the forcings that move water.
    ProcessList(const Strip& strip, double gravity, bool takes_pushes, Index margin = 0)
        : strip_(strip),
          gravity_(gravity),
          takes_pushes_(takes_pushes),
          margin_(margin),
          clouds_(strip.grid) {}

    /// Each throws std::invalid_argument, and changes nothing, unless all the specs are sound.
    void replace(const std::vector<Spec>& specs, const CloudKinds& clouds, double time);
    void add(const std::vector<Spec>& specs);

    /// Whether any forcing has a hook, such as `&Process<Real>::head`.
    template <class Hook>
    [[nodiscard]] bool uses(Hook hook) const {
        return std::ranges::any_of(given_, [&](const auto& same) { return same.first->*hook; });
    }
    [[nodiscard]] bool moves_water() const {
        return !clouds_.empty() || uses(&Process<Real>::water);
    }
    [[nodiscard]] double next_event(double time) const;
    /// The most that the forcing can do in [from, to), to water of about this depth.
    [[nodiscard]] ForcingBounds bounds(double from, double to, double depth) const;

    void begin_step(double from, double to);
    /// Those that move water in this step, and those that push it.
    [[nodiscard]] const std::vector<Acting>& exchanging() const { return water_; }
    [[nodiscard]] const std::vector<Acting>& pushing() const { return momentum_; }
    [[nodiscard]] const std::vector<Acting>& withholding() const { return withholding_; }
    [[nodiscard]] const std::vector<Acting>& pressing() const { return heads_; }

    /// Has the model move a `share` of the step's water in the `runs` of a row, and books it.
    /// apply(place, columns, amounts) adds or takes what it can, and leaves that in `amounts`.
    template <class Apply>
    void exchange(Row<Real> row, std::span<const Span> runs, double share, Ledger& ledger,
                  Apply apply) const {
        for (const Acting& acting : water_) {
            if (!acting.strength->rows().contains(row.grid_row)) {
                continue;
            }
            const Process<Real>& kind = *acting.item->kind;
            for (const Span run : runs) {
                row.columns = run.within(whole_blocks(acting.strength->columns()));
                if (row.columns.empty()) {
                    continue;
                }
                const ProcessRow<Real> seen = seen_by(acting, row, share);
                kind.water(seen, row.scratch[0]);
                if (kind.gains == Account::rain && !withholding_.empty()) {
                    withhold_rain(row, ledger);
                }
                const Exchanged moved = apply(acting.item->place, row.columns, row.scratch[0]);
                if (kind.moved != nullptr) {
                    kind.moved(seen, row.scratch[0]);
                }
                ledger.book(row.index, kind.gains, moved.gained);
                ledger.book(row.index, Account::losses, moved.lost);
            }
        }
    }
    /// The step's gain in velocity along `axis`, in `out`; null if there is none.
    const Real* momentum_source(Axis axis, Row<Real> row, Real* out) const;
    /// Makes a row of `bed` the `unloaded` one with the head of the step's surface pressure.
    void add_pressure_head(const Row<Real>& row, const Plane<Real>& unloaded,
                           Plane<Real>& bed) const;

    /// How far the step's pressure holds the open sea down at a row and a column of the grid, in
    /// metres; empty if there is none.
    [[nodiscard]] std::function<double(Index, Index)> barometer() const;
    /// Those that act at `time`, or end then.
    [[nodiscard]] std::vector<const Sampler*> uplifts(double time) const;

    /// Moves the clouds that are due, over the Landscape that land() gives.
    template <class Land>
    void end_step(double time, Land land) {
        if (time >= clouds_.next_tick()) {
            clouds_.tick(time, land());
            take_cloud_rain();
        }
    }
    void declare(State& state);

private:
    template <class Visit>
    void each(Visit visit) const;
    [[nodiscard]] std::vector<Item> items_of(const std::vector<Spec>& specs,
                                             std::size_t place) const;
    void make_store(const Process<Real>& kind);
    void take_cloud_rain();
    /// From the first scratch row. What the ground keeps is booked as rain, and as a loss.
    void withhold_rain(const Row<Real>& row, Ledger& ledger) const;
    [[nodiscard]] ProcessRow<Real> seen_by(const Acting& acting, const Row<Real>& row,
                                           double share = 1) const {
        double* store = acting.store ? acting.store->row(row.index + margin_) + margin_ : nullptr;
        return {row,   acting.item->spec,  acting.blend, share * dt_, gravity_,
                store, acting.item->knots, *kernels_};
    }

    Strip strip_;
    double gravity_;
    bool takes_pushes_;
    Index margin_;
    /// Every instruction set gives the same bits.
    const PushKernels<Real>* kernels_ = &kernels_for<PushKernels<Real>>("");
    /// The kinds are in one array, so their addresses are in their order.
    std::map<const Process<Real>*, std::vector<Item>> given_;
    std::size_t count_ = 0;
    CloudProcess clouds_;
    std::vector<Item> cloud_rain_;
    std::map<std::string, Plane<double>> stores_;

    double dt_ = 0;
    std::vector<Acting> water_;
    std::vector<Acting> withholding_;
    std::vector<Acting> momentum_;
    std::vector<Acting> heads_;
    /// The rows that bear a pressure in this step, and those that may have in the last.
    Span loaded_rows_;
    Span stale_rows_;
};

}  // namespace thalweg
