#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "boundaries/barometer.hpp"
#include "boundaries/water_faces.hpp"
#include "core/block_mask.hpp"
#include "core/water.hpp"

namespace thalweg {

/// What the rules give the faces. One with no `by_rule` differs from face to face, and `by_face`
/// spans all those, from the `first`.
struct RuleInputs {
    std::vector<std::optional<boundaries::Inputs<double>>> by_rule;
    std::size_t first = 0;
    std::vector<boundaries::Inputs<double>> by_face;
};

/// The boundaries of a strip, face by face. The kernels treat every boundary as a wall, and the
/// sweeps then correct these faces.
template <class Real>
class OpenFaces : public WaterFaces<OpenFace> {
public:
    OpenFaces() = default;
    /// The water beyond each face is taken to be as it is now inside. Halos must be up to date.
    OpenFaces(std::vector<Rule> rules, const Water<Real>& water, double gravity,
              Communicator& communicator);

    /// Takes the water beyond each face to be as it is now inside, or only as deep.
    void match_far_field(const Water<Real>& water, bool depth_only);
    /// Where `earlier` had an open sea, it stays as it was.
    void keep_sea_of(const OpenFaces& earlier) { inherit(earlier); }

    /// The fastest wave that can come in during [from, to), in cells a second.
    [[nodiscard]] double entering_rate(double from, double to, const Water<Real>& water,
                                       Faces which = Faces::all) const;
    /// `barometer` is empty if the air has no pressure.
    void begin_step(const Clock& clock, double end, const Water<Real>& water,
                    const Barometer& barometer, Communicator& communicator,
                    Faces which = Faces::all);
    void end_step(double dt, const Water<Real>& water);

    [[nodiscard]] std::span<const OpenFace> on_row(Axis axis, Index row) const;
    /// The highest level that each rule holds in [from, to); NaN for one that holds none.
    [[nodiscard]] std::vector<double> held_levels(double from, double to) const {
        std::vector<double> levels = highest_values(from, to);
        for (std::size_t k = 0; k < levels.size(); ++k) {
            const BoundaryCondition& kind = *rules_[k].condition;
            levels[k] = kind.holds_level && !kind.keeps_far_field ? levels[k] : std::nan("");
        }
        return levels;
    }
    /// Marks the cells of a row that water may enter.
    void mark_inlets(Index row, BlockMask& mask) const;

    /// For a device: the inputs once a step has begun, and those that `entering_rate` would take.
    [[nodiscard]] RuleInputs step_inputs(double from, double to, const Barometer& barometer) const;
    [[nodiscard]] RuleInputs entering_inputs(double from, double to) const;
    /// Whether a rule that shares a total ever holds on a face.
    [[nodiscard]] bool may_share(const OpenFace& open) const;
    void set_swell(std::span<const double> swell);

    void declare(State& state);

private:
    /// varies(rule) says whether its give(face) does, but for the sea's velocity.
    template <class Varies, class Give>
    [[nodiscard]] RuleInputs gather_inputs(Varies varies, Give give) const;
    void declare_memory(State& state);
};

}  // namespace thalweg
