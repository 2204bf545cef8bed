#include "shallow_water/bodies_in_water.hpp"

#include "bodies/spread.hpp"
#include "bodies/water_fit.hpp"
#include "core/float_mode.hpp"
#include "core/team.hpp"

namespace thalweg {

namespace {

constexpr std::size_t bodies_per_thread = 8;
/// The pressure runs this many steps ahead of the surface. One that lagged would feed waves.
constexpr double lead = 1.5;

/// A body's cells are many short stretches of cold memory, which are best asked for all at once.
/// Unless this is inlined, GCC finds that it has no effect and drops it.
template <class Real>
[[gnu::always_inline]] inline void prefetch(std::initializer_list<const Plane<Real>*> planes,
                                            const Grid& grid, Span rows, Span columns) {
    constexpr Index line = 64 / sizeof(Real);
    rows = rows.within({0, grid.rows});
    columns = columns.within({0, grid.columns});
    for (const Plane<Real>* plane : planes) {
        for (Index j = rows.begin; j < rows.end; ++j) {
            for (Index i = columns.begin / line * line; i < columns.end; i += line) {
                __builtin_prefetch(plane->row(j) + i);
            }
        }
    }
}

}  // namespace

template <class Real>
BodiesInWater<Real> BodiesInWater<Real>::without_tracks() const {
    BodiesInWater copy(gravity_);
    copy.bodies_ = bodies_;
    copy.ground_ = ground_;
    copy.occupied_ = occupied_;
    copy.loaded_ = loaded_;
    copy.scratch_ = scratch_;
    copy.tracks_.stop();
    return copy;
}

template <class Real>
void BodiesInWater<Real>::follow_ground(const Water<Real>& water) {
    const Strip& strip = water.strip;
    std::vector<double> bed;
    bed.reserve(strip.cells());
    strip.each_cell([&](Index j, Index i) { bed.push_back(water.elevation(j, i)); });
    ground_ = Ground(strip.grid, std::move(bed), strip.wraps_x, strip.wraps_y);
}

template <class Real>
void BodiesInWater<Real>::add(const std::vector<Body>& bodies, Water<Real>& water,
                              const Clock& clock) {
    const Strip& strip = water.strip;
    if (bodies.empty()) {
        return;
    }
    if (strip.grid.dimensions != 2 || strip.rows() != strip.grid.rows) {
        throw std::invalid_argument("bodies need a 2-D grid, all of it on one rank");
    }
    if (empty()) {
        follow_ground(water);
    }
    std::vector<RigidBody> created;
    created.reserve(bodies.size());
    for (const Body& body : bodies) {
        created.push_back(RigidBodies::create(body, ground_, clock.time));
    }
    if (water.displaced.empty()) {
        water.displaced = Plane<Real>(strip);
        scratch_ = Plane<Real>(process_scratch_rows + 1, strip.columns());
    }
    if (water.unloaded_bed.empty()) {
        water.unloaded_bed = water.bed;
    }
    for (RigidBody& rigid : created) {
        rigid.water = sense(rigid, water);
        bodies_.add(std::move(rigid), ground_);
        tracks_.begin(bodies_.all(), clock.time);
    }
}

template <class Real>
Ambient BodiesInWater<Real>::sense(const RigidBody& rigid, const Water<Real>& water) const {
    const Vec3 centre = rigid.state.motion.position;
    WaterFit fit(rigid.hull(), ground_.grid());
    const Span rows = ground_.rows_near(centre.y, fit.reach().y);
    const Span columns = ground_.columns_near(centre.x, fit.reach().x);
    prefetch<Real>({&water.h, &water.u, &water.v, &water.unloaded_bed, &water.displaced},
                   ground_.grid(), rows, columns);
    for (Index row = rows.begin; row < rows.end; ++row) {
        const Index j = ground_.own_row(row);
        for (Index column = columns.begin; column < columns.end && j >= 0; ++column) {
            const Index i = ground_.own_column(column);
            if (i >= 0 && water.h(j, i) > static_cast<Real>(dry_depth)) {
                fit.add({ground_.x_of(column) - centre.x, ground_.y_of(row) - centre.y,
                         water.level(j, i) - centre.z},
                        water.h(j, i), water.displaced(j, i), {water.u(j, i), water.v(j, i), 0});
            }
        }
    }
    Ambient ambient = fit.ambient(rigid.state.displacement);
    ambient.unlifted_level += centre.z;
    ambient.surface.height += centre.z;
    if (ambient.is_wet && !water.drag.empty() && ground_.holds(centre)) {
        const Real drag = water.drag_row(ground_.own_row(
            ground_.row_at(centre.y)))[ground_.own_column(ground_.column_at(centre.x))];
        const double slowing =
            drag * length(ambient.velocity) / (fit.depth() * std::cbrt(fit.depth()));
        // In a film it is far stiffer than any slope that could balance it.
        ambient.acceleration =
            -std::min(slowing, gravity_ / (2 * length(ambient.velocity))) * ambient.velocity;
    }
    return ambient;
}

/// The step's gain in the water's velocity from forcing, at a place.
template <class Real>
Vec3 BodiesInWater<Real>::pushed(Vec3 place, const StepContext<Real>& step) {
    if (!ground_.holds(place)) {
        return {};
    }
    const Index j = ground_.own_row(ground_.row_at(place.y));
    const Index i = ground_.own_column(ground_.column_at(place.x));
    Row<Real> row{
        j, j, {i, i + 1}, step.water.cells(j), {scratch_.row(1), scratch_.row(2), scratch_.row(3)}};
    const auto gain = [&](Axis axis) -> double {
        return step.processes.momentum_source(axis, row, scratch_.row(0)) ? scratch_(0, i) : 0;
    };
    const double east = gain(Axis::x);
    std::swap(row.cells.u, row.cells.v);
    return {east, gain(Axis::y), 0};
}

template <class Real>
void BodiesInWater<Real>::take_step(const StepContext<Real>& step, const Clock& clock,
                                    double allowed, Team& team) {
    const FlushDenormals flush;
    Water<Real>& water = step.water;
    for (const OpenFace& open : step.boundaries.faces()) {
        if (water.strip.owns(open.face.row)) {
            ground_.set_open(open.face, open.is_open());
        }
    }
    const auto bodies = bodies_.all();
    const auto members = std::clamp<std::size_t>(bodies.size() / bodies_per_thread, 1,
                                                 static_cast<std::size_t>(team.limit()));
    team.run(static_cast<int>(members), [&](int member) {
        for (auto k = static_cast<std::size_t>(member); k < bodies.size(); k += members) {
            RigidBody& rigid = bodies[k];
            rigid.set_ambient(rigid.state.has_left ? Ambient{} : sense(rigid, water),
                              clock.last_step, allowed);
        }
    });
    for (RigidBody& rigid : bodies) {
        rigid.water.acceleration += (1 / step.dt) * pushed(rigid.state.motion.position, step);
    }
    bodies_.advance(ground_, clock.time, step.end);
    check(clock.time);

    // The water's step feels the mean of the bodies' old and new places.
    for (const auto [j, i] : loaded_) {
        water.bed(j, i) = water.unloaded_bed(j, i);
    }
    for (Index row = 0; row < water.strip.rows(); ++row) {
        step.processes.add_pressure_head({row, row, {0, water.strip.columns()}}, water.unloaded_bed,
                                         water.bed);
    }
    for (const auto [j, i] : occupied_) {
        water.bed(j, i) += std::exchange(water.displaced(j, i), Real{0}) / 2;
    }
    std::swap(loaded_, occupied_);
    occupied_.clear();
    for (RigidBody& rigid : bodies_.all()) {
        rigid.extrapolate(lead * allowed);
        displace(rigid, water, step.dt);
    }
    loaded_.insert(loaded_.end(), occupied_.begin(), occupied_.end());
    tracks_.record(bodies, clock.steps + 1, step.end);
}

template <class Real>
void BodiesInWater<Real>::displace(RigidBody& rigid, Water<Real>& water, double dt) {
    const Hull hull = rigid.hull();
    const Motion& motion = rigid.state.motion;
    rigid.water.is_wet = rigid.water.is_wet && !rigid.state.has_left;
    const auto [wet, waterline] = rigid.immersion(hull);
    rigid.state.displacement = wet.volume;
    if (wet.volume == 0) {
        return;
    }
    const auto [rows, columns] = spread(hull, motion.position, waterline, wet, ground_, patch_);
    prefetch<Real>({&water.h, &water.u, &water.v, &water.bed, &water.displaced}, ground_.grid(),
                   rows, columns);
    auto next = patch_.begin();
    for (Index row = rows.begin; row < rows.end; ++row) {
        for (Index column = columns.begin; column < columns.end; ++column) {
            const double thickness = *next++;
            // An open boundary must see the whole depth in its cell.
            if (thickness == 0 || ground_.has_exit(row, column)) {
                continue;
            }
            const Index j = ground_.own_row(row);
            const Index i = ground_.own_column(column);
            water.displaced(j, i) += static_cast<Real>(thickness);
            water.bed(j, i) += static_cast<Real>(thickness / 2);
            occupied_.push_back({j, i});
            if (water.h(j, i) > static_cast<Real>(dry_depth)) {
                const Vec3 arm = Vec3{ground_.x_of(column), ground_.y_of(row), 0} - motion.position;
                const Vec3 own = motion.velocity + cross(motion.spin.z * upward, arm);
                const double dragged = rigid.drag_rate * dt * thickness;
                const double share = dragged / (dragged + water.h(j, i));
                water.add_velocity(j, i, share * (own.x - water.u(j, i)),
                                   share * (own.y - water.v(j, i)));
            }
        }
    }
}

template <class Real>
std::vector<BodyState> BodiesInWater<Real>::states() const {
    std::vector<BodyState> states;
    for (const RigidBody& rigid : bodies_.all()) {
        states.push_back(rigid.state);
    }
    return states;
}

template <class Real>
void BodiesInWater<Real>::declare(State& state, const Water<Real>& water) {
    if (empty()) {
        return;
    }
    const std::size_t size = RigidBodies::saved_width * bodies_.all().size();
    state.add(
        "bodies", EntryLayout::replicated, 1, [&] { return bodies_.saved(); },
        [&](const auto&) { bodies_.restore(checkpoint_entry(*state.restoring, "bodies", size)); });
    double stride = tracks_.stride();
    state.add("track_stride", {&stride});
    state.add(
        "tracks", EntryLayout::replicated, track_width, [&] { return tracks_.rows(); },
        [&](const auto& rows) { tracks_.restore(rows, stride); });
    if (state.restoring == nullptr) {
        return;
    }
    for (const RigidBody& rigid : bodies_.all()) {
        const auto& [motion, displacement, has_left] = rigid.state;
        if (!has_left && !rigid.is_guided() && !ground_.holds(motion.position)) {
            throw std::invalid_argument("the checkpoint has a body outside the domain");
        }
    }
    occupied_.clear();
    water.strip.each_cell([&](Index j, Index i) {
        if (water.displaced(j, i) != 0) {
            occupied_.push_back({j, i});
        }
    });
}

template class BodiesInWater<float>;
template class BodiesInWater<double>;

}  // namespace thalweg
