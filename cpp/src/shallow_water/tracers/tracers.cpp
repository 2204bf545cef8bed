#include "shallow_water/tracers/tracers.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "core/team.hpp"
#include "shallow_water/tracers/diffusion.hpp"
#include "shallow_water/tracers/residue.hpp"

namespace thalweg {

namespace {

/// Diffusion takes up to this many steps of its own in one of the water's.
constexpr double most_diffusion_steps = 64;

}  // namespace

template <class Real>
Tracers<Real>::Tracers(const std::vector<Tracer>& tracers, const Strip& strip,
                       const TracerKernels<Real>& kernels)
    : kernels_(&kernels) {
    for (const Tracer& tracer : tracers) {
        if (!(tracer.diffusion >= 0) || !(tracer.decay >= 0)) {
            throw std::invalid_argument("a tracer's diffusion and decay must be 0 or more");
        }
        fields_.push_back({.tracer = tracer,
                           .ledger = Ledger(strip),
                           .c = Plane<Real>(strip),
                           .diffused = tracer.diffusion > 0 ? Plane<Real>(strip) : Plane<Real>()});
    }
}

template <class Real>
void Tracers<Real>::check(const Spill& spill, const Strip& strip) const {
    check_fit(strip.grid, 1, 1, spill.where);
    if (spill.tracer >= size() || !(spill.start <= spill.end)) {
        throw std::invalid_argument("a spill needs a tracer, and must not end before it starts");
    }
}

template <class Real>
void Tracers<Real>::make_room_for_residue(Field& field, const Strip& strip) {
    if (field.residue.empty()) {
        field.residue = Plane<Real>(strip.rows(), strip.columns());
        field.has_residue.resize(static_cast<std::size_t>(strip.rows()));
    }
}

template <class Real>
void Tracers<Real>::add_inputs(const TracerInputs& inputs, const Strip& strip, bool afresh) {
    for (const auto* doses : {&inputs.forcing, &inputs.boundaries}) {
        for (const Dose& dose : *doses) {
            dose.schedule.check(dose.values.size());
        }
    }
    for (const Spill& spill : inputs.spills) {
        check(spill, strip);
    }
    for (std::size_t k = 0; k < size(); ++k) {
        if (!inputs.evaporation.empty() ||
            std::ranges::count(inputs.spills, k, &Spill::tracer) > 0) {
            make_room_for_residue(fields_[k], strip);
        }
    }
    if (afresh) {
        forcing_doses_ = boundary_doses_ = {};
        evaporation_.clear();
        spills_.clear();
    }
    forcing_doses_.add(inputs.forcing);
    boundary_doses_.add(inputs.boundaries);
    evaporation_.insert(inputs.evaporation.begin(), inputs.evaporation.end());
    spills_.insert(spills_.end(), inputs.spills.begin(), inputs.spills.end());
}

template <class Real>
double Tracers<Real>::amount(std::size_t k, const Water<Real>& water,
                             Communicator& communicator) const {
    const Field& field = fields_.at(k);
    return water.integral(communicator, [&](Index j, Index i) {
        return (water.held(j, i) * field.c(j, i)) +
               (field.residue.empty() ? 0 : field.residue(j, i));
    });
}

template <class Real>
void Tracers<Real>::set_concentration(std::size_t k, CellValues values, const Water<Real>& water,
                                      Communicator& communicator) {
    const double before = amount(k, water, communicator);
    fields_[k].c.assign(values,
                        [&](Index j, Index i, double c) { return water.h(j, i) > 0 ? c : 0; });
    ledger(k).edit(amount(k, water, communicator) - before);
}

template <class Real>
void Tracers<Real>::match_sea(std::size_t k, bool afresh) {
    if (afresh || fields_[k].sea.empty()) {
        fields_[k].sea = fields_[k].c;
    }
}

template <class Real>
void Tracers<Real>::spill(const Spill& spill, const Water<Real>& water,
                          Communicator& communicator) {
    check(spill, water.strip);
    Field& field = fields_[spill.tracer];
    make_room_for_residue(field, water.strip);
    for (Index row = 0; row < water.strip.rows(); ++row) {
        release(spill, 1, row, water);
        dissolve(field, row, water, 0);
    }
    field.ledger.settle(communicator);
}

template <class Real>
double Tracers<Real>::next_event(double time) const {
    double next = std::min(forcing_doses_.next_jump(time), boundary_doses_.next_jump(time));
    for (const Spill& spill : spills_) {
        next = std::min(next, Schedule{.start = spill.start, .end = spill.end}.next_jump(time));
    }
    return next;
}

template <class Real>
double Tracers<Real>::longest_step(const Grid& grid) const {
    double longest = never;
    for (const Field& field : fields_) {
        longest = std::min(longest, most_diffusion_steps * diffusion_step(field.tracer, grid));
    }
    return longest;
}

template <class Real>
void Tracers<Real>::begin_step(double from, double to, double dither) {
    dither_ = dither;
    dt_ = to - from;
    forcing_doses_.find_mean_concentrations(from, to);
    boundary_doses_.find_mean_concentrations(from, to);
    spilling_.clear();
    for (const Spill& spill : spills_) {
        const bool flowing = spill.start <= from && from < spill.end;
        const double half = flowing ? dt_ / 2 / (spill.end - spill.start) : 0;
        spilling_.push_back({spill.start == from && spill.end == from ? 1 : half, half});
    }
    for (Field& field : fields_) {
        for (double& share : field.decaying) {
            field.decay_due += field.tracer.decay * dt_ / 2;
            share = field.decay_due > least_change<Real> ? -std::expm1(-field.decay_due) : 0;
            field.decay_due = share > 0 ? 0 : field.decay_due;
        }
    }
}

template <class Real>
void Tracers<Real>::release(const Spill& spill, double share, Index row, const Water<Real>& water) {
    const Grid& grid = water.strip.grid;
    const Index grid_row = water.strip.grid_row(row);
    if (share == 0 || !spill.where.rows(grid).contains(grid_row)) {
        return;
    }
    Field& field = fields_[spill.tracer];
    const Span columns = spill.where.columns(grid);
    for (Index i = columns.begin; i < columns.end; ++i) {
        if (water.in_domain(row, i)) {
            const double amount = share * spill.amount * spill.where.at(grid, grid_row, i);
            field.residue(row, i) += static_cast<Real>(amount);
            field.ledger.book(row, Account::sources, amount);
        }
    }
    field.has_residue[static_cast<std::size_t>(row)] = 1;
}

template <class Real>
void Tracers<Real>::dissolve(Field& field, Index row, const Water<Real>& water, double decaying) {
    if (field.residue.empty() || field.has_residue[static_cast<std::size_t>(row)] == 0) {
        return;
    }
    Real* residue = field.residue.row(row);
    const Real* h = water.h.row(row);
    double lost = 0;
    bool remains = false;
    for (Index i = 0; i < water.strip.columns(); ++i) {
        if (residue[i] != 0) {
            lost += dissolve_residue<Real>(residue[i], field.c(row, i), h[i],
                                           static_cast<Real>(decaying));
            remains = remains || residue[i] != 0;
        }
    }
    field.ledger.book(row, Account::losses, lost);
    field.has_residue[static_cast<std::size_t>(row)] = remains ? 1 : 0;
}

template <class Real>
void Tracers<Real>::react(Index row, const Runs& runs, const Water<Real>& water, std::size_t half) {
    const auto release_spills = [&] {
        for (std::size_t k = 0; k < spilling_.size(); ++k) {
            release(spills_[k], spilling_[k][half], row, water);
        }
    };
    // The second half mirrors the first, which makes the splitting second order.
    if (half == 0) {
        release_spills();
    }
    for (Field& field : fields_) {
        const double share = field.decaying[half];
        for (const Span run : runs) {
            if (share > 0) {
                field.ledger.book(row, Account::losses,
                                  kernels_->decay(water.h.row(row), field.c.row(row), share, run));
            }
        }
        dissolve(field, row, water, share);
    }
    if (half == 1) {
        release_spills();
        for (Field& field : fields_) {
            dissolve(field, row, water, 0);
        }
    }
}

template <class Real>
void Tracers<Real>::apply_exchange(std::size_t forcing, Index row, Span columns,
                                   const Water<Real>& water, const Real* moved, double gained) {
    const Real* h = water.h.row(row);
    for (std::size_t k = 0; k < size(); ++k) {
        Field& field = fields_[k];
        Real* c = field.c.row(row);
        if (!evaporates(forcing)) {
            const double dose = dose_of(forcing, k);
            field.ledger.book(row, Account::losses,
                              kernels_->mix(h, c, moved, dose, dither_, columns));
            field.ledger.book(row, Account::sources, dose * gained);
        } else if (kernels_->concentrate(h, c, moved, field.residue.row(row), tracer_film, dither_,
                                         columns)) {
            field.has_residue[static_cast<std::size_t>(row)] = 1;
        }
    }
}

template <class Real>
Real Tracers<Real>::entering(std::size_t k, std::size_t rule, bool is_sea, const Face& face) const {
    const double otherwise = is_sea ? fields_[k].sea(face.row, face.column) : 0;
    return static_cast<Real>(boundary_doses_.mean(rule, k, otherwise));
}

template <class Real>
void Tracers<Real>::exchange(Communicator& communicator, bool wraps) {
    for (Field& field : fields_) {
        field.c.exchange(communicator, wraps);
    }
}

template <class Real>
void Tracers<Real>::exchange_seas(Communicator& communicator, bool wraps) {
    for (Field& field : fields_) {
        field.sea.exchange(communicator, wraps);
    }
}

template <class Real>
void Tracers<Real>::diffuse(Water<Real>& water, const BlockMask& wet,
                            const std::vector<Span>& bands, std::span<const SealedCell> sealed,
                            Team& team, Communicator& communicator) {
    for (Field& field : fields_) {
        const DiffusionSteps steps = diffusion_in(field.tracer, water.strip.grid, dt_);
        const double spread = steps.spread;
        for (int step = 0; step < steps.count; ++step) {
            water.h.exchange(communicator, water.strip.wraps_y);
            field.c.exchange(communicator, water.strip.wraps_y);
            team.run(static_cast<int>(bands.size()), [&](int member) {
                diffuse_band(*kernels_, water, wet, bands[static_cast<std::size_t>(member)], spread,
                             dither_, field.c, field.diffused);
            });
            for (const SealedCell& cell : sealed) {
                field.diffused(cell.row, cell.column) = diffused_in(cell, water, spread, field.c);
            }
            std::swap(field.c, field.diffused);
        }
    }
}

template <class Real>
void Tracers<Real>::settle(Communicator& communicator) {
    for (Field& field : fields_) {
        field.ledger.settle(communicator);
    }
}

template <class Real>
void Tracers<Real>::declare(State& state, const Strip& strip) {
    for (std::size_t k = 0; k < size(); ++k) {
        Field& field = fields_[k];
        const std::string key = "tracer_" + std::to_string(k);
        if (state.brings(key + "_residue")) {
            make_room_for_residue(field, strip);
        }
        if (state.restoring != nullptr || state.recalling) {
            std::ranges::fill(field.has_residue, 1);
        }
        if (state.brings(key + "_sea")) {
            field.sea = Plane<Real>(strip);
        }
        state.add(key, field.c);
        state.add_if_there(key + "_residue", field.residue);
        state.add_if_there(key + "_sea", field.sea);
        state.add(key + "_decay", {&field.decay_due});
        field.ledger.declare(state, key + "_budget");
    }
}

template class Tracers<float>;
template class Tracers<double>;

}  // namespace thalweg
