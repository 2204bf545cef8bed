#pragma once

#include <string>
#include <string_view>

#include "core/views.hpp"

namespace thalweg {

/// An open face of the shallow-water model, during a step.
template <class W>
struct BasicFaceSite {
    W gravity = 0;
    /// The boundary's own; for one that shares a total, what passes each metre of this face.
    W value = 0;
    W bed = 0;  ///< the cell's elevation, and the rise from that to the face's
    W bed_rise = 0;
    W drag = 0;  ///< g n²
    /// The undisturbed water beyond the face.
    BasicFaceState<W> far_field;
    /// How far the flow along the side has raised that; see swell.hpp.
    W swell = 0;
};
using FaceSite = BasicFaceSite<double>;

/// The cell beyond an open face of the pipe model. All are depths.
struct GhostSite {
    double held = 0;  ///< the boundary's value, above the cell's bed
    double rest = 0;  ///< the undisturbed sea
    /// A wave that leaves stands q/c above the sea, so a sea that stands as high does not reflect
    /// it.
    double radiated = 0;
};

/// A kind of boundary. Each scheme turns its state into a flux. Both hooks are pure. A device's
/// kernel is printed from `face_state`, so that is written as core/numbers.hpp says.
template <class W>
struct BasicBoundaryCondition {
    std::string_view name;
    /// If not, the ground falls away beyond it, by its value as a slope; or, if it shares a
    /// total, that leaves by a rating curve.
    bool admits_water = true;
    bool keeps_far_field = false;
    bool shares_total = false;
    bool holds_level = false;
    /// The sea is still, or moves as its spec's property "velocity" says.
    bool takes_velocity = false;
    /// Null for a wall.
    BasicFaceState<W> (*face_state)(const BasicFaceState<W>& inside,
                                    const BasicFaceSite<W>&) = nullptr;
    /// For a sea, which admits water and shares no total.
    double (*ghost_depth)(const GhostSite&) = nullptr;
};
using BoundaryCondition = BasicBoundaryCondition<double>;

/// Throws std::invalid_argument if there is none of that name.
const BoundaryCondition& boundary_condition(const std::string& name);

}  // namespace thalweg
