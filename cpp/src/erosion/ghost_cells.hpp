#pragma once

#include <vector>

#include "boundaries/boundary_faces.hpp"
#include "core/ledger.hpp"
#include "core/step_limit.hpp"
#include "erosion/pipe_water.hpp"

namespace thalweg::erosion {

/// A face of the perimeter, and the cell beyond it.
struct GhostFace : BoundaryFace {
    Index row = 0;  ///< of the ghost cell, on the soil's planes
    Index column = 0;
    /// The ghost cell's bed under a sea, and the level that an outflow's rivers cut down to.
    double bed = 0;
    double base = 0;
    /// The depth of the open sea there.
    double rest_depth = 0;
    /// Whether this face sets the ghost cell, which several may share.
    bool leads = false;
    /// What the ghost cell held as the step began.
    double depth = 0;
};

/// Throws std::invalid_argument for a sea whose kind has no `ghost_depth`.
std::vector<Rule> ghost_rules(std::vector<Rule> rules);

/// The open boundaries of an erosion model. The cell beyond each open face is filled before a step
/// and emptied after it, so pipes in all directions cross a boundary as they cross any other face.
class GhostCells : public BoundaryFaces<GhostFace> {
public:
    GhostCells() = default;
    GhostCells(std::vector<Rule> rules, const SoilLayers& layers, Communicator& communicator);

    /// Takes the sea beyond each face to be level with the water inside.
    void match_sea(const SoilLayers& layers, const PipeWater& water);
    /// Faces that `earlier` had keep their bed and their sea.
    void inherit(const GhostCells& earlier);
    /// Gives each ghost cell the value of the cell inside it.
    void extend(Plane<double>& property) const;

    /// Follows the rules that hold at `time`.
    void open(double time, const SoilLayers& layers, Communicator& communicator);
    /// Whether a cell outside the domain, within one of its rim, is beyond an open face.
    [[nodiscard]] bool is_exit(Index j, Index i) const {
        return !roles_.empty() && roles_(j, i) != Role::none;
    }

    /// The fastest wave that can come in during [from, to), in m/s. Inflows add to `bounds`.
    [[nodiscard]] double entering_speed(double from, double to, const SoilLayers& layers,
                                        double wave_depth, ForcingBounds& bounds) const;
    void fill(const PipeRules& rules, SoilLayers& layers, PipeWater& water, Ledger& ledger);
    /// Shuts the pipes of a row that run between ghost cells, or in from an outlet.
    void shut_valves(Index j, const PipeRow& row, const PipeWork& work) const;
    /// Books what crossed the boundaries, and returns the soil that left, in metres over a cell.
    double empty(SoilLayers& layers, PipeWater& water, Ledger& ledger) const;
    /// Lets soil slip over the outflows, where it would pile up into a rim. Returns it likewise.
    double shed(const SlipRules& rules, const Plane<double>* scour, SoilLayers& layers) const;

    void declare(State& state);

private:
    enum class Role : std::uint8_t { none, sea, outlet };
    struct Valve {
        Index column = 0;
        std::size_t pipe = 0;
        bool forward = false;
        bool backward = false;
    };

    void find_valves(const SoilLayers& layers);
    [[nodiscard]] double fall_beyond(const GhostFace& ghost, const SoilLayers& layers) const;
    [[nodiscard]] double sea_depth(const GhostFace& ghost, const PipeRules& rules,
                                   const SoilLayers& layers, const PipeWater& water) const;

    Plane<Role> roles_;
    std::vector<std::vector<Valve>> valves_;
};

}  // namespace thalweg::erosion
