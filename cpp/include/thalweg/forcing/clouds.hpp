#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "thalweg/forcing/forcing.hpp"

namespace thalweg {

/// Round clouds that form over open water, drift, and rain on high ground until they are spent.
struct Clouds {
    /// Of the kind `force`, for its two components, in m/s. Its schedule is the clouds' own.
    Forcing wind;
    /// Multiplies the rain.
    Pattern where;
    /// If it has weights, clouds form there in place of over open water.
    Pattern birthplace;
    double rate = 0;    ///< m/s under the middle of a fresh cloud, on the highest ground
    double radius = 1;  ///< m
    /// Over the highest ground, a cloud's water falls by a factor of e in this many metres.
    double reach = 1;
    /// Open water makes this many clouds on each cloud's area while the wind goes a diameter.
    double cover = 0.25;
    double lake_area = 0;  ///< m²; smaller waters make no clouds
    bool exponential = false;
    std::uint64_t seed = 0;
    /// Where it joins several ranks, the patterns say which rows this one holds.
    std::shared_ptr<Communicator> communicator = std::make_shared<Communicator>();
};

/// A model keeps the clouds of a kind for as long as it is given the same pointer.
using CloudKinds = std::vector<std::shared_ptr<Clouds>>;

}  // namespace thalweg
