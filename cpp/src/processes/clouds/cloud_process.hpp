#pragma once

#include <vector>

#include "core/state.hpp"
#include "processes/clouds/landscape.hpp"
#include "thalweg/forcing/clouds.hpp"

namespace thalweg {

/// The clouds of a model. They move in ticks of their own, between which their rain is a steady
/// map, so the model's steps do not change them. Every rank has all clouds, and its rows of the
/// map.
class CloudProcess {
public:
    explicit CloudProcess(const Grid& grid) : grid_(grid) {}

    /// Clouds of a kind that is still in the list stay as they are.
    void replace(const CloudKinds& kinds, double time);

    [[nodiscard]] bool empty() const { return layers_.empty(); }
    [[nodiscard]] double next_tick() const;
    /// Moves the clouds that are due at `time`.
    void tick(double time, const Landscape& land);
    /// What falls until the next tick.
    [[nodiscard]] std::vector<Spec> rain() const;
    void declare(State& state);

private:
    struct Cloud {
        double x = 0;  ///< from the grid's corner
        double y = 0;
        double base = 0;  ///< the level at which it formed
        double water = 1;
        double age = 0;  ///< in ticks
    };
    struct CloudLayer {
        std::shared_ptr<Clouds> kind;
        double interval = 0;
        double began = 0;
        double ticks = 0;
        std::vector<Cloud> clouds;
        /// In m/s; null when none falls.
        SharedArray<4> rain;

        [[nodiscard]] double next_tick() const;
    };

    void declare_rain(State& state, const std::string& key, CloudLayer& layer) const;
    void form(CloudLayer& layer, const Landscape& land) const;
    void drift(CloudLayer& layer, double time) const;
    void precipitate(CloudLayer& layer, const Landscape& land) const;

    Grid grid_;
    std::vector<CloudLayer> layers_;
};

}  // namespace thalweg
