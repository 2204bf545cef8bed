#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "core/state.hpp"
#include "shallow_water/subgrid/tables/ground.hpp"

namespace thalweg::subgrid {

/// How ranks share the cells. Each has the whole terrain and its tables, and counts rows from the
/// grid's first. It steps its own rows and a margin round them, which a step spoils from the
/// outside in, and then takes the margin from its neighbours.
///
/// As a communicator it stands for one rank with every row, whose sums take each row from its
/// owner.
class Strips final : public Communicator {
public:
    /// A row of one plane, as bytes; empty where the plane has no such row.
    using RowOf = std::function<std::span<std::byte>(Index row)>;

    Strips(std::shared_ptr<Communicator> ranks, const Ground& ground);

    [[nodiscard]] double max(double value) override { return ranks_->max(value); }
    /// The table has a row for each row of cells.
    [[nodiscard]] std::vector<double> sum_rows(std::span<const double> table,
                                               std::size_t width) override;

    [[nodiscard]] bool is_split() const { return own_.size() < rows_; }
    [[nodiscard]] Span own() const { return own_; }
    [[nodiscard]] bool owns(Place cell) const { return own_.contains(cell.row); }
    /// Whether this rank steps a row of cells. The water in the others is stale.
    [[nodiscard]] bool steps(Index row) const {
        return stepped_[static_cast<std::size_t>(row)] != 0;
    }
    /// The terrain's rows that this rank's maps cover.
    [[nodiscard]] Span shown() const { return shown_; }

    /// Gives every rank each value, which all but one of them pass as 0.
    [[nodiscard]] std::vector<double> join(std::vector<double> values) const;
    /// Numbers that each belong to a cell. All are saved, as the cells' owners have them.
    void declare(State& state, const std::string& key,
                 std::span<const std::pair<double*, Place>> numbers) const;
    /// Brings the margins of some planes up to date.
    void share(std::span<const RowOf> planes) const;

    template <class T>
    [[nodiscard]] RowOf rows_of(Plane<T>& plane) const {
        return [&plane, columns = static_cast<std::size_t>(columns_) + 1](Index row) {
            return row < plane.rows() ? std::as_writable_bytes(std::span(plane.row(row), columns))
                                      : std::span<std::byte>();
        };
    }

    /// Links reach six rows in a step, and the faces and tracers three more.
    static constexpr Index margin = 12;

private:
    std::shared_ptr<Communicator> ranks_;
    Index rows_;
    Index columns_;
    Span own_;
    Span shown_;
    /// The rows that one message carries: no more than any rank owns.
    Index parcel_ = 0;
    std::vector<std::uint8_t> stepped_;
};

}  // namespace thalweg::subgrid
