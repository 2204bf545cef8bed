#pragma once

#include <algorithm>

#include "erosion/pipe_water.hpp"
#include "processes/process.hpp"

namespace thalweg::erosion {

/// One thread's rows of the pipe model, and its working space.
///
/// A step passes over the rows once, changing them in place. It also works on a few rows of the
/// neighbouring bands, so it takes its own copies of those before any thread starts.
class PipeBand {
public:
    static constexpr Index rows_below = 3;
    static constexpr Index rows_above = 2;

    explicit PipeBand(const SoilLayers& layers)
        : scratch(process_scratch_rows, layers.width()),
          work_(3 * work_rows, layers.width()),
          seams_((rows_below + rows_above) * state_rows, layers.width()) {}

    void claim(Span rows, SoilLayers& layers, PipeWater& water) {
        rows_ = rows;
        for (Index k = 0; k < rows_below + rows_above; ++k) {
            const Index j =
                k < rows_below ? rows.begin - rows_below + k : rows.end + k - rows_below;
            const auto from = fields(water.row(layers, j));
            const auto to = fields(seam(k));
            for (std::size_t n = 0; n < from.size(); ++n) {
                std::copy_n(from[n] - 1, whole_blocks({0, layers.width()}).end + 2, to[n] - 1);
            }
        }
    }

    [[nodiscard]] Span rows() const { return rows_; }

    [[nodiscard]] PipeRow row(Index j, SoilLayers& layers, PipeWater& water) {
        if (rows_.contains(j)) {
            return water.row(layers, j);
        }
        return seam(rows_below + j - (j < rows_.begin ? rows_.begin : rows_.end));
    }

    [[nodiscard]] PipeWork work(Index j) {
        const auto at = [this, j](Index n) { return work_.row((wrapped(j, 3) * work_rows) + n); };
        return {.level = at(11),
                .roughness = at(12),
                .flood_push = at(13),
                .moved = {at(0), at(1), at(2), at(3)},
                .fall = {at(4), at(5), at(6), at(7)},
                .leaving = at(8),
                .share = at(9),
                .muddiness = at(10)};
    }

    Plane<double> scratch;

private:
    static constexpr Index work_rows = 14;
    static constexpr Index state_rows = 9;

    static std::array<double*, state_rows> fields(const PipeRow& row) {
        return {row.bed,     row.depth,   row.sediment, row.discharge, row.slope,
                row.flow[0], row.flow[1], row.flow[2],  row.flow[3]};
    }

    [[nodiscard]] PipeRow seam(Index k) {
        const auto at = [this, k](Index n) { return seams_.row((k * state_rows) + n); };
        return {at(0), at(1), at(2), at(3), at(4), {at(5), at(6), at(7), at(8)}};
    }

    Span rows_;
    Plane<double> work_;
    Plane<double> seams_;
};

}  // namespace thalweg::erosion
