#pragma once

#include "device/kernel.hpp"

namespace thalweg::device {

/// A few cells whose values go to and from the host in a step, such as those on open boundaries.
class CellList {
public:
    CellList() = default;
    CellList(Site& site, std::vector<Place> cells) : cells_(std::move(cells)) {
        std::ranges::sort(cells_, {}, order_of);
        cells_.erase(std::ranges::unique(cells_).begin(), cells_.end());
        std::vector<std::int32_t> places(cells_.size());
        std::ranges::transform(cells_, places.begin(),
                               [&](Place cell) { return site.layout.place(cell); });
        places_ = cells_.empty() ? places_ : site.queue->upload(places);
    }

    [[nodiscard]] bool empty() const { return cells_.empty(); }
    /// In order.
    [[nodiscard]] const std::vector<Place>& cells() const { return cells_; }
    [[nodiscard]] std::size_t find(Place cell) const {
        return static_cast<std::size_t>(
            std::ranges::lower_bound(cells_, order_of(cell), {}, order_of) - cells_.begin());
    }

    /// Each of the `values` in each cell, one value after the other.
    template <class T>
    std::vector<T> gather(Site& site, const std::vector<Value<T>>& values) {
        std::vector<T> found(values.size() * cells_.size());
        if (!found.empty()) {
            const Buffer<T> parcel = parcel_for<T>(site, found.size());
            Kernel kernel(site, "gather");
            for (std::size_t n = 0; n < values.size(); ++n) {
                kernel.put(parcel, index_in_parcel(n), values[n]);
            }
            kernel.run_at(places_);
            site.queue->read(parcel, 0, found);
        }
        return found;
    }

    /// The other way, into planes.
    template <class T>
    void scatter(Site& site, const std::vector<Buffer<T>>& planes, const std::vector<T>& values) {
        if (!values.empty()) {
            const Tape tape;
            const Buffer<T> parcel = parcel_for<T>(site, values.size());
            site.queue->write(parcel, 0, values);
            Kernel kernel(site, "scatter");
            for (std::size_t n = 0; n < planes.size(); ++n) {
                kernel.store(planes[n], parcel[index_in_parcel(n)]);
            }
            kernel.run_at(places_);
        }
    }

    /// Brings these cells of the host's planes up to date. Empty planes are left out.
    template <class T>
    void fetch(Site& site, std::vector<const Plane<T>*> planes) {
        if (empty()) {
            return;
        }
        const Tape tape;
        std::erase_if(planes, [](const Plane<T>* plane) { return plane->empty(); });
        std::vector<Value<T>> values(planes.size());
        std::ranges::transform(planes, values.begin(),
                               [&](const Plane<T>* plane) { return *site.reading(*plane); });
        const std::vector<T> found = gather(site, values);
        auto next = found.begin();
        for (const Plane<T>* plane : planes) {
            for (const auto [j, i] : cells_) {
                const_cast<Plane<T>&>(*plane)(j, i) = *next++;
            }
        }
    }

    /// Gives the device what the host has in these cells.
    template <class T>
    void send(Site& site, const std::vector<const Plane<T>*>& planes) {
        std::vector<Buffer<T>> twins;
        std::vector<T> values;
        for (const Plane<T>* plane : planes) {
            if (!plane->empty() && !empty()) {
                twins.push_back(site.writing(*plane));
                for (const auto [j, i] : cells_) {
                    values.push_back((*plane)(j, i));
                }
            }
        }
        scatter(site, twins, values);
    }

private:
    static std::pair<Index, Index> order_of(Place cell) { return {cell.row, cell.column}; }

    [[nodiscard]] Int index_in_parcel(std::size_t value) const {
        return (Int(value) * given(std::ssize(cells_))) + item_index();
    }

    template <class T>
    Buffer<T> parcel_for(Site& site, std::size_t size) {
        if (parcel_.size < size * sizeof(T)) {
            parcel_ = site.queue->zeros<std::uint8_t>(size * sizeof(T));
        }
        return {parcel_.memory, size};
    }

    std::vector<Place> cells_;
    Buffer<std::int32_t> places_;
    Buffer<std::uint8_t> parcel_;
};

}  // namespace thalweg::device
