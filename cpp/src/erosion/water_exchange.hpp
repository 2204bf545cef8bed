#pragma once

#include <algorithm>
#include <stdexcept>
#include <utility>
#include <vector>

#include "core/ledger.hpp"
#include "core/step_limit.hpp"
#include "erosion/soil_layers.hpp"
#include "processes/green_ampt.hpp"
#include "thalweg/forcing/forcing.hpp"

namespace thalweg::erosion {

/// Adds the pipe model's rain and springs and takes its losses, a row at a time.
class WaterExchange {
public:
    static constexpr Index scratch_rows = 2;

    void replace(std::vector<Forcing> forcing, const SoilLayers& layers) {
        std::ranges::stable_sort(forcing, {}, &Forcing::kind);
        const ForcingKind last = forcing.empty() ? ForcingKind::rain : forcing.back().kind();
        if (last > ForcingKind::green_ampt) {
            throw std::invalid_argument("the pipe model takes no forcing that pushes the water");
        }
        if (last == ForcingKind::green_ampt && soaked_.empty()) {
            soaked_ = layers.plane();
        }
        forcing_ = std::move(forcing);
    }

    [[nodiscard]] const std::vector<Forcing>& forcing() const { return forcing_; }

    void begin_step(double from, double to) {
        dt_ = to - from;
        blends_.clear();
        for (const Forcing& forcing : forcing_) {
            const Schedule& schedule = forcing.schedule();
            blends_.push_back(schedule.acts_at(from) ? schedule.mean(from, to) : Blend{});
        }
    }

    void apply(Index j, const SoilLayers& layers, double* depth, Ledger& ledger,
               Plane<double>& scratch) {
        const Index row = j - margin;
        double* amounts = scratch.row(0);
        for (std::size_t k = 0; k < forcing_.size(); ++k) {
            const Forcing& forcing = forcing_[k];
            if (blends_[k].empty() || !forcing.rows().contains(row)) {
                continue;
            }
            const ForcingKind kind = forcing.kind();
            const Span window{forcing.columns().begin + margin, forcing.columns().end + margin};
            const auto sample = [&](std::size_t component, double factor, double* out) {
                const Span blocks = whole_blocks(window);
                std::fill(out + blocks.begin, out + blocks.end, 0.0);
                forcing.add_row(blends_[k], component, factor, row, forcing.columns(),
                                out + margin);
            };
            sample(0, kind == ForcingKind::loss ? -dt_ : dt_, amounts);
            const bool soaks = kind == ForcingKind::green_ampt;
            if (soaks) {
                sample(1, 1, scratch.row(1));
            }
            for (Index i = window.begin; soaks && i < window.end; ++i) {
                amounts[i] = -soil_capacity(amounts[i], scratch(1, i), soaked_(j, i));
            }
            const Moved moved =
                layers.kernels->exchange(depth, layers.rock.row(j), amounts, window);
            for (Index i = window.begin; soaks && i < window.end; ++i) {
                soaked_(j, i) -= amounts[i];
            }
            ledger.book(row, kind == ForcingKind::rain ? Account::rain : Account::sources,
                        moved.gained);
            ledger.book(row, Account::losses, moved.lost);
        }
    }

    void save(Checkpoint& state) const {
        if (!soaked_.empty()) {
            soaked_.save(state, "soaked");
        }
    }

    void restore(const Checkpoint& state, const SoilLayers& layers) {
        if (state.contains("soaked")) {
            soaked_ = layers.plane();
            soaked_.restore(state, "soaked");
        }
    }

private:
    std::vector<Forcing> forcing_;
    /// Empty for a forcing that does not act in this step.
    std::vector<Blend> blends_;
    double dt_ = 0;
    Plane<double> soaked_;
};

}  // namespace thalweg::erosion
