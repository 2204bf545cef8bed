#pragma once

#include "boundaries/characteristics.hpp"

namespace thalweg::boundaries {

/// Manning's normal flow, u = h^(2/3) √slope / n, unless that is supercritical or the slope is 0.
inline FaceState normal_flow(const FaceState& inside, const FaceSite& site) {
    const double g = site.gravity;
    const double conveyance = site.drag > 0 ? std::sqrt(site.value * g / site.drag) : 0;
    return by_characteristic(inside, g, site.far_field.v, [&](double outgoing) {
        if (conveyance <= 0 || outgoing <= 0) {
            return overfall(outgoing);
        }
        const double k = conveyance / std::cbrt(g * g);
        const double c = converge(outgoing / 2, [&](double x) {
            const double u_over_c = k * std::cbrt(x);
            return (((u_over_c + 2) * x) - outgoing) / ((4 * u_over_c / 3) + 2);
        });
        return 3 * c > outgoing ? Wave{.c = c, .u = outgoing - (2 * c)} : overfall(outgoing);
    });
}

inline constexpr BoundaryCondition outflow{
    .name = "outflow", .admits_water = false, .face_state = normal_flow};

}  // namespace thalweg::boundaries
