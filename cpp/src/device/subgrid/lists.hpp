#pragma once

#include "core/float_mode.hpp"
#include "device/cell_list.hpp"
#include "shallow_water/subgrid/backend.hpp"

namespace thalweg::device {

/// Some subgrid cells, with all that the host reads around them.
template <class Real>
class Ponds {
public:
    Ponds() = default;
    Ponds(Site& site, const subgrid::Flow<Real>& flow, const std::vector<Place>& cells) {
        std::vector<Place> around = cells;
        for (const Place cell : cells) {
            for (const Place side : sides) {
                if (const Place other = flow.around(cell + side); site.layout.own.contains(other)) {
                    around.push_back(other);
                }
            }
        }
        around_ = {site, around};
    }

    void fetch(Site& site, const subgrid::Flow<Real>& flow) {
        around_.fetch(site, flow.pond_planes());
    }

private:
    CellList around_;
};

/// The subgrid cells that the host works on in a step.
template <class Real>
struct SubgridLists {
    SubgridLists(Site& site, Site& line, const subgrid::Parts<Real>& parts)
        : reported{CellList(site, parts.edges.reported(0)),
                   CellList(site, parts.edges.reported(1))} {
        std::vector<Place> cells;
        for (const subgrid::EdgeFace& open : parts.edges.faces()) {
            cells.push_back(open.owner);
        }
        owners = {site, cells};
        cells = owners.cells();
        std::vector<Index> numbers;
        parts.gauges.list_cells(*parts.flow.tables, parts.links, cells, numbers);
        ponds = {site, parts.flow, cells};
        for (const Place cell : std::vector(cells)) {
            for (const Place side : sides) {
                cells.push_back(cell + side);
            }
        }
        faces = {site, std::exchange(cells, {})};
        for (const Index number : numbers) {
            cells.push_back({0, number});
        }
        links = {line, std::exchange(cells, {})};
        if (!parts.structures.empty()) {
            for (const auto [row, column] : parts.structures.list.network().ends) {
                cells.push_back({row, column});
            }
        }
        ends = {site, cells};
    }

    /// For the edges, the gauges and the next step's length.
    void fetch_samples(Site& site, Site& line, const subgrid::Parts<Real>& parts) {
        const subgrid::Flow<Real>& flow = parts.flow;
        ponds.fetch(site, flow);
        faces.fetch<Real>(site,
                          {flow.u.data(), &flow.u[1], flow.area.data(), &flow.area[1], &flow.shed});
        links.fetch<float>(line, {&parts.links.discharges});
    }

    /// The cells inside open faces, and the faces of each axis that report what crossed there.
    CellList owners;
    std::array<CellList, 2> reported;
    /// The cells that structures join.
    CellList ends;
    /// What is sampled.
    Ponds<Real> ponds;
    CellList faces;
    CellList links;
};

}  // namespace thalweg::device
