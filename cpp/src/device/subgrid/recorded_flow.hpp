// A `subgrid::Flow` and its tables, as a kernel on a device sees them.
#pragma once

#include "device/kernel.hpp"
#include "shallow_water/subgrid/flow.hpp"

namespace thalweg::device {

/// The cells that a `subgrid::plane_for` keeps up to date.
inline Area with_two_ghosts(const Layout& layout) {
    return layout.own.widened(2, layout.whole());
}

/// One of the tables that keep each block's entries together. It has the host's own layout.
class EntryTable {
public:
    EntryTable(Site& site, const Plane<float>& table, Index entries)
        : values_(
              site.queue->zeros<float>(static_cast<std::size_t>(table.rows() * table.stride()))),
          stride_(table.stride()),
          entries_(entries) {
        if (values_.size > std::numeric_limits<std::int32_t>::max()) {
            throw std::invalid_argument(
                "the tables are too large for a device; use a larger subgrid");
        }
        site.queue->write(values_, 0, {table.row(0), values_.size - block_size});
    }

    /// As `subgrid::first_entry`.
    const float* show_in(Array<float>& array) const {
        const Int lane = column_index() & (block_size - 1);
        const Int first =
            (row_index() * given(stride_)) + ((column_index() - lane) * entries_) + lane;
        array.entry = [this, first](Index entry) { return values_[first + (entry * block_size)]; };
        return array.row();
    }

private:
    Buffer<float> values_;
    Index stride_;
    Index entries_;
};

struct DeviceTables {
    struct Map {
        Map(Site& site, const Plane<float>& plane, const Area& cells)
            : values(PlaneTwin<float>(site.queue, site.layout, plane, cells).buffer) {}
        Value<float> operator()(Index north, Index east) const { return (*values).at(north, east); }

        Buffer<float> values;
    };

    DeviceTables(Site& site, const subgrid::Tables& tables)
        : storage(site, tables.storage, subgrid::Storage::entries),
          hollows(site, tables.hollows, subgrid::Hollows::entries),
          sections{{{site, tables.sections[0], subgrid::Section::entries},
                    {site, tables.sections[1], subgrid::Section::entries}}},
          extent(site, tables.extent, site.layout.own),
          film_rate(site, tables.film_rate, site.layout.own) {
        for (const Plane<float>& shares : tables.film_shares) {
            film_shares.emplace_back(site, shares, with_two_ghosts(site.layout));
        }
    }

    EntryTable storage;
    EntryTable hollows;
    std::array<EntryTable, 2> sections;
    Map extent;
    Map film_rate;
    std::vector<Map> film_shares;
};

/// A `Place` is one relative to the kernel's own cell.
template <class Real>
class RecordedFlow : public subgrid::Pools<RecordedFlow<Real>, Value<Real>> {
public:
    using V = Value<Real>;

    struct Seen {
        [[nodiscard]] bool empty() const { return plane.empty(); }
        V operator()(Index north, Index east) const { return flow.kernel_(plane).at(north, east); }
        /// At any place in the planes.
        V operator()(Index /*row*/, Int place) const { return flow.site_.reading(plane)[place]; }

        const RecordedFlow& flow;
        const Plane<Real>& plane;
    };

    struct SeenWater {
        [[nodiscard]] Value<double> elevation(Index row, auto column) const {
            return datum + Value<double>(bed(row, column));
        }

        Seen h, u, v, bed;
        Varying datum;
    };

    RecordedFlow(Site& site, Kernel& kernel, const subgrid::Flow<Real>& flow,
                 const DeviceTables& on_device)
        : tables(&on_device), site_(site), kernel_(kernel), flow_(flow) {}
    RecordedFlow(const RecordedFlow&) = delete;
    RecordedFlow& operator=(const RecordedFlow&) = delete;
    ~RecordedFlow() = default;

    [[nodiscard]] const Grid& grid() const { return flow_.grid(); }
    /// The ghost cells have what is across an edge that wraps.
    static Place around(Place cell) { return cell; }
    [[nodiscard]] Flag has(Place cell) const { return !isnan(ground(cell.row, cell.column)); }

    /// For the vector kernels.
    [[nodiscard]] subgrid::Rows<Real> rows() {
        const auto row = [&](const Plane<Real>& plane) { return kernel_.row(plane); };
        const auto map = [&](std::size_t slot, const DeviceTables::Map& values) {
            maps_[slot].value = values(0, 0);
            return maps_[slot].row();
        };
        const subgrid::Flow<Real>& f = flow_;
        return {.stride = Array<Real>::stride,
                .cells = {row(f.water.h), row(f.water.u), row(f.water.v), row(f.water.bed)},
                .ground = row(f.ground),
                .pool = row(f.pool),
                .depth = row(f.depth),
                .wet = row(f.wet),
                .bias = row(f.bias),
                .allowed = row(f.allowed),
                .u = {row(f.u[0]), row(f.u[1])},
                .area = {row(f.area[0]), row(f.area[1])},
                .next_u = {row(f.next_u[0]), row(f.next_u[1])},
                .next_area = {row(f.next_area[0]), row(f.next_area[1])},
                .push = {row(f.push[0]), row(f.push[1])},
                .fresh = row(f.fresh),
                .film = row(f.film),
                .held = row(f.held),
                .shed = row(f.shed),
                .storage = tables->storage.show_in(maps_[0]),
                .hollows = tables->hollows.show_in(maps_[1]),
                .sections = {tables->sections[0].show_in(maps_[2]),
                             tables->sections[1].show_in(maps_[3])},
                .extent = map(4, tables->extent),
                .film_rate = map(5, tables->film_rate),
                .film_shares = {map(6, tables->film_shares[0]), map(7, tables->film_shares[1]),
                                map(8, tables->film_shares[2]), map(9, tables->film_shares[3])}};
    }

    const DeviceTables* tables;

private:
    [[nodiscard]] Seen see(const Plane<Real>& plane) const { return {*this, plane}; }
    [[nodiscard]] std::array<Seen, 2> see(const std::array<Plane<Real>, 2>& planes) const {
        return {see(planes[0]), see(planes[1])};
    }

    Site& site_;
    Kernel& kernel_;
    const subgrid::Flow<Real>& flow_;
    std::array<Array<float>, 10> maps_;

public:  // NOLINT(readability-redundant-access-specifiers): these are made from the members above
    SeenWater water{see(flow_.water.h), see(flow_.water.u), see(flow_.water.v),
                    see(flow_.water.unloaded()), flow_.water.datum};
    Seen ground = see(flow_.ground);
    Seen pool = see(flow_.pool);
    Seen depth = see(flow_.depth);
    Seen wet = see(flow_.wet);
    Seen allowed = see(flow_.allowed);
    Seen film = see(flow_.film);
    Seen held = see(flow_.held);
    Seen shed = see(flow_.shed);
    std::array<Seen, 2> area = see(flow_.area);
    std::array<Seen, 2> next_u = see(flow_.next_u);
    std::array<Seen, 2> next_area = see(flow_.next_area);
};

}  // namespace thalweg::device
