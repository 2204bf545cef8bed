#pragma once

#include <cmath>
#include <stdexcept>
#include <utility>

#include "bodies/rigid_bodies.hpp"

namespace thalweg {

/// Where bodies have been, at every `stride`th step. The stride doubles whenever the table fills.
class Tracks {
public:
    [[nodiscard]] const std::vector<double>& rows() const { return rows_; }
    [[nodiscard]] double stride() const { return stride_; }
    void stop() { is_stopped_ = true; }

    /// For the last of `bodies`. Its first row counts as step 0, so that it is always kept.
    void begin(std::span<const RigidBody> bodies, double time) {
        add(bodies.size() - 1, 0, time, bodies.back().state.motion);
    }

    void record(std::span<const RigidBody> bodies, std::int64_t step, double time) {
        if (is_stopped_ || !keeps(static_cast<double>(step))) {
            return;
        }
        for (std::size_t k = 0; k < bodies.size(); ++k) {
            if (!bodies[k].state.has_left) {
                add(k, static_cast<double>(step), time, bodies[k].state.motion);
            }
        }
        if (rows_.size() > track_width * most_samples * bodies.size()) {
            thin();
        }
    }

    void restore(std::vector<double> rows, double stride) {
        if (!(stride >= 1)) {
            throw std::invalid_argument("the checkpoint's tracks are not valid");
        }
        rows_ = std::move(rows);
        stride_ = stride;
    }

private:
    /// For each body, on average.
    static constexpr std::size_t most_samples = 4096;

    [[nodiscard]] bool keeps(double step) const { return std::fmod(step, stride_) == 0; }

    void add(std::size_t body, double step, double time, const Motion& motion) {
        const auto [x, y, z] = motion.position;
        const auto [u, v, w] = motion.velocity;
        rows_.insert(rows_.end(), {static_cast<double>(body), step, time, x, y, z, u, v, w});
    }

    void thin() {
        stride_ *= 2;
        std::vector<double> kept;
        for (auto row = rows_.begin(); row != rows_.end(); row += track_width) {
            if (keeps(row[1])) {
                kept.insert(kept.end(), row, row + track_width);
            }
        }
        rows_ = std::move(kept);
    }

    std::vector<double> rows_;
    double stride_ = 1;
    bool is_stopped_ = false;
};

}  // namespace thalweg
