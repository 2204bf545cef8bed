#pragma once

#include "core/ledger.hpp"
#include "device/kernel.hpp"

namespace thalweg::device {

/// A step's entries in the ledgers. Each tile keeps its own sums, so their order is fixed.
class Totals {
public:
    /// Only these rows count. No launch has more tiles than the layout's, or than so many `items`.
    Totals(const Layout& layout, Span rows, std::size_t items = 0)
        : rows_(rows),
          tiles_(std::max(layout.tiles, (static_cast<Index>(items) / lanes_in_tile) + 1)) {}

    /// Has a kernel book a depth for each of its cells.
    void book(Site& site, Kernel& kernel, Ledger& ledger, Account account, Value<double> depth) {
        const std::pair entry(&ledger, account);
        const auto n = static_cast<std::size_t>(std::ranges::find(open_, entry) - open_.begin());
        if (n == open_.size()) {
            open_.push_back(entry);
        }
        if (n == by_tile_.size()) {
            by_tile_.push_back(site.queue->zeros<double>(static_cast<std::size_t>(tiles_)));
        }
        kernel.add_by_tile(by_tile_[n], 0, select(is_in(rows_, row_index()), depth, 0));
    }

    /// Hands the ledgers what has been booked.
    void collect(Site& site) {
        const Index groups = ((tiles_ - 1) / lanes_in_tile) + 1;
        std::vector<double> sums(open_.size() * static_cast<std::size_t>(groups));
        if (sums_.size < sums.size()) {
            sums_ = site.queue->zeros<double>(sums.size());
        }
        site.queue->write(sums_, 0, sums);
        for (std::size_t first = 0; first < open_.size(); first += at_once) {
            const Tape tape;
            Kernel kernel(site, "collect");
            for (std::size_t n = first; n < std::min(first + at_once, open_.size()); ++n) {
                kernel.add_by_tile(sums_, static_cast<Index>(n) * groups,
                                   by_tile_[n][item_index()]);
                kernel.put(by_tile_[n], item_index(), 0);
            }
            kernel.run(static_cast<std::size_t>(tiles_));
        }
        site.queue->read(sums_, 0, sums);
        auto next = sums.begin();
        for (const auto& [ledger, account] : std::exchange(open_, {})) {
            Sum sum;
            next = std::for_each_n(next, groups, [&](double part) { sum.add(part); });
            ledger->book(rows_.begin, account, sum.value());
        }
    }

private:
    static constexpr std::size_t at_once = 4;

    Span rows_;
    Index tiles_;
    std::vector<std::pair<Ledger*, Account>> open_;
    std::vector<Buffer<double>> by_tile_;
    Buffer<double> sums_;
};

}  // namespace thalweg::device
