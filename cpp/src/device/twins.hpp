#pragma once

#include "core/plane.hpp"
#include "device/queue.hpp"

namespace thalweg::device {

/// The `cells` of a plane, on a device. All others there start as its outside value.
template <class T>
class PlaneTwin final : public Twin {
public:
    PlaneTwin(std::shared_ptr<Queue> queue, const Layout& layout, const Plane<T>& plane, Area cells)
        : buffer(queue->zeros<T>(static_cast<std::size_t>(layout.size))),
          queue_(std::move(queue)),
          layout_(layout),
          cells_(cells),
          host_stride_(plane.stride()) {
        if (plane.outside() != T{}) {
            const std::vector<T> outside(std::min(buffer.size, parcel), plane.outside());
            for (std::size_t first = 0; first < buffer.size; first += parcel) {
                queue_->write(buffer, static_cast<Index>(first),
                              std::span(outside).first(std::min(parcel, buffer.size - first)));
            }
        }
        send(plane, cells_.rows);
    }

    [[nodiscard]] std::unique_ptr<Twin> clone() const override {
        auto twin = std::make_unique<PlaneTwin>(*this);
        twin->buffer = queue_->copy(buffer);
        return twin;
    }

    void fetch(void* origin) override {
        if (is_newer) {
            fetch_rows(static_cast<T*>(origin), cells_.rows);
            is_newer = false;
        }
    }

    void fetch_rows(T* origin, Span rows) {
        in_parcels(rows, T{}, [&](Span some, std::span<T> values) {
            queue_->read(buffer, layout_.place({some.begin, cells_.columns.begin}), values);
            for (Index j = some.begin; j < some.end; ++j) {
                std::copy_n(values.data() + ((j - some.begin) * layout_.stride),
                            cells_.columns.size(),
                            origin + (j * host_stride_) + cells_.columns.begin);
            }
        });
    }

    /// It spoils the ghost cells between those rows.
    void send(const Plane<T>& plane, Span rows) {
        in_parcels(rows, plane.outside(), [&](Span some, std::span<T> values) {
            for (Index j = some.begin; j < some.end; ++j) {
                std::copy_n(plane.row(j) + cells_.columns.begin, cells_.columns.size(),
                            values.data() + ((j - some.begin) * layout_.stride));
            }
            queue_->write(buffer, layout_.place({some.begin, cells_.columns.begin}), values);
        });
    }

    Buffer<T> buffer;
    bool is_newer = false;

private:
    /// No more values than this are staged at once.
    static constexpr std::size_t parcel = std::size_t{1} << 21;

    template <class Move>
    void in_parcels(Span rows, T between, Move move) {
        rows = rows.within(cells_.rows);
        const Index most = std::max(static_cast<Index>(parcel) / layout_.stride, Index{1});
        std::vector<T> values;
        for (Index first = rows.begin; first < rows.end; first += most) {
            const Span some{first, std::min(first + most, rows.end)};
            values.resize(static_cast<std::size_t>(((some.size() - 1) * layout_.stride) +
                                                   cells_.columns.size()),
                          between);
            move(some, values);
        }
    }

    std::shared_ptr<Queue> queue_;
    Layout layout_;
    Area cells_;
    Index host_stride_;
};

}  // namespace thalweg::device
