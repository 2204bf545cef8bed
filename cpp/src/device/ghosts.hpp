#pragma once

#include "core/water.hpp"
#include "device/kernel.hpp"

namespace thalweg::device {

/// Fills the ghost cells of planes: from the far side of an edge that wraps, and from other ranks.
class Ghosts {
public:
    explicit Ghosts(Site& site) {
        const Strip& strip = site.strip;
        const bool wraps_y = strip.wraps_y && !strip.is_split();
        const auto [rows, columns] = site.layout.whole();
        std::vector<std::int32_t> targets;
        std::vector<std::int32_t> sources;
        for (Index j = rows.begin; j < rows.end; ++j) {
            const Index row = wraps_y ? wrapped(j, strip.rows()) : j;
            for (Index i = columns.begin; i < columns.end; ++i) {
                i = i == 0 && row == j ? strip.columns() : i;
                if (const Place from{row, strip.wraps_x ? wrapped(i, strip.columns()) : i};
                    from != Place{j, i}) {
                    targets.push_back(site.layout.place({j, i}));
                    sources.push_back(site.layout.place(from));
                }
            }
        }
        if (!targets.empty()) {
            targets_ = site.queue->upload(targets);
            sources_ = site.queue->upload(sources);
        }
    }

    template <class T>
    void wrap(Site& site, const std::vector<Buffer<T>>& planes) const {
        if (targets_) {
            const Tape tape;
            Kernel kernel(site, "wrap");
            for (const Buffer<T>& plane : planes) {
                kernel.store(plane, plane[sources_[item_index()]]);
            }
            kernel.run_at(targets_);
        }
    }

    /// A message has no more rows than the narrowest strip, which passes on what it has been sent.
    template <class T>
    void fill(Site& site, Communicator& communicator, const std::vector<Buffer<T>>& planes,
              Index depth) const {
        for (Index done = 0; done < depth && site.strip.is_split(); done += stencil) {
            exchange(site, communicator, planes, done);
        }
        wrap(site, planes);
    }

private:
    template <class T>
    static void exchange(Site& site, Communicator& communicator,
                         const std::vector<Buffer<T>>& planes, Index done) {
        const Strip& strip = site.strip;
        const auto length = static_cast<std::size_t>(stencil * site.layout.stride);
        // From south to north: what comes, what goes each way, and what comes.
        const std::array first_rows{-done - stencil, done, strip.rows() - done - stencil,
                                    strip.rows() + done};
        std::vector<T> parcels(4 * planes.size() * length);
        const auto each = [&](std::size_t parcel, auto move) {
            for (std::size_t n = 0;
                 n < planes.size() && strip.on_grid(parcel < 2 ? -1 : strip.rows()); ++n) {
                move(planes[n], site.layout.place({first_rows[parcel], -Layout::ghosts}),
                     std::span(parcels).subspan(((parcel * planes.size()) + n) * length, length));
            }
        };
        for (const std::size_t parcel : {1, 2}) {
            each(parcel, [&](const auto&... part) { site.queue->read(part...); });
        }
        const auto bytes = static_cast<Index>(planes.size() * length * sizeof(T));
        communicator.exchange(
            {std::as_writable_bytes(std::span(parcels)).data() + bytes, bytes, 2, 1},
            strip.wraps_y);
        for (const std::size_t parcel : {0, 3}) {
            each(parcel, [&](const auto&... part) { site.queue->write(part...); });
        }
    }

    Buffer<std::int32_t> targets_;
    Buffer<std::int32_t> sources_;
};

}  // namespace thalweg::device
