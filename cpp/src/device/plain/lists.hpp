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
        std::vector<Place> faces;
        for (const OpenFace& open : step.boundaries.faces()) {
            const auto [j, i, axis, outward] = open.face;
            cells.push_back({j, i});
            const Place high = outward > 0 ? Place{j, i} + step_along(axis) : Place{j, i};
            if (0 <= high.row && j < strip.rows()) {
                faces.push_back({high.row, strip.wraps_x ? wrapped(high.column, strip.columns())
                                                         : high.column});
            }
        }
        for (const auto found = gauged(step); const Face& gauge : found[0]) {
            if (strip.owns(gauge.row)) {
                cells.push_back({gauge.row, gauge.column});
            }
        }
        sampled = {site, cells};
        open_faces = {site, faces};
        if (step.structures != nullptr) {
            list_structures(site, *step.structures);
        }
    }

    /// Calls visit(cell, face) for each boundary face, and for its copies among the ghost cells.
    template <class Visit>
    static void each_boundary(const StepContext<Real>& step, Visit visit) {
        const Strip& strip = step.water.strip;
        const Index copies = strip.wraps_x ? 1 + (staggered::reach / strip.columns()) : 0;
        const Span near{-staggered::reach, strip.columns() + staggered::reach};
        for (const OpenFace& open : step.boundaries.faces()) {
            for (Index copy = -copies; copy <= copies; ++copy) {
                if (const Index i = open.face.column + (copy * strip.columns()); near.contains(i)) {
                    visit(Place{open.face.row, i}, open);
                }
            }
        }
    }

    /// Round open boundaries, line gauges and structures.
    ListedRows<Real> around_faces;
    /// Inside open boundaries, and at point gauges.
    CellList sampled;
    CellList open_faces;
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
        const auto add_with_faces = [&](Place cell) {
            cells.insert(cells.end(),
                         {cell, cell + Place{0, 1}, cell + Place{strip.halo > 0 ? 1 : 0, 0}});
        };
        each_boundary(step, [&](Place cell, const OpenFace& open) {
            const Place along = step_along(open.face.axis);
            add_with_faces(cell);
            cells.push_back(cell - along);
            if (open.face.outward < 0) {
                cells.push_back(cell + along + along);
            }
        });
        for (const auto found = gauged(step); const Face& face : found[1]) {
            add_with_faces({face.row, face.column});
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
