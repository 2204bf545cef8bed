#pragma once

#include "processes/coriolis.hpp"
#include "processes/curve_number.hpp"
#include "processes/force.hpp"
#include "processes/green_ampt.hpp"
#include "processes/initial_loss.hpp"
#include "processes/pressure.hpp"
#include "processes/uplift.hpp"
#include "processes/wind.hpp"

namespace thalweg {

template <class Real>
std::span<const Process<Real>> process_kinds() {
    static constexpr std::array kinds{
        processes::gain<Real>("rain", Account::rain),
        processes::gain<Real>("source", Account::sources),
        processes::curve_number<Real>,
        processes::initial_loss<Real>,
        processes::loss<Real>,
        processes::green_ampt<Real>,
        processes::force<Real>,
        processes::pressure<Real>,
        processes::wind<Real>,
        processes::coriolis<Real>,
        processes::uplift<Real>,
    };
    return kinds;
}

}  // namespace thalweg
