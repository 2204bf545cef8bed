#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <vector>

#include "core/block_mask.hpp"
#include "core/ledger.hpp"
#include "core/water.hpp"
#include "shallow_water/kernels/kernels.hpp"
#include "shallow_water/tracers/doses.hpp"

namespace thalweg {

class Team;

/// A cell with a bit for each side that a structure shuts: west, east, south and north.
struct SealedCell {
    Index row = 0;
    Index column = 0;
    unsigned shut = 0;
};

/// A strip's tracers, and all that happens to them but the sweeps. During a step, threads may work
/// on different rows at once.
template <class Real>
class Tracers {
public:
    struct Field {
        Tracer tracer;
        Ledger ledger;
        Plane<Real> c;
        /// Each is empty until it is needed. The residue lies on the ground, for want of water.
        Plane<Real> residue;
        Plane<Real> sea;
        Plane<Real> diffused;
        /// 0 for a row with no residue.
        std::vector<std::uint8_t> has_residue;
        /// Decay that is too slight to apply yet, as k t; and the share lost in each half step.
        double decay_due = 0;
        std::array<double, 2> decaying{};
    };

    Tracers() = default;
    /// All start at 0.
    Tracers(const std::vector<Tracer>& tracers, const Strip& strip,
            const TracerKernels<Real>& kernels);

    [[nodiscard]] std::size_t size() const { return fields_.size(); }
    [[nodiscard]] bool empty() const { return fields_.empty(); }
    [[nodiscard]] const TracerKernels<Real>& kernels() const { return *kernels_; }
    [[nodiscard]] Plane<Real>& concentration(std::size_t k) { return fields_.at(k).c; }
    [[nodiscard]] const Plane<Real>& concentration(std::size_t k) const { return fields_.at(k).c; }
    [[nodiscard]] double amount(std::size_t k, const Water<Real>& water,
                                Communicator& communicator) const;
    [[nodiscard]] Ledger& ledger(std::size_t k) { return fields_.at(k).ledger; }
    [[nodiscard]] const Ledger& ledger(std::size_t k) const { return fields_.at(k).ledger; }

    /// Throws std::invalid_argument, and changes nothing, if `inputs` do not fit.
    void add_inputs(const TracerInputs& inputs, const Strip& strip, bool afresh);
    void set_concentration(std::size_t k, CellValues values, const Water<Real>& water,
                           Communicator& communicator);
    /// Runs an `edit` of the depth, and books what it does to the tracers.
    template <class Edit>
    void follow_edit(const Water<Real>& water, Communicator& communicator, Edit edit) {
        std::vector<double> before(size());
        for (std::size_t k = 0; k < size(); ++k) {
            before[k] = amount(k, water, communicator);
        }
        edit();
        for (std::size_t k = 0; k < size(); ++k) {
            Plane<Real>& c = fields_[k].c;
            water.strip.each_cell(
                [&](Index j, Index i) { c(j, i) = water.h(j, i) > 0 ? c(j, i) : 0; });
            ledger(k).edit(amount(k, water, communicator) - before[k]);
        }
    }
    /// Takes an open sea to be as the cells are now. Unless `afresh`, a known sea stays.
    void match_sea(std::size_t k, bool afresh);
    /// Releases all of a spill now.
    void spill(const Spill& spill, const Water<Real>& water, Communicator& communicator);

    [[nodiscard]] double next_event(double time) const;
    [[nodiscard]] double longest_step(const Grid& grid) const;
    void begin_step(double from, double to, double dither);

    [[nodiscard]] std::span<Field> fields() { return fields_; }
    [[nodiscard]] const Field& field(std::size_t k) const { return fields_.at(k); }
    [[nodiscard]] bool evaporates(std::size_t forcing) const {
        return evaporation_.contains(forcing);
    }
    /// In this step: the concentration that a forcing brings, and a spill's share in each half.
    [[nodiscard]] double dose_of(std::size_t forcing, std::size_t k) const {
        return forcing_doses_.mean(forcing, k, 0);
    }
    /// NaN if the rule gives none.
    [[nodiscard]] double boundary_dose(std::size_t rule, std::size_t k) const {
        return boundary_doses_.mean(rule, k, std::nan(""));
    }
    [[nodiscard]] std::span<const Spill> spills() const { return spills_; }
    [[nodiscard]] double spilling(std::size_t spill, std::size_t half) const {
        return spilling_[spill][half];
    }

    /// Spills, decays and dissolves a row's tracers for the first or the second half of the step.
    void react(Index row, const Runs& runs, const Water<Real>& water, std::size_t half);
    /// Follows a forcing that has `moved` water in a row, of which it `gained` so much.
    void apply_exchange(std::size_t forcing, Index row, Span columns, const Water<Real>& water,
                        const Real* moved, double gained);
    /// The concentration that comes into a cell under a boundary rule.
    [[nodiscard]] Real entering(std::size_t k, std::size_t rule, bool is_sea,
                                const Face& face) const;
    void exchange(Communicator& communicator, bool wraps);
    void exchange_seas(Communicator& communicator, bool wraps);
    void settle(Communicator& communicator);
    void diffuse(Water<Real>& water, const BlockMask& wet, const std::vector<Span>& bands,
                 std::span<const SealedCell> sealed, Team& team, Communicator& communicator);

    void declare(State& state, const Strip& strip);

private:
    void check(const Spill& spill, const Strip& strip) const;
    void make_room_for_residue(Field& field, const Strip& strip);
    void release(const Spill& spill, double share, Index row, const Water<Real>& water);
    void dissolve(Field& field, Index row, const Water<Real>& water, double decaying);

    const TracerKernels<Real>* kernels_ = nullptr;
    std::vector<Field> fields_;
    Doses forcing_doses_;
    Doses boundary_doses_;
    std::set<std::size_t> evaporation_;
    std::vector<Spill> spills_;
    double dt_ = 0;
    double dither_ = 0;
    /// The share of each spill in each half of this step.
    std::vector<std::array<double, 2>> spilling_;
};

}  // namespace thalweg
