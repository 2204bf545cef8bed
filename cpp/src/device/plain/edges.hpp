#pragma once

#include "boundaries/kinds.hpp"
#include "boundaries/open_faces.hpp"
#include "device/workspace.hpp"
#include "shallow_water/staggered/held_levels.hpp"
#include "shallow_water/staggered/rows.hpp"

namespace thalweg::device {

template <class Real>
class RecordedFace;

/// g n², which is 0 without friction.
template <class Real>
Value<Real> drag_in(Site& site, const Water<Real>& water) {
    if (water.drag.empty()) {
        return {};
    }
    return water.drag_is_uniform ? Value<Real>(Varying(water.drag(0, 0)))
                                 : *site.reading(water.drag);
}

/// The open boundaries on a device. A launch over them has an item for each face, and for each of
/// its copies among the ghost cells. The host gives a few numbers for each rule, and for each face
/// only where its rule differs along the side.
template <class Real>
class Edges {
public:
    Edges(Site& site, const OpenFaces<Real>& boundaries);
    /// For a side copy.
    [[nodiscard]] Edges copy(Queue& queue) const {
        Edges twin = *this;
        for (Buffer<double>* buffer :
             {&twin.swell_, &twin.passing_, &twin.by_rule_, &twin.by_face_, &twin.fastest_}) {
            *buffer = queue.copy(*buffer);
        }
        return twin;
    }

    [[nodiscard]] bool empty() const { return places_.size == 0; }
    [[nodiscard]] std::size_t size() const { return places_.size; }
    /// The cells that water may enter.
    [[nodiscard]] const std::vector<Area>& inlets() const { return inlets_; }
    /// A plane with a bit for each of a cell's `sides` that is open; null without any faces.
    [[nodiscard]] Buffer<std::uint8_t> open_sides(Site& site, const OpenFaces<Real>& boundaries);

    /// Takes any new rules, and the sea as it now is if the ground `has_moved` under it.
    void follow(Site& site, const OpenFaces<Real>& boundaries, bool has_moved = false);
    /// For the kernels that follow; `give` then adds two numbers of their own for each rule.
    void set_inputs(Site& site, const OpenFaces<Real>& boundaries, const RuleInputs& inputs);
    void give(Site& site, const std::function<std::array<double, 2>(std::size_t rule)>& extras);

    /// Launches body(kernel, face).
    template <class Body>
    void launch(Site& site, const OpenFaces<Real>& boundaries, const Water<Real>& water,
                double gravity, const char* name, Body body) const {
        if (!empty()) {
            Kernel kernel(site, name);
            body(kernel, RecordedFace<Real>(*this, site, boundaries, water, gravity));
            kernel.run_at(places_);
        }
    }
    /// Whether any cell has both of its faces along an axis among them.
    [[nodiscard]] bool has_pairs() const { return has_pairs_; }

    double entering_rate(Site& site, const OpenFaces<Real>& boundaries, const Water<Real>& water,
                         double gravity, double from, double to);
    /// As `staggered::speeds_by_rule`, but for the sum over ranks.
    std::vector<double> speeds_by_rule(Site& site, const OpenFaces<Real>& boundaries,
                                       const Water<Real>& water) const;
    /// Each is as that of `OpenFaces`.
    void share_passing(Site& site, const OpenFaces<Real>& boundaries) const;
    void end_step(Site& site, OpenFaces<Real>& boundaries, const Water<Real>& water, double gravity,
                  double dt) const;
    void fetch_swell(Site& site, OpenFaces<Real>& boundaries) const;

private:
    friend class RecordedFace<Real>;

    /// What is fixed about an item, and about a kind.
    enum Trait : std::uint8_t {
        along_x = 1,
        high = 2,
        own = 4,
        counted = 8,
        ragged = 16,
        second = 32
    };
    enum Nature : std::uint8_t {
        admits = 1,
        sea = 2,
        shares = 4,
        holds = 8,
        moves = 16,
        varies = 32
    };
    /// The columns of `by_rule_`, whose first row is for a closed face.
    static constexpr int kind = 0;
    static constexpr int nature = 1;
    static constexpr int first_input = 2;
    static constexpr int first_extra = first_input + 4;
    static constexpr int columns = first_extra + 2;

    template <class Visit>
    static void each_item(const Strip& strip, const OpenFaces<Real>& boundaries, Visit visit);
    static bool has_halo_faces(const Strip& strip) { return strip.wraps_y || strip.is_split(); }
    static std::vector<double> each_face(const OpenFaces<Real>& boundaries,
                                         double OpenFace::* member);

    /// For each item: its cell, its traits and its face.
    Buffer<std::int32_t> places_;
    Buffer<std::uint8_t> traits_;
    Buffer<std::int32_t> faces_;
    /// For each face: its rule's row, and the h, u and v of the sea beyond it.
    Buffer<std::int32_t> rules_;
    Buffer<double> seas_;
    Buffer<double> swell_;
    Buffer<double> passing_;
    Buffer<double> by_face_;
    Buffer<double> by_rule_;
    Buffer<double> fastest_;
    Buffer<std::uint8_t> open_sides_;
    std::vector<double> rule_table_;
    std::vector<Area> inlets_;
    std::optional<std::size_t> edition_;
    bool has_pairs_ = false;
};

}  // namespace thalweg::device
