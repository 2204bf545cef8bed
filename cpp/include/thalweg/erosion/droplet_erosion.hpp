// Erosion by drops that run downhill a cell at a time. With d a step's fall, and u the fall of a
// step down the `typical_slope`:
//
//     heading ← inertia × heading − (1 − inertia) × gradient / typical_slope, made a unit long
//     speed²  ← 0.7 speed² + 0.3 d/u
//
// A drop can carry capacity × d × speed × water, and moves its load toward that. The clock counts
// drops. They carry no water to each other, so they make no lakes.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "thalweg/erosion/erosion.hpp"

namespace thalweg {

struct DropSettings {
    double inertia = 0.2;
    double radius = 2;  ///< of the brush that takes soil, in cells
    int lifetime = 256;
    /// Shares a step: of the water, of the room for more soil, and of the soil in excess.
    double evaporation = 0.005;
    double erodibility = 0.0008;
    double settling = 0.03;
    double capacity = 40;
    double typical_slope = 0.1;
    double sea_level = -never;
    std::uint64_t seed = 0;
    Slippage slippage;
    std::string instruction_set;
};

class DropletErosion : public Erosion {
public:
    /// Drops land in proportion to `rain`.
    static std::unique_ptr<DropletErosion> create(const Grid& grid, const Strata& strata,
                                                  CellValues rain, const DropSettings& settings);

    /// The x, y, speed and load of a drop at each step from (x, y). The model does not change.
    [[nodiscard]] virtual std::vector<std::array<double, 4>> trace(double x, double y) const = 0;

protected:
    using Erosion::Erosion;
};

}  // namespace thalweg
