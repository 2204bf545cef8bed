#pragma once

#include "device/activity.hpp"
#include "device/ghosts.hpp"
#include "device/totals.hpp"
#include "shallow_water/tracers/tracers.hpp"

namespace thalweg::device {

/// What all the parts of a step on a device share.
struct Workspace {
    /// The ledgers count the rows that are `booked`, and lists of up to so many `items`.
    Workspace(Site& where, Span booked, std::size_t items = 0)
        : site(where), ghosts(where), activity(where), totals(where.layout, booked, items) {}

    /// One that passes over dry ground.
    [[nodiscard]] Kernel kernel(const std::string& name) const {
        return {site, name, activity.awake()};
    }

    Site& site;
    Ghosts ghosts;
    Activity activity;
    Totals totals;
};

/// As `Water::volume`, or `Tracers::amount` of a field. The strip's other rows are left out.
template <class Real>
double amount_in(Site& site, Span rows, const Water<Real>& water,
                 const typename Tracers<Real>::Field* tracer, Communicator& communicator) {
    const Tape tape;
    Kernel kernel(site, "amount");
    Value<double> amount = kernel(water.h);
    if (!water.carry.empty()) {
        amount += kernel(water.carry);
    }
    if (tracer != nullptr) {
        amount *= kernel(tracer->c);
        amount += tracer->residue.empty() ? Value<Real>() : kernel(tracer->residue);
    }
    Ledger ledger(water.strip);
    Totals totals(site.layout, rows);
    totals.book(site, kernel, ledger, Account::initial, amount);
    kernel.run(site.layout.own);
    totals.collect(site);
    ledger.settle(communicator);
    return ledger.budget(0).initial;
}

}  // namespace thalweg::device
