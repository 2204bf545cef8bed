#pragma once

#include "core/block_mask.hpp"
#include "core/ledger.hpp"
#include "core/water.hpp"
#include "shallow_water/subgrid/kernels/rows.hpp"
#include "shallow_water/subgrid/pools.hpp"
#include "shallow_water/subgrid/strips.hpp"
#include "shallow_water/subgrid/tables/tables.hpp"
#include "shallow_water/tracers/tracers.hpp"

namespace thalweg::subgrid {

/// The water on the model's own cells. `water.h` is a cell's volume over a whole cell's area, so
/// forcing, tracers and the ledger treat it as a depth, and `water.bed` is its lowest point.
template <class Real>
struct Flow : Pools<Flow<Real>, Real> {
    Flow(std::shared_ptr<const Tables> built, std::shared_ptr<const Strips> shares)
        : tables(std::move(built)),
          strips(std::move(shares)),
          water({.grid = grid(), .owned = {0, grid().rows}, .halo = stencil}),
          ledger(water.strip),
          ground(plane_for(grid(), outside_domain<Real>)),
          stirred(grid().rows, grid().columns) {
        for (Plane<Real>* plane :
             {&pool, &depth, &wet, &bias, &allowed, u.data(), &u[1], area.data(), &area[1],
              next_u.data(), &next_u[1], next_area.data(), &next_area[1]}) {
            *plane = plane_for<Real>(grid());
        }
        water.make_carry();
    }

    [[nodiscard]] const Grid& grid() const { return tables->ground.cells; }
    [[nodiscard]] bool has(Place cell) const {
        return area_of(grid()).contains(cell) && tables->has(cell);
    }
    /// The cell itself, or across an edge that wraps.
    [[nodiscard]] Place around(Place cell) const {
        return {water.strip.wraps_y ? wrapped(cell.row, grid().rows) : cell.row,
                water.strip.wraps_x ? wrapped(cell.column, grid().columns) : cell.column};
    }

    /// Adds to a cell's pool, or takes from it. concentration(k) gives each tracer's in a gain.
    template <class Concentration>
    void add(Place cell, double amount, Concentration concentration) {
        const auto [j, i] = cell;
        const double share = add_water(water.h(j, i), water.carry(j, i), amount);
        for (std::size_t k = 0; k < tracers.size() && amount > 0; ++k) {
            Real& c = tracers.concentration(k)(j, i);
            c = blended(c, share, concentration(k));
        }
        stirred.mark(j, {i, i + 1});
    }
    void take(Place cell, double amount) {
        add(cell, -amount, [](std::size_t) { return 0.0; });
    }
    void move(Place from, Place to, double amount) {
        add(to, amount,
            [&](std::size_t k) { return double{tracers.concentration(k)(from.row, from.column)}; });
        take(from, amount);
    }

    void make_film() {
        if (film.empty()) {
            film = plane_for<Real>(grid());
            held = plane_for<Real>(grid());
            shed = plane_for<Real>(grid());
        }
    }
    /// Takes tables that wrap otherwise.
    void set_wrapping(std::shared_ptr<const Tables> rejoined) {
        tables = std::move(rejoined);
        water.set_wrapping(tables->strip.wraps_x, tables->strip.wraps_y);
        ground = plane_for(grid(), outside_domain<Real>);
        for (Plane<Real>* plane :
             {&pool, &depth, &fresh, &shed, u.data(), &u[1], area.data(), &area[1], next_u.data(),
              &next_u[1], next_area.data(), &next_area[1]}) {
            clear_ghosts(*plane, grid());
        }
    }
    void wrap(std::initializer_list<Plane<Real>*> planes) {
        for (Plane<Real>* plane : planes) {
            wrap_plane(*plane, water.strip);
        }
    }

    /// Takes from the neighbouring ranks all that the next step reads in the margins.
    void share_margins() {
        if (!strips->is_split()) {
            return;
        }
        std::vector<Strips::RowOf> planes{[this](Index row) {
            const auto words = static_cast<std::size_t>(
                (blocks_in(grid().columns) + BlockMask::word_bits - 1) / BlockMask::word_bits);
            return row < grid().rows ? std::as_writable_bytes(std::span(stirred.row(row), words))
                                     : std::span<std::byte>();
        }};
        for (Plane<Real>* plane : shared_planes()) {
            planes.push_back(strips->rows_of(*plane));
        }
        strips->share(planes);
        wrap_state();
    }
    [[nodiscard]] std::vector<Plane<Real>*> shared_planes() {
        std::vector planes{&water.h,      &water.u,      &water.v,   &water.carry,
                           &bias,         next_u.data(), &next_u[1], next_area.data(),
                           &next_area[1], &film,         &held,      &shed};
        std::ranges::copy(wrapped_state(), std::back_inserter(planes));
        for (auto& field : tracers.fields()) {
            planes.push_back(&field.c);
        }
        return planes;
    }
    /// The state that a step reads in the ghost cells.
    [[nodiscard]] std::array<Plane<Real>*, 8> wrapped_state() {
        return {&pool, &depth, &wet, &fresh, u.data(), &u[1], area.data(), &area[1]};
    }
    void wrap_state() {
        for (Plane<Real>* plane : wrapped_state()) {
            wrap_plane(*plane, water.strip);
        }
    }

    /// All that `pond_of` reads.
    [[nodiscard]] std::vector<const Plane<Real>*> pond_planes() const {
        return {&water.h, &water.u, &water.v, &pool,       &depth,
                &wet,     &film,    &held,    area.data(), &area[1]};
    }
    void fetch_ponds() const { std::ranges::for_each(pond_planes(), &Plane<Real>::fetch); }

    [[nodiscard]] Rows<Real> rows(Index j) {
        const auto row = [&](Plane<Real>& plane) { return plane.empty() ? nullptr : plane.row(j); };
        const auto& shares = tables->film_shares;
        return {.stride = ground.row(1) - ground.row(0),
                .cells = water.cells(j),
                .ground = row(ground),
                .pool = row(pool),
                .depth = row(depth),
                .wet = row(wet),
                .bias = row(bias),
                .allowed = row(allowed),
                .u = {row(u[0]), row(u[1])},
                .area = {row(area[0]), row(area[1])},
                .next_u = {row(next_u[0]), row(next_u[1])},
                .next_area = {row(next_area[0]), row(next_area[1])},
                .push = {row(push[0]), row(push[1])},
                .fresh = row(fresh),
                .film = row(film),
                .held = row(held),
                .shed = row(shed),
                .storage = tables->storage.row(j),
                .hollows = tables->hollows.row(j),
                .sections = {tables->sections[0].row(j), tables->sections[1].row(j)},
                .extent = tables->extent.row(j),
                .film_rate = tables->film_rate.row(j),
                .film_shares = {shares[0].row(j), shares[1].row(j), shares[2].row(j),
                                shares[3].row(j)}};
    }

    void declare(State& state) {
        water.declare(state);
        ledger.declare(state, "budget");
        tracers.declare(state, water.strip);
        if (state.brings("film")) {
            make_film();
        }
        if (state.brings("fresh")) {
            fresh = plane_for<Real>(grid());
        }
        state.add_derived(ground, pool, depth, wet, allowed, shed, next_u[0], next_u[1],
                          next_area[0], next_area[1], push[0], push[1]);
        state.add("level_bias", bias);
        state.add("face_u", u[0]);
        state.add("face_v", u[1]);
        state.add("face_area_x", area[0]);
        state.add("face_area_y", area[1]);
        state.add_if_there("film", film);
        state.add_if_there("held", held);
        state.add_if_there("fresh", fresh);
    }

    /// Copies of a model share them, so an edit makes new ones.
    std::shared_ptr<const Tables> tables;
    std::shared_ptr<const Strips> strips;
    Water<Real> water;
    Tracers<Real> tracers;
    Ledger ledger;

    /// `water.bed`, with ghost cells.
    Plane<Real> ground;
    /// A cell's water, less its film; the depth of that at its lowest point; its wet share.
    Plane<Real> pool;
    Plane<Real> depth;
    Plane<Real> wet;
    /// Added to a pool before its table is read, so that the level which it was given is exact.
    Plane<Real> bias;
    /// The share of its outflow that a cell can give.
    Plane<Real> allowed;
    /// For the faces of each axis: the velocity, and the wet area over the face's length.
    std::array<Plane<Real>, 2> u;
    std::array<Plane<Real>, 2> area;
    std::array<Plane<Real>, 2> next_u;
    std::array<Plane<Real>, 2> next_area;
    /// Each is empty until some forcing needs it: the step's gain in velocity; the water that came
    /// in the last step with no momentum; the film; the part of that which hollows hold; what the
    /// rest sheds towards the neighbours.
    std::array<Plane<Real>, 2> push;
    Plane<Real> fresh;
    Plane<Real> film;
    Plane<Real> held;
    Plane<Real> shed;
    /// The blocks with water or motion.
    BlockMask stirred;
};

}  // namespace thalweg::subgrid
