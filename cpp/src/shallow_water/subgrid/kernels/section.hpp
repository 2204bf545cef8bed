// Reads the tables, a vector of cells or faces at a time. No lane needs a search of its own.
#pragma once

#include "core/simd.hpp"
#include "shallow_water/subgrid/kernels/rows.hpp"

namespace thalweg::subgrid {

using namespace simd;  // NOLINT(google-build-using-namespace)

template <class V, class Kind>
struct Table {
    Table(const float* row, Index i) : first(row + first_entry(i, Kind::entries)) {}

    V operator[](Index entry) const { return load_floats<V>(first + (entry * block_size)); }

    const float* first;
};

/// The wet part of a face, for each metre of its length.
template <class V>
struct Wetted {
    V area;
    V width;
    V conveyance;  ///< Σ width depth^(5/3) / n
};

/// `depth` is over the sill.
template <class V>
Wetted<V> wetted(const Table<V, Section>& table, V depth) {
    const V zero = constant<V>(0);
    Wetted<V> sum{zero, zero, zero};
    for (Index m = 0; m < Section::strips; ++m) {
        const V d = positive_part(depth - table[Section::rise + m]);
        if (!any(d > zero)) {
            break;
        }
        const V width = table[Section::width + m];
        sum.area += width * d;
        sum.width += where(d > zero, width);
        sum.conveyance += table[Section::smoothness + m] * (d * d) *
                          rough_inverse_cube_root(max(d, constant<V>(1e-12)));
    }
    return sum;
}

/// The depth over the sill at which the face has this wet area.
template <class V>
V depth_for_area(const Table<V, Section>& table, V area) {
    V width = table[Section::width];
    for (Index m = 1; m < Section::strips; ++m) {
        const V rise = table[Section::rise + m];
        const auto covered = area > rise * width;
        if (!any(covered)) {
            break;
        }
        const V more = where(covered, table[Section::width + m]);
        area += more * rise;
        width += more;
    }
    return area / max(width, constant<V>(1e-12));
}

}  // namespace thalweg::subgrid
