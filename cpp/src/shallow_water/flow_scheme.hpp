#pragma once

#include <memory>

#include "core/team.hpp"
#include "core/water.hpp"
#include "shallow_water/kernels/kernels.hpp"
#include "thalweg/shallow_water/shallow_water.hpp"

namespace thalweg {

template <class Real>
struct StepContext;

struct SchemeTraits {
    /// Tracers and bodies need its mass fluxes.
    bool conserves = true;
    bool dries = true;
    /// It gives still, level water back bit for bit.
    bool may_rest = true;
    /// It keeps velocities on faces.
    bool staggered = false;
    /// How many rows into still water a step can carry a ripple.
    Index ripple = 2;
};

/// How the water moves. A scheme owns its passes over the rows, and calls the step's hooks in them.
template <class Real>
class FlowScheme {
public:
    virtual ~FlowScheme() = default;

    [[nodiscard]] virtual std::unique_ptr<FlowScheme> clone() const = 0;
    [[nodiscard]] virtual SchemeTraits traits() const = 0;
    /// A member of the team takes each band. The bits must not depend on the bands.
    virtual void step(const StepContext<Real>& step, std::span<const Span> bands, Team& team) = 0;
    /// The stable step's inverse for a run of a row, or infinity at a fault. Marks its wet blocks.
    [[nodiscard]] virtual double wave_rate(Water<Real>& water, Index row, Span run,
                                           std::uint64_t* wet_blocks) const = 0;
    [[nodiscard]] virtual WaveRules wave_rules(const Water<Real>& water) const = 0;
    /// That rate, to the bit, for still water whose waves have this `speed`.
    [[nodiscard]] double resting_rate(const Grid& grid, double speed) const {
        return speed * (1 / wave_length(grid));
    }
    /// How far a wave may run on still water in the longest stable step.
    [[nodiscard]] virtual double wave_length(const Grid& grid) const {
        return grid.finest_spacing();
    }
};

/// Throws std::invalid_argument if there is none of that name.
template <class Real>
std::unique_ptr<FlowScheme<Real>> make_scheme(const std::string& name,
                                              const ShallowWaterSettings& settings);

}  // namespace thalweg
