#pragma once

#include "device/plain/edges.hpp"

namespace thalweg::device {

/// A boundary face, in a launch over all of them. The kernel's cell is the one inside it.
template <class Real>
class RecordedFace {
    using Own = Edges<Real>;

public:
    using W = Value<double>;
    using State = BasicFaceState<W>;

    /// The flags of a `BoundaryCondition`.
    struct Kind {
        Flag admits_water, keeps_far_field, shares_total, holds_level;
    };

    RecordedFace(const Own& edges, Site& where, const OpenFaces<Real>& boundaries,
                 const Water<Real>& water, double gravity)
        : edges_(edges),
          where_(where),
          boundaries_(boundaries),
          water_(water),
          number_(edges.faces_[item_index()]),
          rule_(edges.rules_[number_]) {
        kind = {is(Own::admits), is(Own::sea), is(Own::shares), is(Own::holds)};
        const auto given = [&](int k) {
            return select(is(Own::varies), edges.by_face_[(4 * number_) + k],
                          of_rule(Own::first_input + k));
        };
        const auto sea = [&](int k) { return edges.seas_[(3 * number_) + k]; };
        const Plane<Real>& bed = water.unloaded();
        site_ = boundaries::supplied<W>({.gravity = Varying(gravity),
                                         .bed = Varying(water.datum) + W(*where.reading(bed)),
                                         .drag = drag_in(where, water),
                                         .far_field = {sea(0), sea(1), sea(2)},
                                         .swell = edges.swell_[number_]},
                                        {given(0), given(1), given(2), given(3)}, is(Own::moves),
                                        is_along(Axis::x), out());
    }

    [[nodiscard]] Flag is_open() const { return rule_ != 0; }
    [[nodiscard]] Flag has_rule(std::size_t rule) const {
        return rule_ == given(static_cast<Index>(rule) + 1);
    }
    [[nodiscard]] Flag is_along(Axis axis) const {
        return axis == Axis::x ? has(Own::along_x) : !has(Own::along_x);
    }
    [[nodiscard]] Flag is_high() const { return has(Own::high); }
    /// Whether it is the strip's own, and no copy; and whether the strip counts its speed.
    [[nodiscard]] Flag is_own() const { return has(Own::own); }
    [[nodiscard]] Flag is_counted() const { return has(Own::counted); }
    [[nodiscard]] Flag is_ragged() const { return has(Own::ragged); }
    /// Whether it is the high face of a cell whose low one is a boundary too.
    [[nodiscard]] Flag is_second() const { return has(Own::second); }
    [[nodiscard]] bool is_plain() const { return boundaries_.is_plain(); }
    [[nodiscard]] bool is_planar() const { return water_.strip.halo > 0; }
    [[nodiscard]] W out() const { return select(is_high(), W(1), -1); }
    [[nodiscard]] W gravity() const { return site_.gravity; }
    [[nodiscard]] W spacing() const {
        return by_axis([&](Axis axis) { return W(Varying(water_.strip.grid.spacing(axis))); });
    }
    [[nodiscard]] const BasicFaceSite<W>& site() const { return site_; }
    /// What `Edges::give` was given for its rule.
    [[nodiscard]] W extra(int which) const { return of_rule(Own::first_extra + which); }

    /// value(axis), for its own.
    template <class Function>
    [[nodiscard]] auto by_axis(Function value) const {
        return is_planar() ? select(is_along(Axis::x), value(Axis::x), value(Axis::y))
                           : value(Axis::x);
    }
    /// Where the cell is that lies so far out, and so far on along the side.
    [[nodiscard]] Int cell_place(Index out = 0, Index along = 0) const {
        const Int stride = given(where_.layout.stride);
        const Int next = select(is_along(Axis::x), 1, stride);
        return edges_.places_[item_index()] + (select(is_high(), next, -next) * out) +
               (select(is_along(Axis::x), stride, 1) * along);
    }
    /// The same for a face, of which this is 0, and the one opposite it −1.
    [[nodiscard]] Int face_place(Index out = 0) const {
        return select(is_high(), cell_place(out + 1), cell_place(out));
    }

    /// As `Water::seen_from`.
    [[nodiscard]] State water() const {
        const W u = *where_.reading(water_.u);
        const W v = *where_.reading(water_.v);
        return {*where_.reading(water_.h), out() * select(is_along(Axis::x), u, v),
                select(is_along(Axis::x), v, u)};
    }

    /// As `WaterFaces::state`.
    [[nodiscard]] State state(const State& inside, W bed_rise, W passing) const {
        return state_at(inside, boundaries::within_step(site_, kind.keeps_far_field && is_plain(),
                                                        bed_rise, passing));
    }
    /// Only the kinds that some rule has, and that are wanted(kind), are printed.
    template <class Wanted = bool (*)(const BoundaryCondition&)>
    [[nodiscard]] State state_at(
        const State& inside, const BasicFaceSite<W>& site,
        Wanted wanted = [](const BoundaryCondition&) { return true; }) const {
        State found;
        for (std::size_t k = 0; k < boundary_kinds<W>.size(); ++k) {
            const BoundaryCondition& each = boundary_kinds<double>[k];
            if (each.face_state != nullptr && wanted(each) &&
                std::ranges::count(boundaries_.rules(), &each, &Rule::condition) > 0) {
                found = boundaries::choose(of_rule(Own::kind) == k,
                                           boundary_kinds<W>[k].face_state(inside, site), found);
            }
        }
        return found;
    }

    [[nodiscard]] W passing() const { return edges_.passing_[number_]; }
    void put_swell(Kernel& kernel, W swell) const { kernel.put(edges_.swell_, number_, swell); }

    /// As `StepContext::record_edges`, with what crosses the low face of each cell along an axis.
    void record(Workspace& work, Kernel& kernel, Ledger& ledger, Axis axis,
                Value<Real> mass) const {
        const auto [north, east] = step_along(axis);
        const W low = mass;
        const W high = mass.at(north, east);
        const W leaving =
            select(is_own() && is_open() && is_along(axis), select(is_high(), high, -low), 0);
        work.totals.book(work.site, kernel, ledger, Account::outflow, max(leaving, 0.0));
        work.totals.book(work.site, kernel, ledger, Account::inflow, max(-leaving, 0.0));
        kernel.put_if(is_own() && !is_along(axis), edges_.passing_, number_, low - high);
    }

    Kind kind;

private:
    [[nodiscard]] Flag has(int trait) const {
        return (Int(edges_.traits_[item_index()]) & trait) != 0;
    }
    [[nodiscard]] W of_rule(int column) const {
        return edges_.by_rule_[(rule_ * Own::columns) + column];
    }
    [[nodiscard]] Flag is(int nature) const { return (Int(of_rule(Own::nature)) & nature) != 0; }

    const Own& edges_;
    Site& where_;
    const OpenFaces<Real>& boundaries_;
    const Water<Real>& water_;
    Int number_;
    Int rule_;
    BasicFaceSite<W> site_;
};

}  // namespace thalweg::device
