#pragma once

#include "erosion/soil_layers.hpp"

namespace thalweg::erosion {

inline constexpr double gravity = 9.81;

/// The state of the pipe model, beside its soil.
struct PipeWater {
    explicit PipeWater(const SoilLayers& layers)
        : depth(layers.plane()),
          sediment(depth),
          discharge(depth),
          slope(depth),
          flow{depth, depth, depth, depth} {}

    [[nodiscard]] PipeRow row(SoilLayers& layers, Index j) {
        return {.bed = layers.bed.row(j),
                .depth = depth.row(j),
                .sediment = sediment.row(j),
                .discharge = discharge.row(j),
                .slope = slope.row(j),
                .flow = {flow[0].row(j), flow[1].row(j), flow[2].row(j), flow[3].row(j)}};
    }

    /// Calls visit(name, plane) for each plane of `water`, which may be const.
    template <class Self, class Visit>
    static void each_plane(Self& water, Visit visit) {
        visit("depth", water.depth);
        visit("sediment", water.sediment);
        visit("discharge", water.discharge);
        visit("slope", water.slope);
        for (std::size_t k = 0; k < pipes; ++k) {
            visit("flow_" + std::to_string(k), water.flow[k]);
        }
    }

    Plane<double> depth;
    Plane<double> sediment;
    Plane<double> discharge;
    Plane<double> slope;
    PerPipe<Plane<double>> flow;
};

}  // namespace thalweg::erosion
