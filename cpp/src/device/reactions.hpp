#pragma once

#include "device/strength.hpp"
#include "device/workspace.hpp"
#include "shallow_water/kernels/tracer.hpp"
#include "shallow_water/tracers/residue.hpp"

namespace thalweg::device {

/// What happens to tracers inside each cell, as in `Tracers`.
template <class Real>
class Reactions {
public:
    using V = Value<Real>;
    using Field = Tracers<Real>::Field;

    /// On plain cells, decay and forcing act only `in_active_blocks`.
    Reactions(Workspace& work, Tracers<Real>& tracers, const Water<Real>& water, double dither,
              bool in_active_blocks)
        : work_(&work),
          tracers_(&tracers),
          water_(&water),
          dither_(dither),
          in_active_blocks_(in_active_blocks) {}

    /// Has a forcing's kernel keep what it moves, for `follow_exchange`.
    void note_exchange(Kernel& kernel, V moved) const {
        if (!tracers_->empty()) {
            kernel.keep("moved", moved);
        }
    }

    void follow_exchange(std::size_t forcing, const Area& cells) const {
        for (std::size_t k = 0; k < tracers_->size(); ++k) {
            const Tape tape;
            Field& field = tracers_->fields()[k];
            Kernel kernel = work_->kernel("mix");
            limit(kernel);
            const Array<Real> moved(*work_->site.scratch<Real>("moved"));
            const Real* h = kernel.row(water_->h);
            if (tracers_->evaporates(forcing)) {
                tracer::concentrate<V>(h, kernel.row(field.c), moved.row(),
                                       kernel.row(field.residue), tracer_film, dither_, one_vector);
            } else {
                const Varying dose = tracers_->dose_of(forcing, k);
                book(
                    kernel, field, Account::losses,
                    tracer::mix<V>(h, kernel.row(field.c), moved.row(), dose, dither_, one_vector));
                book(kernel, field, Account::sources,
                     dose * Value<double>(simd::positive_part(moved.value)));
            }
            kernel.run(cells);
        }
    }

    void react(std::size_t half) const {
        if (half == 0) {
            release_spills(half);
        }
        for (Field& field : tracers_->fields()) {
            decay(field, field.decaying[half]);
            dissolve(field, field.decaying[half]);
        }
        if (half == 1 && release_spills(half)) {
            for (Field& field : tracers_->fields()) {
                dissolve(field, 0);
            }
        }
    }

    void limit(Kernel& kernel) const {
        if (in_active_blocks_) {
            kernel.only_in_cells(work_->activity.is_active());
        }
    }

private:
    void book(Kernel& kernel, Field& field, Account account, Value<double> amount) const {
        work_->totals.book(work_->site, kernel, field.ledger, account, amount);
    }

    void decay(Field& field, double share) const {
        if (share > 0) {
            const Tape tape;
            Kernel kernel = work_->kernel("decay");
            limit(kernel);
            book(kernel, field, Account::losses,
                 tracer::decay<V>(kernel.row(water_->h), kernel.row(field.c), share, one_vector));
            kernel.run(work_->site.layout.own);
        }
    }

    void dissolve(Field& field, double decaying) const {
        if (!field.residue.empty()) {
            const Tape tape;
            Kernel kernel(work_->site, "dissolve");
            kernel.only_in_cells(kernel(field.residue) != 0);
            book(kernel, field, Account::losses,
                 dissolve_residue<Real>(kernel(field.residue), kernel(field.c), kernel(water_->h),
                                        V(Varying(decaying))));
            kernel.run(work_->site.layout.own);
        }
    }

    /// Returns whether there were any.
    bool release_spills(std::size_t half) const {  // NOLINT(modernize-use-nodiscard)
        bool any = false;
        for (std::size_t n = 0; n < tracers_->spills().size(); ++n) {
            if (const double share = tracers_->spilling(n, half); share != 0) {
                release(tracers_->spills()[n], share);
                any = true;
            }
        }
        return any;
    }

    void release(const Spill& spill, double share) const {
        const Pattern& where = spill.where;
        for (const Span rows : rows_among(water_->strip, where.rows(water_->strip.grid))) {
            const Tape tape;
            const Area cells{rows, where.columns(water_->strip.grid)};
            Field& field = tracers_->fields()[spill.tracer];
            Kernel kernel(work_->site, "spill");
            kernel.only_in_cells(!isnan(kernel(water_->bed)));
            Value<double> amount = Varying(share * spill.amount);
            if (where.weights && !cells.columns.empty()) {
                amount *= Window(work_->site, cells, where.weights.get(), where.weights)
                              .map<double>(0, [&](Index row, Index column) {
                                  return *where.from(row, column);
                              });
            }
            kernel(field.residue) += V(amount);
            book(kernel, field, Account::sources, amount);
            kernel.run(cells);
        }
    }

    Workspace* work_;
    Tracers<Real>* tracers_;
    const Water<Real>* water_;
    double dither_;
    bool in_active_blocks_;
};

}  // namespace thalweg::device
