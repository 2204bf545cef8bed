#pragma once

namespace thalweg {

/// The most that forcing can do during a step.
struct ForcingBounds {
    double rise = 0;          ///< m/s of depth
    double acceleration = 0;  ///< m/s²
    double head = 0;          ///< m of water between the highest and lowest surface pressure
    double turning = 0;       ///< rad/s
    /// Whether anything takes water, and whether any gain or loss is rising or falling.
    bool drains = false;
    bool ramps = false;
};

/// The longest dt in which a wave of this speed, as the forcing quickens it, goes no further than
/// `reach`:  dt (√(speed² + g (head + rise dt)) + acceleration dt) ≤ reach.
double forced_step(double speed, const ForcingBounds& bounds, double reach, double gravity);

}  // namespace thalweg
