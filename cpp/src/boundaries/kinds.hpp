#pragma once

#include "boundaries/discharge.hpp"
#include "boundaries/level.hpp"
#include "boundaries/open_sea.hpp"
#include "boundaries/outflow.hpp"
#include "boundaries/rating.hpp"

namespace thalweg {

template <class W>
inline constexpr std::array boundary_kinds{
    BasicBoundaryCondition<W>{.name = "wall"},
    boundaries::absorbing<W>,
    boundaries::absorbing_level<W>,
    boundaries::discharge<W>,
    boundaries::level<W>,
    boundaries::outflow<W>,
    boundaries::rating<W>,
    boundaries::tide<W>,
    boundaries::wave<W>,
};

}  // namespace thalweg
