#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include "thalweg/core/grid.hpp"

namespace thalweg {

/// Orders anything that has a `face` by axis, then row, so that a sweep finds a row's together.
template <class Item>
void sort_by_face(std::vector<Item>& items) {
    std::ranges::stable_sort(items, {}, [](const Item& item) {
        return std::tuple(item.face.axis, item.face.row, item.face.column, item.face.outward);
    });
}

/// Those of the sorted `items` on one row and axis.
template <class Items>
auto faces_on_row(Items& items, Axis axis, Index row) {
    const auto found = std::ranges::equal_range(
        items, std::pair(axis, row), {},
        [](const auto& item) { return std::pair(item.face.axis, item.face.row); });
    return std::span(found.begin(), found.end());
}

}  // namespace thalweg
