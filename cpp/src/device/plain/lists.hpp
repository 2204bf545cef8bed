#pragma once

#include "device/plain/listed_rows.hpp"
#include "shallow_water/staggered/structure_pass.hpp"

namespace thalweg::device {

/// The cells of a scene that the host works on in a step.
template <class Real>
struct Lists {
    Lists(Site& site, const StepContext<Real>& step)
        : around_faces(CellList(site, cells_around_faces(step)), staggered::arrays,
                       site.strip.columns()) {
        const Strip& strip = site.strip;
        std::vector<Place> cells;
        for (const OpenFace& open : step.boundaries.faces()) {
            if (strip.owns(open.face.row) && step.boundaries.may_share(open)) {
                cells.push_back({open.face.row, open.face.column});
            }
        }
        for (const auto found = gauged(step); const Face& gauge : found[0]) {
            if (strip.owns(gauge.row)) {
                cells.push_back({gauge.row, gauge.column});
            }
        }
        sampled = {site, cells};
        if (step.structures != nullptr) {
            list_structures(site, *step.structures);
        }
    }

    /// Round line gauges and structures.
    ListedRows<Real> around_faces;
    /// Inside the boundaries that share a total, and at point gauges.
    CellList sampled;
    /// The cells that structures join; those beside a shut face; and those with their neighbours.
    CellList ends;
    CellList sealed;
    CellList around_sealed;

private:
    static std::array<std::vector<Face>, 2> gauged(const StepContext<Real>& step) {
        std::array<std::vector<Face>, 2> found;
        for (const auto& observer : step.observers) {
            observer->list_cells(found[0], found[1]);
        }
        return found;
    }

    static std::vector<Place> cells_around_faces(const StepContext<Real>& step) {
        const Strip& strip = step.water.strip;
        std::vector<Place> cells;
        for (const auto found = gauged(step); const Face& face : found[1]) {
            const Place cell{face.row, face.column};
            cells.insert(cells.end(), {cell, cell + step_along(face.axis)});
        }
        const Index beyond = strip.halo > 0 ? staggered::reach - 1 : 0;
        for (Index j = -beyond; j < strip.rows() + beyond && step.structures != nullptr; ++j) {
            staggered::StructurePass<Real>::each_cell(
                step, j, [&](Index row, Index column) { cells.push_back({row, column}); });
        }
        return cells;
    }

    void list_structures(Site& site, const StructuresInWater<Real>& structures) {
        const Strip& strip = site.strip;
        std::vector<Place> cells;
        each_own_end(structures.list.network(), strip,
                     [&](std::size_t, Index j, Index i) { cells.push_back({j, i}); });
        ends = {site, std::exchange(cells, {})};
        for (const SealedCell& cell : structures.sealed) {
            cells.push_back({cell.row, cell.column});
        }
        sealed = {site, cells};
        for (const Place cell : sealed.cells()) {
            for (const Place side : sides) {
                const auto [j, i] = cell + side;
                cells.push_back({j, strip.wraps_x ? wrapped(i, strip.columns()) : i});
            }
        }
        around_sealed = {site, cells};
    }
};

}  // namespace thalweg::device
