#pragma once

#include "device/cell_list.hpp"
#include "device/subgrid/recorded_flow.hpp"
#include "shallow_water/subgrid/backend.hpp"

namespace thalweg::device {

/// `subgrid::LinkFlows` on a device. The links are a line of cells of their own. Each cell at an
/// end of any goes through its links in order, so its sums round as the processor's do.
template <class Real>
class DeviceLinks {
public:
    DeviceLinks(Site& cells, const subgrid::Parts<Real>& parts)
        : line(cells.queue,
               {.grid = {.dimensions = 1, .columns = parts.links.u.columns()}, .owned = {0, 1}}) {
        const subgrid::Flow<Real>& flow = parts.flow;
        std::vector<std::int32_t> ends;
        std::vector<double> wide;
        std::vector<float> narrow;
        std::map<std::int32_t, std::vector<std::int32_t>> ends_at;
        subgrid::LinkFlows::each(*flow.tables, [&](const subgrid::Link& link, Index /*number*/) {
            const bool steps = flow.strips->steps(link.rows[0]) && flow.strips->steps(link.rows[1]);
            for (const std::size_t end : {0, 1}) {
                if (steps) {
                    ends_at[cells.layout.place(link.end(end))].push_back(
                        static_cast<std::int32_t>(ends.size()));
                }
                ends.push_back(cells.layout.place(link.end(end)));
            }
            // No water reaches one that this rank does not step.
            wide.insert(wide.end(), {steps ? link.sill : never, length_of(link, flow.grid())});
            narrow.push_back(link.depth);
            for (const auto& [rise, width, smoothness] : link.strips) {
                narrow.insert(narrow.end(), {rise, width, smoothness});
            }
        });
        std::vector<std::int32_t> places;
        for (const auto& [place, own] : ends_at) {
            places.push_back(place);
            // In fours, so that most terrains share their kernels.
            most_ends_ = std::max(most_ends_, (own.size() + 3) / 4 * 4);
        }
        std::vector<std::int32_t> table(most_ends_ * places.size(), -1);
        for (std::size_t n = 0; n < places.size(); ++n) {
            for (std::size_t slot = 0; const std::int32_t end : ends_at[places[n]]) {
                table[(slot++ * places.size()) + n] = end;
            }
        }
        Queue& queue = *cells.queue;
        ends_ = queue.upload(ends);
        wide_ = queue.upload(wide);
        narrow_ = queue.upload(narrow);
        places_ = queue.upload(places);
        ends_of_cells_ = queue.upload(table);
    }

    void step(Site& cells, const DeviceTables& tables, const subgrid::Parts<Real>& parts) {
        if (places_.size > 0) {
            accelerate(cells, tables, parts);
            limit_outflow(cells, tables, parts.flow);
            move_water(cells, parts);
        }
    }

    Site line;

private:
    using V = Value<Real>;
    using W = Value<double>;

    struct RecordedLink {
        struct Strip {
            Value<float> rise, width, smoothness;
        };
        struct End {
            Index row;
            Int column;
        };
        [[nodiscard]] End end(std::size_t which) const { return {0, places[which]}; }

        std::array<Int, 2> places;
        W sill;
        Value<float> depth;
        std::array<Strip, 2> strips;
    };

    /// One of the links of a cell.
    struct Joined {
        Int link;   ///< its place in the line's planes
        Int other;  ///< the cell at its other end
        W amount;   ///< from its first end to its second
        Flag gives;
        Flag gets;
    };

    void accelerate(Site& cells, const DeviceTables& tables, const subgrid::Parts<Real>& parts) {
        const Tape tape;
        Kernel kernel(line, "link_flows");
        const RecordedFlow<Real> flow(cells, kernel, parts.flow, tables);
        const Int pair = 2 * column_index();
        const auto narrow = [&](int k) { return narrow_[(7 * column_index()) + k]; };
        const RecordedLink link{
            {ends_[pair], ends_[pair + 1]},
            wide_[pair],
            narrow(0),
            {{{narrow(1), narrow(2), narrow(3)}, {narrow(4), narrow(5), narrow(6)}}}};
        auto found = subgrid::link_flow<V>(
            flow, link, [&] { return wide_[pair + 1]; }, kernel(parts.links.u), parts.numbers.dt,
            parts.numbers.gravity);
        kernel(parts.links.u) = found.u;
        kernel(parts.links.discharges) = 0;
        kernel.keep("amount", found.amount);
        kernel.run(line.layout.own);
    }

    std::vector<Joined> links_of_cell() {
        std::vector<Joined> links;
        for (std::size_t slot = 0; slot < most_ends_; ++slot) {
            const Int listed =
                ends_of_cells_[(given(static_cast<Index>(places_.size)) * slot) + item_index()];
            const Int end = select(listed >= 0, listed, 0);
            const Int link = (end >> 1) + given(line.layout.origin);
            const W amount = select(listed >= 0, line.scratch<double>("amount")[link], 0);
            const W leaving = select((end & 1) == 0, amount, -amount);
            links.push_back({link, ends_[end ^ 1], amount, leaving > 0, leaving < 0});
        }
        return links;
    }

    void limit_outflow(Site& cells, const DeviceTables& tables, const subgrid::Flow<Real>& host) {
        const Tape tape;
        Kernel kernel(cells, "limit_links");
        V leaving;
        for (const Joined& joined : links_of_cell()) {
            leaving += select(joined.gives, V(abs(joined.amount)), 0);
        }
        W share = subgrid::share_for_links<W>(
            leaving, RecordedFlow<Real>(cells, kernel, host, tables).pool_in({}));
        kernel.keep("link_share", share);
        for (std::size_t k = 0; k < host.tracers.size(); ++k) {
            kernel.store(carried(cells, k), kernel(host.tracers.concentration(k)));
        }
        kernel.run_at(places_);
    }

    void move_water(Site& cells, const subgrid::Parts<Real>& parts) {
        const Tape tape;
        const subgrid::Flow<Real>& flow = parts.flow;
        Kernel kernel(cells, "move_by_links");
        const Buffer<double> shares = cells.scratch<double>("link_share");
        const auto add_if = [&](Flag wanted, W amount) {
            V h = kernel(flow.water.h);
            V carry = kernel(flow.water.carry);
            const W share = subgrid::add_water(h, carry, amount);
            kernel(flow.water.h) = select(wanted, h, kernel(flow.water.h));
            kernel(flow.water.carry) = select(wanted, carry, kernel(flow.water.carry));
            return share;
        };
        const std::vector<Joined> links = links_of_cell();
        const Varying cell_area = flow.grid().cell_area();
        for (const Joined& joined : links) {
            const W amount = joined.amount * *shares;
            add_if(joined.gives, -abs(amount));
            kernel.put_if(joined.gives, line.writing(parts.links.discharges), joined.link,
                          Value<float>(amount * cell_area / Varying(parts.numbers.dt)));
        }
        for (const Joined& joined : links) {
            const W amount = abs(joined.amount) * shares[joined.other];
            const W share = add_if(joined.gets, amount);
            for (std::size_t k = 0; k < flow.tracers.size(); ++k) {
                V& c = kernel(flow.tracers.concentration(k));
                c = select(joined.gets && amount > 0,
                           subgrid::blended(c, share, carried(cells, k)[joined.other]), c);
            }
        }
        kernel.run_at(places_);
    }

    static Buffer<Real> carried(Site& cells, std::size_t tracer) {
        return cells.scratch<Real>("carried" + std::to_string(tracer));
    }

    /// For each link: the places of its two ends; its sill and length; its depth and its strips.
    Buffer<std::int32_t> ends_;
    Buffer<double> wide_;
    Buffer<float> narrow_;
    /// The cells at any end, and for each of so many slots, which of `ends_` each has there, or −1.
    Buffer<std::int32_t> places_;
    std::size_t most_ends_ = 0;
    Buffer<std::int32_t> ends_of_cells_;
};

}  // namespace thalweg::device
