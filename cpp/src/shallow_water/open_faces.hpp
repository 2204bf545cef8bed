#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/block_mask.hpp"
#include "shallow_water/water.hpp"
#include "thalweg/forcing/boundary.hpp"

namespace thalweg {

/// A face that some boundary rule covers.
struct OpenFace {
    static constexpr int closed = -1;

    Face face;
    Side side = Side::west;
    /// The rule now in force.
    int rule = closed;
    /// For a discharge, the part that enters through each metre of this face.
    double share = 0;
    FaceState outside;

    [[nodiscard]] bool is_open() const { return rule != closed; }
};

/// The boundaries of a strip, face by face. The kernels treat every boundary as a wall, and the
/// sweeps then correct these faces.
template <class Real>
class OpenFaces {
public:
    OpenFaces() = default;
    /// The water beyond each face is taken to be as it is now inside. Halos must be up to date.
    OpenFaces(std::vector<BoundaryRule> rules, const Water<Real>& water, double gravity,
              Communicator& communicator);

    /// Takes the water beyond each face to be as it is now inside, or only as deep.
    void match_outside(const Water<Real>& water, bool depth_only);
    /// Where `earlier` had an open sea, it stays as it was.
    void keep_sea_of(const OpenFaces& earlier, const Strip& strip);

    /// Gives each face to the rule that holds at `time`.
    void choose_rules(double time, const Strip& strip, Communicator& communicator);
    void begin_step(double from, double to);

    [[nodiscard]] double next_event(double time) const;
    /// The fastest wave that can come in during [from, to), in cells a second.
    [[nodiscard]] double entering_rate(double from, double to, const Water<Real>& water) const;

    [[nodiscard]] std::span<const OpenFace> faces() const { return faces_; }
    [[nodiscard]] std::span<const OpenFace> on_row(Axis axis, Index row) const;
    /// Whether the water beyond a face, or beyond any, stays as the edge cells began.
    [[nodiscard]] bool is_sea(const OpenFace& open) const { return faces_sea(rule_of(open)); }
    [[nodiscard]] bool has_sea() const { return std::ranges::any_of(rules_, faces_sea); }
    /// Marks the cells of a row that water may enter.
    void mark_inlets(Index row, BlockMask& mask) const;
    /// The state on `open` in this step. The bed there is `bed_rise` above the cell's.
    [[nodiscard]] FaceState state(const OpenFace& open, const FaceState& inside, double bed_rise,
                                  const Water<Real>& water) const;

    void save(Checkpoint& state, const Strip& strip) const;
    void restore(const Checkpoint& state, const Strip& strip);

private:
    static bool faces_sea(const BoundaryRule& rule) {
        return rule.kind == BoundaryKind::absorbing || rule.kind == BoundaryKind::wave;
    }
    [[nodiscard]] const BoundaryRule& rule_of(const OpenFace& open) const {
        return rules_[static_cast<std::size_t>(open.rule)];
    }
    [[nodiscard]] bool is_inlet(const OpenFace& open) const {
        return open.is_open() && rule_of(open).kind != BoundaryKind::outflow;
    }
    [[nodiscard]] OpenCondition condition(const OpenFace& open, double value, double bed_rise,
                                          const Water<Real>& water) const;

    double gravity_ = 0;
    std::vector<BoundaryRule> rules_;
    std::vector<bool> acting_;
    /// For each rule, its highest value on any face at each knot.
    std::vector<std::vector<double>> knot_peaks_;
    std::vector<Blend> blends_;
    std::vector<OpenFace> faces_;
};

}  // namespace thalweg
