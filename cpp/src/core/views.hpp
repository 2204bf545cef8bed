// Rows and faces of water, as kernels and hooks see them. Rows are indexed by the grid's column.
#pragma once

#include <algorithm>
#include <array>

#include "thalweg/core/grid.hpp"

namespace thalweg {

/// Where an axis is named, `u` is the velocity along it and `v` the velocity across it.
template <class Real>
struct Cells {
    Real* h = nullptr;
    Real* u = nullptr;
    Real* v = nullptr;
    const Real* bed = nullptr;   ///< NaN outside the domain, where h, u and v are 0
    const Real* drag = nullptr;  ///< g n², or null without friction
    const Real* push = nullptr;  ///< the step's gain in u from forcing, or null
};

/// Water at a boundary face: `u` points out of the domain, and `v` runs along the face.
template <class W>
struct BasicFaceState {
    W h = 0;
    W u = 0;
    W v = 0;
};
using FaceState = BasicFaceState<double>;

/// Depths of water, summed over cells.
template <class Sum>
struct BasicExchanged {
    Sum gained = 0;
    Sum lost = 0;
};
using Exchanged = BasicExchanged<double>;

/// Rows that will soon be needed from memory.
template <class Real>
struct Upcoming {
    std::array<const Real*, 8> rows{};
    Index count = 0;

    void add(std::initializer_list<const Real*> more) {
        const Index taken = std::min(std::ssize(more), std::ssize(rows) - count);
        std::copy_n(more.begin(), taken, rows.begin() + count);
        count += taken;
    }
};

}  // namespace thalweg
