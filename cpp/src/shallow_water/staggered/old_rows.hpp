#pragma once

#include <vector>

#include "shallow_water/staggered/rows.hpp"
#include "shallow_water/step_context.hpp"

namespace thalweg::staggered {

/// What a step reads of each row. The tracers' concentrations come after these.
struct Input {
    static constexpr Index h = 0;
    static constexpr Index bed = 1;
    static constexpr Index fresh = 2;
    static constexpr Index u = 3;
    static constexpr Index v = 4;
    static constexpr Index tracers = 5;
};

/// The rows of a strip as the flow finds them, and those within `reach` beyond it. That is twice a
/// halo, so a second exchange passes on what the first has brought.
template <class Real>
class OldRows {
public:
    /// On one thread, once every row has begun the step.
    void gather(const StepContext<Real>& step) {
        Water<Real>& water = step.water;
        strip_ = water.strip;
        // While the water flows, the plane of centred velocities is free to hold its gains.
        planes_ = {&water.h, &water.bed, step.processes.exchanging().empty() ? nullptr : &water.u,
                   &water.face_u, &water.face_v};
        for (std::size_t k = 0; k < step.tracers.size(); ++k) {
            planes_.push_back(&step.tracers.concentration(k));
        }
        if (blank_.empty()) {
            blank_ = Plane<Real>(1, strip_.columns());
            no_bed_ = Plane<Real>(1, strip_.columns(), 0, outside_domain<Real>);
        }
        if (strip_.is_split()) {
            exchange(0, step.communicator);
            exchange(1, step.communicator);
        }
    }

    [[nodiscard]] Index inputs() const { return std::ssize(planes_); }
    [[nodiscard]] Real* blank(Index input) {
        return input == Input::bed ? no_bed_.row(0) : blank_.row(0);
    }

    [[nodiscard]] Real* row(Index input, Index j) {
        Plane<Real>* plane = planes_[static_cast<std::size_t>(input)];
        const Index rows = strip_.rows();
        const bool northern_edge =
            input == Input::v && strip_.halo > 0 && strip_.grid_row(j) == strip_.grid.rows;
        if (plane == nullptr || !(strip_.on_grid(j) || northern_edge)) {
            return blank(input);
        }
        if (strip_.owns(j) || (northern_edge && j == rows)) {
            return plane->row(j);
        }
        if (rows == strip_.grid.rows) {
            return plane->row(wrapped(j, rows));
        }
        const Index beyond = j < 0 ? -1 - j : j - rows;
        const Index k = beyond % stencil;
        return parcel(beyond / stencil, input, j < 0 ? -1 - k : (2 * stencil) + k);
    }

private:
    [[nodiscard]] Index width() const { return (blocks_in(strip_.columns()) + 2) * block_size; }

    /// The rows of all inputs lie side by side, and travel together.
    Real* parcel(Index round, Index input, Index j) {
        return parcels_[static_cast<std::size_t>(round)].row(j) + (input * width()) + block_size;
    }

    void exchange(Index round, Communicator& communicator) {
        Plane<Real>& rows = parcels_[static_cast<std::size_t>(round)];
        if (rows.cells() != static_cast<std::size_t>(2 * stencil * inputs() * width())) {
            rows = Plane<Real>(2 * stencil, inputs() * width(), stencil);
        }
        const Index in = round * stencil;
        for (Index input = 0; input < inputs(); ++input) {
            for (Index k = 0; k < stencil; ++k) {
                std::copy_n(row(input, in + k) - block_size, width(),
                            parcel(round, input, k) - block_size);
                std::copy_n(row(input, strip_.rows() - 1 - in - k) - block_size, width(),
                            parcel(round, input, (2 * stencil) - 1 - k) - block_size);
            }
        }
        rows.exchange(communicator, strip_.wraps_y);
    }

    Strip strip_;
    std::vector<Plane<Real>*> planes_;
    Plane<Real> blank_;
    Plane<Real> no_bed_;
    std::array<Plane<Real>, 2> parcels_;
};

}  // namespace thalweg::staggered
