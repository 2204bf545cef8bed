#pragma once

#include "observers/observer.hpp"
#include "shallow_water/active_blocks.hpp"
#include "shallow_water/ground_motion.hpp"

namespace thalweg {

/// The bed under uplift. The rise is summed in float64 apart from the bed, so a slow one is not
/// lost to rounding, and float32's datum stays where it was.
template <class Real>
class MovingGround {
public:
    /// The bed has been set, and any rise counts from there.
    void forget() { *this = {}; }

    /// Empty until the ground has moved.
    [[nodiscard]] const Plane<double>& risen() const { return risen_; }

    /// Before it first moves.
    void begin(const Water<Real>& water) {
        if (risen_.empty()) {
            risen_ = Plane<double>(water.strip.rows(), water.strip.columns());
            unmoved_ = std::make_shared<const Plane<Real>>(water.unloaded());
        }
    }

    [[nodiscard]] const Plane<Real>& unmoved() const { return *unmoved_; }

    /// The records follow the whole of a step's rise first, as they are taken at its end.
    static void tell(const GroundMotion& motion, const Strip& strip,
                     const Observers<Real>& observers) {
        motion.each_row(strip, 1, [&](Index j, Span columns, const double* rise) {
            for (const auto& observer : observers) {
                observer->raise_bed(j, columns, rise);
            }
        });
    }

    /// Raises the bed by a `share` of the motion. The depth stays.
    void lift(const GroundMotion& motion, double share, Water<Real>& water,
              ActiveBlocks<Real>& blocks) {
        begin(water);
        motion.each_row(water.strip, share, [&](Index j, Span columns, const double* rise) {
            for (Index i = columns.begin; i < columns.end; ++i) {
                risen_(j, i) += rise[i];
            }
            lay(water, j, columns);
            blocks.wake({j, j + 1}, columns);
        });
    }

    void declare(State& state, Water<Real>& water) {
        if (state.brings("uplift")) {
            begin(water);
        } else if (state.restoring != nullptr && !risen_.empty()) {
            risen_ = Plane<double>(water.strip.rows(), water.strip.columns());
        }
        state.add_if_there("uplift", risen_);
        for (Index j = 0; j < risen_.rows() && state.restoring != nullptr; ++j) {
            lay(water, j, {0, water.strip.columns()});
        }
        state.offer({"uplift"}, [&](std::span<double> out) {
            if (out.size() != water.strip.cells()) {
                throw std::invalid_argument("that field does not fit the array");
            }
            risen_.fetch();
            auto next = out.begin();
            water.strip.each_cell(
                [&](Index j, Index i) { *next++ = risen_.empty() ? 0 : risen_(j, i); });
        });
    }

private:
    /// Any head of a pressure or a body is laid on again in each step.
    void lay(Water<Real>& water, Index j, Span columns) const {
        Real* bed = water.bed.row(j);
        const Real* unmoved = unmoved_->row(j);
        const double* risen = risen_.row(j);
        for (Index i = columns.begin; i < columns.end; ++i) {
            bed[i] = static_cast<Real>(unmoved[i] + risen[i]);
        }
        if (!water.unloaded_bed.empty()) {
            std::copy_n(bed + columns.begin, columns.size(),
                        water.unloaded_bed.row(j) + columns.begin);
        }
    }

    Plane<double> risen_;
    std::shared_ptr<const Plane<Real>> unmoved_;
};

}  // namespace thalweg
