#pragma once

#include <memory>
#include <vector>

#include "sampling/kernels.hpp"
#include "thalweg/forcing/sampler.hpp"

namespace thalweg {

/// Samples a strength for the steps of one model. A regridded one is laid out for just the knots in
/// use, as a polynomial for each run of a row's cells that lie between the same nodes. So it takes
/// little memory, and about as long as a number. Copies share what has been laid out.
template <class Real>
class KnotRows {
public:
    explicit KnotRows(const SamplingKernels<Real>& kernels) : kernels_(&kernels) {}

    /// Before each step, on one thread.
    void follow(const Sampler& strength, const Blend& blend);
    /// As `Sampler::add_row`, for what was last followed. `out` is a row of a Plane.
    void add_row(const Sampler& strength, const Blend& blend, std::size_t component, double factor,
                 Index row, Span columns, Real* out) const;

    struct Knot {
        std::size_t knot = 0;
        /// Each component's values, one after the other.
        std::shared_ptr<const std::vector<Real>> values;
        Real floor = 0;
    };
    /// Where a cell's terms are among a component's values, and its x; or −1 if it has one value.
    struct Terms {
        std::int32_t first = 0;
        std::int32_t x = -1;
    };
    [[nodiscard]] const std::vector<Knot>& knots() const { return knots_; }
    [[nodiscard]] Terms terms_of(Index row, Index column) const;

private:
    struct Layout;

    [[nodiscard]] Knot lay_out(const Sampler& strength, std::size_t knot) const;
    void add_unweighted(const Blend& blend, std::size_t component, double factor, Index row,
                        Span columns, Real* out) const;

    const SamplingKernels<Real>* kernels_;
    std::shared_ptr<const Layout> layout_;
    /// In the blend's order; none if the sampler is to do the work.
    std::vector<Knot> knots_;
};

}  // namespace thalweg
