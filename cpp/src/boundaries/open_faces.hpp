#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "boundaries/boundary_faces.hpp"
#include "core/block_mask.hpp"
#include "core/water.hpp"

namespace thalweg {

struct OpenFace : BoundaryFace {
    FaceState far_field;
};

/// The boundaries of a strip, face by face. The kernels treat every boundary as a wall, and the
/// sweeps then correct these faces.
template <class Real>
class OpenFaces : public BoundaryFaces<OpenFace> {
public:
    OpenFaces() = default;
    /// The water beyond each face is taken to be as it is now inside. Halos must be up to date.
    OpenFaces(std::vector<Rule> rules, const Water<Real>& water, double gravity,
              Communicator& communicator);

    /// Takes the water beyond each face to be as it is now inside, or only as deep.
    void match_far_field(const Water<Real>& water, bool depth_only);
    /// Where `earlier` had an open sea, it stays as it was.
    void keep_sea_of(const OpenFaces& earlier, const Strip& strip);

    /// The fastest wave that can come in during [from, to), in cells a second.
    [[nodiscard]] double entering_rate(double from, double to, const Water<Real>& water) const;

    [[nodiscard]] std::span<const OpenFace> faces() const { return faces_; }
    [[nodiscard]] std::span<const OpenFace> on_row(Axis axis, Index row) const;
    /// Whether the water beyond any face stays as the edge cells began.
    [[nodiscard]] bool has_sea() const { return std::ranges::any_of(rules_, faces_sea); }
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
    /// The state on `open` in this step. The bed there is `bed_rise` above the cell's.
    [[nodiscard]] FaceState state(const OpenFace& open, const FaceState& inside, double bed_rise,
                                  const Water<Real>& water) const {
        return state_for(step_value(open, water.strip), open, inside, bed_rise, water);
    }

    void declare(State& state, const Strip& strip);

private:
    static bool faces_sea(const Rule& rule) { return rule.condition->keeps_far_field; }
    [[nodiscard]] bool is_inlet(const OpenFace& open) const {
        return open.is_open() && kind_of(open).admits_water;
    }
    [[nodiscard]] FaceState state_for(double value, const OpenFace& open, const FaceState& inside,
                                      double bed_rise, const Water<Real>& water) const;

    double gravity_ = 0;
};

}  // namespace thalweg
