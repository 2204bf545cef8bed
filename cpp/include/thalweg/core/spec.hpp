#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace thalweg {

class Sampler;
struct Clouds;
enum class Side : std::uint8_t;

/// A forcing or a boundary: its kind's name, as in docs/architecture.md, and its inputs.
struct Spec {
    std::string kind;
    /// This also says where and when it acts.
    std::shared_ptr<const Sampler> strength;
    std::map<std::string, std::shared_ptr<const Sampler>> properties;
    /// For a boundary.
    std::vector<Side> sides;
};

}  // namespace thalweg
