#include "device/plain/edges.hpp"

#include "device/cell_list.hpp"
#include "device/plain/recorded_face.hpp"

namespace thalweg::device {

/// Calls visit(cell, number, face) for each.
template <class Real>
template <class Visit>
void Edges<Real>::each_item(const Strip& strip, const OpenFaces<Real>& boundaries, Visit visit) {
    const Index copies = strip.wraps_x ? 1 + (staggered::reach / strip.columns()) : 0;
    const Span near{-staggered::reach, strip.columns() + staggered::reach};
    for (std::size_t n = 0; const OpenFace& open : boundaries.faces()) {
        for (Index copy = -copies; copy <= copies; ++copy) {
            if (const Index i = open.face.column + (copy * strip.columns()); near.contains(i)) {
                visit(Place{open.face.row, i}, n, open);
            }
        }
        ++n;
    }
}

template <class Real>
std::vector<double> Edges<Real>::each_face(const OpenFaces<Real>& boundaries,
                                           double OpenFace::* member) {
    std::vector<double> values(boundaries.faces().size());
    std::ranges::transform(boundaries.faces(), values.begin(), member);
    return values;
}

template <class Real>
Edges<Real>::Edges(Site& site, const OpenFaces<Real>& boundaries) {
    const Strip& strip = site.strip;
    const auto all = boundaries.faces();
    std::vector<std::int32_t> places;
    std::vector<std::uint8_t> traits;
    std::vector<std::int32_t> faces;
    each_item(strip, boundaries, [&](Place cell, std::size_t n, const OpenFace& open) {
        const auto [j, i, axis, outward] = open.face;
        const Face& before = all[n > 0 ? n - 1 : n].face;
        const bool is_second = before.row == j && before.column == i && before.axis == axis &&
                               before.outward < outward;
        const bool is_itself = cell.column == i;
        const auto bit = [](bool holds, Trait trait) { return holds ? trait : 0; };
        places.push_back(site.layout.place(cell));
        traits.push_back(static_cast<std::uint8_t>(
            bit(axis == Axis::x, along_x) | bit(outward > 0, high) |
            bit(is_itself && strip.owns(j), own) |
            bit(is_itself && strip.owns(staggered::counting_row(open.face, strip)), counted) |
            bit(open.side == Side::nodata, ragged) | bit(is_second, second)));
        faces.push_back(static_cast<std::int32_t>(n));
        has_pairs_ = has_pairs_ || is_second;
    });
    Queue& queue = *site.queue;
    places_ = queue.upload(places);
    traits_ = queue.upload(traits);
    faces_ = queue.upload(faces);
    swell_ = queue.upload(each_face(boundaries, &OpenFace::swell));
    passing_ = queue.zeros<double>(all.size());
    by_face_ = queue.zeros<double>(4 * all.size());
    by_rule_ = queue.zeros<double>((boundaries.rules().size() + 1) * columns);
    fastest_ = queue.zeros<double>(1);
    follow(site, boundaries, true);
}

/// Side copies share these buffers, so a change makes new ones.
template <class Real>
void Edges<Real>::follow(Site& site, const OpenFaces<Real>& boundaries, bool has_moved) {
    if (has_moved && (boundaries.has_sea() || !seas_)) {
        std::vector<double> seas;
        for (const OpenFace& open : boundaries.faces()) {
            seas.insert(seas.end(), {open.far_field.h, open.far_field.u, open.far_field.v});
        }
        seas_ = site.queue->upload(seas);
    }
    if (std::exchange(edition_, boundaries.edition()) != boundaries.edition()) {
        std::vector<std::int32_t> rules;
        inlets_.clear();
        for (const OpenFace& open : boundaries.faces()) {
            rules.push_back(open.rule + 1);
            if (open.is_open() && boundaries.kind_of(open).admits_water &&
                site.strip.owns(open.face.row)) {
                inlets_.push_back(Area::of({open.face.row, open.face.column}));
            }
        }
        rules_ = site.queue->upload(rules);
        open_sides_ = {};
    }
}

template <class Real>
Buffer<std::uint8_t> Edges<Real>::open_sides(Site& site, const OpenFaces<Real>& boundaries) {
    if (!open_sides_ && !empty()) {
        std::vector<Place> cells;
        each_item(site.strip, boundaries,
                  [&](Place cell, std::size_t, const OpenFace&) { cells.push_back(cell); });
        CellList list(site, cells);
        std::vector<std::uint8_t> bits(list.cells().size());
        each_item(site.strip, boundaries, [&](Place cell, std::size_t, const OpenFace& open) {
            const std::size_t way =
                (2 * index_of(open.face.axis)) + (open.face.outward > 0 ? 1 : 0);
            bits[list.find(cell)] |= open.is_open() ? 1 << way : 0;
        });
        open_sides_ = site.queue->zeros<std::uint8_t>(static_cast<std::size_t>(site.layout.size));
        list.scatter<std::uint8_t>(site, {open_sides_}, bits);
    }
    return open_sides_;
}

template <class Real>
void Edges<Real>::set_inputs(Site& site, const OpenFaces<Real>& boundaries,
                             const RuleInputs& inputs) {
    if (empty()) {
        return;
    }
    const auto append = [](std::vector<double>& table, const boundaries::Inputs<double>& each) {
        table.insert(table.end(), {each.value, each.barometer, each.east, each.north});
    };
    rule_table_.assign(columns, 0);
    for (std::size_t k = 0; k < inputs.by_rule.size(); ++k) {
        const BoundaryCondition& its = *boundaries.rules()[k].condition;
        const auto bit = [](bool has, Nature flag) { return has ? flag : 0; };
        rule_table_.push_back(static_cast<double>(&its - boundary_kinds<double>.data()));
        rule_table_.push_back(bit(its.admits_water, admits) | bit(its.keeps_far_field, sea) |
                              bit(its.shares_total, shares) | bit(its.holds_level, holds) |
                              bit(its.takes_velocity, moves) | bit(!inputs.by_rule[k], varies));
        append(rule_table_, inputs.by_rule[k].value_or(boundaries::Inputs<double>{}));
        rule_table_.resize((k + 2) * columns);
    }
    site.queue->write(by_rule_, 0, rule_table_);
    std::vector<double> by_face;
    for (const auto& each : inputs.by_face) {
        append(by_face, each);
    }
    site.queue->write(by_face_, 4 * static_cast<Index>(inputs.first), by_face);
}

template <class Real>
void Edges<Real>::give(Site& site,
                       const std::function<std::array<double, 2>(std::size_t)>& extras) {
    for (std::size_t row = 1; row * columns < rule_table_.size(); ++row) {
        std::ranges::copy(extras(row - 1), &rule_table_[(row * columns) + first_extra]);
    }
    site.queue->write(by_rule_, 0, rule_table_);
}

template <class Real>
double Edges<Real>::entering_rate(Site& site, const OpenFaces<Real>& boundaries,
                                  const Water<Real>& water, double gravity, double from,
                                  double to) {
    const auto enters = [](const auto& its) { return its.admits_water && !its.shares_total; };
    if (empty() || std::ranges::none_of(boundaries.rules(), [&](const Rule& rule) {
            return rule.condition->face_state != nullptr && enters(*rule.condition);
        })) {
        return 0;
    }
    follow(site, boundaries);
    set_inputs(site, boundaries, boundaries.entering_inputs(from, to));
    site.queue->write(fastest_, 0, std::array{0.0});
    const Tape tape;
    launch(site, boundaries, water, gravity, "entering_rate",
           [&](Kernel& kernel, const RecordedFace<Real>& face) {
               kernel.only_in_cells(face.is_own() && face.is_open() && enters(face.kind));
               const auto state = face.state_at(face.water(), face.site(), enters);
               kernel.raise(fastest_,
                            boundaries::wave_speed(state, face.gravity()) / face.spacing());
           });
    return site.queue->read_first(fastest_);
}

template <class Real>
std::vector<double> Edges<Real>::speeds_by_rule(Site& site, const OpenFaces<Real>& boundaries,
                                                const Water<Real>& water) const {
    std::vector<double> speeds(2 * boundaries.rules().size());
    const std::size_t groups = (size() / lanes_in_tile) + 1;
    const Buffer<double> sums = site.list<double>("speeds", speeds.size() * groups);
    std::vector<double> parts(sums.size);
    site.queue->write(sums, 0, parts);
    for (std::size_t rule = 0; rule < boundaries.rules().size(); ++rule) {
        const Tape tape;
        launch(site, boundaries, water, 0, "edge_speeds",
               [&](Kernel& kernel, const RecordedFace<Real>& face) {
                   kernel.only_in_cells(face.is_counted() && face.has_rule(rule));
                   const Value<double> u = face.out() * face.by_axis([&](Axis axis) {
                       return site.reading(axis == Axis::x ? water.face_u
                                                           : water.face_v)[face.face_place()];
                   });
                   kernel.add_by_tile(sums, static_cast<Index>(2 * rule * groups),
                                      staggered::coarse(max(-u, 0.0)));
                   kernel.add_by_tile(sums, static_cast<Index>(((2 * rule) + 1) * groups),
                                      staggered::coarse(max(u, 0.0)));
               });
    }
    site.queue->read(sums, 0, parts);
    for (std::size_t k = 0; k < parts.size(); ++k) {
        speeds[k / groups] += parts[k];
    }
    return speeds;
}

template <class Real>
void Edges<Real>::share_passing(Site& site, const OpenFaces<Real>& boundaries) const {
    if (has_halo_faces(site.strip) && boundaries.has_sea()) {
        std::vector<double> passing(passing_.size);
        site.queue->read(passing_, 0, passing);
        for (std::size_t n = 0; n < passing.size(); ++n) {
            boundaries.faces()[n].passing = passing[n];
        }
        boundaries.share_passing();
        site.queue->write(passing_, 0, each_face(boundaries, &OpenFace::passing));
    }
}

template <class Real>
void Edges<Real>::end_step(Site& site, OpenFaces<Real>& boundaries, const Water<Real>& water,
                           double gravity, double dt) const {
    if (!boundaries.has_swell()) {
        return;
    }
    using W = Value<double>;
    const Tape tape;
    launch(site, boundaries, water, gravity, "swell",
           [&](Kernel& kernel, const RecordedFace<Real>& face) {
               kernel.only_in_cells(face.is_own());
               const W side = face.by_axis([&](Axis axis) {
                   return W(Varying(OpenFaces<Real>::side_length(site.strip.grid, axis)));
               });
               face.put_swell(kernel, boundaries::next_swell<W>(
                                          face.kind, face.site(), face.water(),
                                          {Varying(dt), face.passing(), 0, face.spacing(), side}));
           });
    if (has_halo_faces(site.strip)) {
        fetch_swell(site, boundaries);
        boundaries.share_swell();
        site.queue->write(swell_, 0, each_face(boundaries, &OpenFace::swell));
    }
}

template <class Real>
void Edges<Real>::fetch_swell(Site& site, OpenFaces<Real>& boundaries) const {
    if (boundaries.has_swell()) {
        std::vector<double> swell(swell_.size);
        site.queue->read(swell_, 0, swell);
        boundaries.set_swell(swell);
    }
}

template class Edges<float>;
template class Edges<double>;

}  // namespace thalweg::device
