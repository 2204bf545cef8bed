#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "thalweg/forcing/sampler.hpp"

namespace thalweg {

/// The comments give each kind's components. Water is exchanged in this order, gains first.
enum class ForcingKind : std::uint8_t {
    rain,        ///< m/s
    source,      ///< m/s; negative drains
    loss,        ///< m/s taken away
    green_ampt,  ///< conductivity in m/s; suction × moisture deficit in m
    force,       ///< x and y, in m/s²
    pressure,    ///< Pa
    wind,        ///< x and y, in m/s; the drag coefficient, or 0 for Garratt's
    coriolis,    ///< the Coriolis parameter in 1/s
};

/// A sampler for one of those kinds.
class Forcing : public Sampler {
public:
    Forcing(ForcingKind kind, const Grid& grid, Schedule schedule, SharedArray<4> values,
            Pattern where = {},
            const std::shared_ptr<Communicator>& communicator = std::make_shared<Communicator>());

    [[nodiscard]] ForcingKind kind() const { return kind_; }

private:
    ForcingKind kind_;
};

std::vector<Spec> specs_of(const std::vector<Forcing>& forcing);

}  // namespace thalweg
