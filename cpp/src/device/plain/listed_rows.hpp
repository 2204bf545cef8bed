#pragma once

#include "core/float_mode.hpp"
#include "device/cell_list.hpp"

namespace thalweg::device {

/// Lets code that works on whole rows, but only at listed faces, run between a step's kernels. The
/// listed cells come from the device, and pass through a ring of rows.
template <class Real>
class ListedRows {
public:
    static constexpr Index ring = 8;
    /// Each has the number of its array.
    using Inputs = std::vector<std::pair<Index, Value<Real>>>;
    using Outputs = std::vector<std::pair<Index, Buffer<Real>>>;

    ListedRows(CellList cells, Index arrays, Index columns)
        : list(std::move(cells)), rows_(list.empty() ? 0 : arrays * ring, columns) {}

    [[nodiscard]] Real* row(Index array, Index j) {
        return rows_.row((array * ring) + (j & (ring - 1)));
    }

    /// Each pass(j) is called in turn for every row with a listed cell, and may use two rows either
    /// side of that. What they leave in the outputs goes back.
    template <class... Passes>
    void revise(Site& site, Inputs inputs, const Outputs& outputs, Passes... passes) {
        if (list.empty()) {
            return;
        }
        std::vector<Buffer<Real>> planes;
        for (const auto& [array, plane] : outputs) {
            inputs.emplace(inputs.begin() + std::ssize(planes), array, *plane);
            planes.push_back(plane);
        }
        std::vector<Value<Real>> values(inputs.size());
        std::ranges::transform(inputs, values.begin(), &Inputs::value_type::second);
        std::vector<Real> table = list.gather(site, values);
        {
            const FlushDenormals flush;
            (pass_over(inputs, planes.size(), table, passes), ...);
        }
        table.resize(planes.size() * list.cells().size());
        list.scatter(site, planes, table);
    }

    CellList list;

private:
    template <class Pass>
    void pass_over(const Inputs& arrays, std::size_t outputs, std::vector<Real>& table,
                   Pass& pass) {
        const std::vector<Place>& cells = list.cells();
        // Moves the cells from `next` on that are below a row, into the ring or out of it.
        const auto move = [&](std::size_t& next, Index below, bool in) {
            for (; next < cells.size() && cells[next].row < below; ++next) {
                for (std::size_t n = 0; n < (in ? arrays.size() : outputs); ++n) {
                    Real& in_ring = row(arrays[n].first, cells[next].row)[cells[next].column];
                    Real& in_table = table[(n * cells.size()) + next];
                    (in ? in_ring : in_table) = in ? in_table : in_ring;
                }
            }
        };
        std::size_t admitted = 0;
        std::size_t retired = 0;
        for (std::size_t k = 0; k < cells.size(); ++k) {
            if (const Index j = cells[k].row; k == 0 || cells[k - 1].row != j) {
                move(retired, j - 2, false);
                move(admitted, j + 3, true);
                pass(j);
            }
        }
        move(retired, cells.back().row + 1, false);
    }

    Plane<Real> rows_;
};

}  // namespace thalweg::device
