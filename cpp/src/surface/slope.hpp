#pragma once

#include <array>

#include "thalweg/surface/height_field.hpp"

namespace thalweg {

/// The slopes along x and y at a cell, from those of its neighbours for which usable(index) holds.
template <class Usable>
std::array<float, 2> slope_at(const HeightField& field, Index j, Index i, Usable usable) {
    const Index west = i > 0 && usable(field.index(j, i - 1)) ? i - 1 : i;
    const Index east = i + 1 < field.columns() && usable(field.index(j, i + 1)) ? i + 1 : i;
    const Index south = j > 0 && usable(field.index(j - 1, i)) ? j - 1 : j;
    const Index north = j + 1 < field.rows() && usable(field.index(j + 1, i)) ? j + 1 : j;
    return {
        (field(j, east) - field(j, west)) / (east - west == 2 ? 2 * field.dx() : field.dx()),
        (field(north, i) - field(south, i)) / (north - south == 2 ? 2 * field.dy() : field.dy())};
}

}  // namespace thalweg
