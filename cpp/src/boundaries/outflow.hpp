#pragma once

#include "boundaries/characteristics.hpp"

namespace thalweg::boundaries {

/// Manning's normal flow, u = h^(2/3) √slope / n, unless that is supercritical or the slope is 0.
template <class W>
Water<W> normal_flow(const Water<W>& inside, const Site<W>& site) {
    const W g = site.gravity;
    return by_characteristic(inside, g, site.far_field.v, [&](W outgoing) {
        const auto rubs = site.drag > 0 && site.value > 0 && outgoing > 0;
        if (!any(rubs)) {
            return overfall(outgoing);
        }
        const W k = sqrt(site.value * g / site.drag) / cube_root(g * g);
        const W c = converge(outgoing / 2, 14, [&](W x) {
            const W u_over_c = k * cube_root(x);
            return (((u_over_c + 2) * x) - outgoing) / ((4 * u_over_c / 3) + 2);
        });
        const Wave<W> normal{.c = c, .u = outgoing - (2 * c)};
        return choose(rubs, choose(3 * c > outgoing, normal, overfall(outgoing)),
                      overfall(outgoing));
    });
}

template <class W>
constexpr BasicBoundaryCondition<W> outflow{
    .name = "outflow", .admits_water = false, .face_state = normal_flow<W>};

}  // namespace thalweg::boundaries
