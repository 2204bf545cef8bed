#include "boundaries/kinds.hpp"

#include <stdexcept>

namespace thalweg {

const BoundaryCondition& boundary_condition(const std::string& name) {
    const auto& kinds = boundary_kinds<double>;
    const auto* kind = std::ranges::find(kinds, name, &BoundaryCondition::name);
    if (kind == kinds.end()) {
        throw std::invalid_argument("no boundary is named '" + name + "'");
    }
    return *kind;
}

}  // namespace thalweg
