#pragma once

#include <algorithm>
#include <stdexcept>

#include "core/block.hpp"
#include "core/strip.hpp"
#include "core/twin.hpp"
#include "core/zeroed_allocator.hpp"
#include "thalweg/core/array.hpp"
#include "thalweg/core/communicator.hpp"

namespace thalweg {

/// A value for each cell of a strip. Rows are aligned whole blocks with a spare block at each
/// end, so a kernel may read past a row; what it finds there is the `outside` value.
template <class T>
class Plane {
public:
    Plane() = default;
    Plane(Index rows, Index columns, Index halo = 0, T outside = {})
        : rows_(rows),
          columns_(columns),
          halo_(halo),
          stride_((blocks_in(columns) + 2) * block_size),
          outside_(outside),
          values_(Storage::from_shape(
              {static_cast<std::size_t>(((rows + (2 * halo)) * stride_) + (2 * slack))})) {
        if (outside != T{}) {
            values_.fill(outside);
        }
    }
    explicit Plane(const Strip& strip, T outside = {})
        : Plane(strip.rows(), strip.columns(), strip.halo, outside) {}

    [[nodiscard]] bool empty() const { return rows_ == 0; }
    [[nodiscard]] Index rows() const { return rows_; }
    [[nodiscard]] Index columns() const { return columns_; }
    [[nodiscard]] Index halo() const { return halo_; }
    [[nodiscard]] Index stride() const { return stride_; }
    [[nodiscard]] T outside() const { return outside_; }
    [[nodiscard]] std::size_t cells() const { return static_cast<std::size_t>(rows_ * columns_); }
    [[nodiscard]] T* row(Index j) { return values_.data() + offset(j); }
    [[nodiscard]] const T* row(Index j) const { return values_.data() + offset(j); }
    [[nodiscard]] T& operator()(Index j, Index i) { return row(j)[i]; }
    [[nodiscard]] T operator()(Index j, Index i) const { return row(j)[i]; }

    /// Null unless a device has the plane. Then `fetch` must come before it is read here, and
    /// `recall` before it is written.
    [[nodiscard]] HeldTwin& twin() const { return twin_; }
    void fetch() const {
        if (twin_) {
            twin_->fetch(const_cast<T*>(row(0)));
        }
    }
    void recall() const {
        fetch();
        twin_.reset();
    }

    /// Sets each cell to convert(row, column, value).
    template <class Convert>
    void assign(CellValues values, Convert convert) {
        const bool uniform = values.size() == 1;
        if (!uniform && std::ssize(values) != rows_ * columns_) {
            throw std::invalid_argument("a map must have one value, or one for each cell");
        }
        for (Index j = 0; j < rows_; ++j) {
            for (Index i = 0; i < columns_; ++i) {
                const auto k = static_cast<std::size_t>(uniform ? 0 : (j * columns_) + i);
                row(j)[i] = static_cast<T>(convert(j, i, values[k]));
            }
        }
    }

    [[nodiscard]] std::vector<double> values() const {
        fetch();
        std::vector<double> values;
        values.reserve(cells());
        for (Index j = 0; j < rows_; ++j) {
            values.insert(values.end(), row(j), row(j) + columns_);
        }
        return values;
    }

    /// Brings the halo rows up to date.
    void exchange(Communicator& communicator, bool wraps) {
        if (halo_ > 0) {
            communicator.exchange({.first = reinterpret_cast<std::byte*>(row(0) - block_size),
                                   .row_bytes = stride_ * static_cast<Index>(sizeof(T)),
                                   .rows = rows_,
                                   .halo = halo_},
                                  wraps);
        }
    }

    void clear_halos() {
        if (halo_ == 0) {
            return;
        }
        std::fill_n(row(-halo_) - block_size, halo_ * stride_, outside_);
        std::fill_n(row(rows_ - 1) - block_size + stride_, halo_ * stride_, outside_);
    }

private:
    using Storage = xt::xtensor_container<xt::uvector<T, ZeroedAllocator<T>>, 1>;
    /// A vector as wide as a block reads its neighbours from just beyond a spare one.
    static constexpr Index slack = block_size;

    [[nodiscard]] Index offset(Index j) const {
        return slack + ((j + halo_) * stride_) + block_size;
    }

    Index rows_ = 0;
    Index columns_ = 0;
    Index halo_ = 0;
    Index stride_ = 0;
    T outside_{};
    Storage values_;
    mutable HeldTwin twin_;
};

}  // namespace thalweg
