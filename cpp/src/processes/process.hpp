#pragma once

#include <string_view>

#include "core/ledger.hpp"
#include "core/numbers.hpp"
#include "core/step_limit.hpp"
#include "core/views.hpp"
#include "processes/kernels.hpp"
#include "sampling/knot_rows.hpp"
#include "thalweg/core/spec.hpp"
#include "thalweg/forcing/sampler.hpp"

namespace thalweg {

inline constexpr double water_density = 1000;
inline constexpr Index process_scratch_rows = 3;

/// Some columns of a row of water, with this thread's scratch.
template <class Real>
struct Row {
    Index index = 0;  ///< in the strip
    Index grid_row = 0;
    Span columns;
    Cells<Real> cells;
    std::array<Real*, process_scratch_rows> scratch{};
    /// The share of each cell's ground that a loss acts on; null for all of it.
    const Real* wetted = nullptr;
};

/// A row, as one forcing sees it during `dt`.
template <class Real>
struct ProcessRow : Row<Real> {
    const Spec& spec;
    const Blend& blend;
    double dt;
    double gravity;
    /// This row of the kind's `store`.
    double* store;
    const KnotRows<Real>& knots;
    const PushKernels<Real>& kernels;

    /// Adds `factor` × a component of the strength, as its mean over the step.
    void add(std::size_t component, double factor, Real* out) const {
        knots.add_row(*spec.strength, blend, component, factor, this->grid_row, this->columns, out);
    }
    Real* sample(std::size_t component, double factor, Real* out) const {
        std::fill_n(out + this->columns.begin, this->columns.size(), Real{0});
        add(component, factor, out);
        return out;
    }
    /// The same in float64, and for the steady map of a property.
    void sample_wide(std::size_t component, double* out) const {
        std::fill_n(out + this->columns.begin, this->columns.size(), 0.0);
        spec.strength->add_row(blend, component, 1, this->grid_row, this->columns, out);
    }
    Real* sample_property(const std::string& name, Real* out) const {
        std::fill_n(out + this->columns.begin, this->columns.size(), Real{0});
        spec.properties.at(name)->add_row({{}}, 0, 1, this->grid_row, this->columns, out);
        return out;
    }
};

/// The time in [from, to), on water of about this depth.
struct Outlook {
    double from = 0;
    double to = 0;
    double depth = 0;
    double gravity = 0;
};

/// A kind of forcing. It says what it wants, and the model applies that. It has `bound`, and one of
/// `water`, `momentum` and `head`; the last two also run on halo rows, so they write nothing else.
/// A device's kernel is printed from the same hooks, so they are written as core/numbers.hpp says.
template <class Real>
struct Process {
    std::string_view name;
    /// 0 for any number.
    std::size_t components = 1;
    Account gains = Account::sources;
    /// The key of a map, 0 at first, that all forcings of the kind share and that outlives them.
    const char* store = nullptr;
    /// The name of the steady map that its spec brings beside the strength.
    const char* property = nullptr;
    /// It moves the ground, which the model does itself, and has no hook but `bound`.
    bool lifts = false;
    /// On subgrid cells: whether its water goes to the pool, not over all the ground; and whether
    /// `moved` hears of a depth on the ground that is wet.
    bool feeds_pool = false;
    bool soaks_wet_ground = false;

    ForcingBounds (*bound)(const Sampler& strength, const Outlook&) = nullptr;
    /// Sets the depth to add, or below 0 to take. `moved` then hears what the cells could give.
    void (*water)(const ProcessRow<Real>&, Real* wanted) = nullptr;
    void (*moved)(const ProcessRow<Real>&, const Real* got) = nullptr;
    /// Adds the gain in velocity along an axis.
    void (*momentum)(const ProcessRow<Real>&, Axis, Real* gain) = nullptr;
    /// Adds a pressure on the surface, in metres of water.
    void (*head)(const ProcessRow<Real>&, Real* bed) = nullptr;
    /// In place of those: adds the part of some rain that never joins the water. The kind's `store`
    /// holds the rain that came before.
    void (*withhold)(const ProcessRow<Real>&, const Real* rain, Real* withheld) = nullptr;
};

/// Every kind, in the order in which they act.
template <class Real>
std::span<const Process<Real>> process_kinds();

namespace processes {
using namespace scalar;  // NOLINT(google-build-using-namespace)
}

}  // namespace thalweg
