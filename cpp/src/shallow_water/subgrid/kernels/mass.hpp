// The water's part of a step: what crosses each face, and the level that each cell then has.
#pragma once

#include <limits>

#include "shallow_water/subgrid/kernels/section.hpp"

namespace thalweg::subgrid {

/// The share of a cell's ground that is under its pool.
template <class V>
V submerged(const Rows<Scalar<V>>& rows, Index i) {
    const V extent = max(load_floats<V>(rows.extent + i), constant<V>(1e-12));
    return where(load<V>(rows.depth + i) > constant<V>(0),
                 min(load<V>(rows.wet + i) / extent, constant<V>(1)));
}

/// The share of its depth that a film sheds in a second. It lies on the ground that is not
/// submerged.
template <class V>
V shedding(const Rows<Scalar<V>>& rows, Index i, V film) {
    const V bare = max(constant<V>(1) - submerged<V>(rows, i), constant<V>(1e-3));
    const V depth = max(film / bare, constant<V>(1e-20));
    return load_floats<V>(rows.film_rate + i) * depth * rough_inverse_cube_root(depth) / bare;
}

/// Of what a film sheds, the share that a pool does not catch on its way to a neighbour.
template <class V>
V uncaught(const Rows<Scalar<V>>& rows, Index i) {
    const V under = submerged<V>(rows, i);
    return constant<V>(1) - (under * under);
}

/// The share of the hollows' room that the pool has not drowned.
template <class V>
V undrowned(const Rows<Scalar<V>>& rows, Index i) {
    const Table<V, Hollows> hollows(rows.hollows, i);
    const V brim = hollows[Hollows::brim];
    return clamp((brim - load<V>(rows.depth + i)) *
                     rough_reciprocal(max(brim - hollows[Hollows::floor], constant<V>(1e-6))),
                 constant<V>(0), constant<V>(1));
}

/// The share of what a film sheds that goes to the neighbours.
template <class V>
V passed_on(const Rows<Scalar<V>>& rows, Index i) {
    const auto share = [&](int side) { return load_floats<V>(rows.film_shares[side] + i); };
    return uncaught<V>(rows, i) * ((share(0) + share(1)) + (share(2) + share(3)));
}

/// Finds the share of each cell's outflow that it can give, so that no depth goes negative. Films
/// shed their water here, and `shed` keeps what is to be shared among the neighbours.
template <class V>
[[gnu::flatten]] void limit_outflow(const StepFor<V>& step, const Rows<Scalar<V>>& planes,
                                    Span span) {
    const auto rows = planes;
    const V one = constant<V>(1);
    const V dt = constant<V>(step.dt);
    const std::array ratio{constant<V>(step.dt / step.spacing[0]),
                           constant<V>(step.dt / step.spacing[1])};
    // Rounding in the scaled fluxes must not add up to more than the depth.
    const V nearly_one = constant<V>(1 - (8 * std::numeric_limits<Scalar<V>>::epsilon()));
    for (Index i = span.begin; i < span.end; i += lanes<V>) {
        const auto leaving = [&](int axis, Index apart) {
            const auto flow = [&](Index at, Index beyond) {
                return where(is_number(load<V>(rows.ground + beyond)),
                             load<V>(rows.next_u[axis] + at) * load<V>(rows.next_area[axis] + at));
            };
            return ratio[axis] *
                   (positive_part(flow(i + apart, i + apart)) - negative_part(flow(i, i - apart)));
        };
        V pool = load<V>(rows.cells.h + i);
        if (rows.film != nullptr) {
            const Table<V, Hollows> hollows(rows.hollows, i);
            const V film = min(load<V>(rows.film + i), pool);
            const V was_held = min(load<V>(rows.held + i), film);
            const V running = film - was_held;
            const V shed = where(running > constant<V>(0),
                                 running * min(dt * shedding(rows, i, running), one));
            const V caught =
                shed * min(hollows[Hollows::catchment], positive_part(one - passed_on<V>(rows, i)));
            const V held = min(was_held + caught, undrowned<V>(rows, i) * hollows[Hollows::room]);
            pool -= film;
            put(rows.held + i, held);
            put(rows.film + i, (running - shed) + held);
            put(rows.shed + i, nearly_one * uncaught<V>(rows, i) * shed);
        }
        const V outgoing = leaving(0, 1) + leaving(1, rows.stride);
        const auto overdrawn = outgoing > pool;
        put(rows.allowed + i,
            any(overdrawn) ? select(overdrawn, nearly_one * pool / outgoing, one) : one);
    }
}

/// Moves the water, and keeps each cell's low faces. Those on the perimeter only report what a
/// boundary has moved.
template <class V>
[[gnu::flatten]] void move_water(const StepFor<V>& numbers, const Rows<Scalar<V>>& planes,
                                 Span span) {
    const auto step = numbers;
    const auto rows = planes;
    const V zero = constant<V>(0);
    const V dry = constant<V>(step.dry_depth);
    for (Index i = span.begin; i < span.end; i += lanes<V>) {
        const V h = load<V>(rows.cells.h + i);
        const V pool = load<V>(rows.pool + i);
        const auto inside = is_number(load<V>(rows.cells.bed + i));
        // What comes down from above the hollows, and so through those in the stream's bed.
        V streamed = zero;
        const V floor =
            load<V>(rows.ground + i) + Table<V, Hollows>(rows.hollows, i)[Hollows::floor];
        const auto along = [&](int axis, Index apart, Scalar<V>* centred) {
            struct Crossing {
                V u, area, moved;
            };
            const auto face = [&](Index at) {
                const V u = load<V>(rows.next_u[axis] + at);
                const auto inner =
                    is_number(load<V>(rows.ground + at - apart) + load<V>(rows.ground + at));
                const V allowed = select(u > zero, load<V>(rows.allowed + at - apart),
                                         load<V>(rows.allowed + at));
                const V area = load<V>(rows.next_area[axis] + at) *
                               select(inner & (u != zero), allowed, constant<V>(1));
                return Crossing{u, area, where(inner, u * area)};
            };
            const Crossing low = face(i);
            const Crossing high = face(i + apart);
            put(rows.u[axis] + i, low.u);
            put(rows.area[axis] + i, low.area);
            // The mean over the faces' areas, which follows a stream round a corner; but a pond
            // that a stream feeds is slow.
            const V areas = low.area + high.area;
            const V mean = ((low.u * low.area) + (high.u * high.area)) /
                           max(max(areas, (pool + pool) - areas), dry);
            put(centred + i, where(inside & (mean != zero), mean));
            const V ratio = constant<V>(step.dt / step.spacing[axis]);
            streamed +=
                ratio *
                (where(load<V>(rows.ground + i - apart) > floor, positive_part(low.moved)) -
                 where(load<V>(rows.ground + i + apart) > floor, negative_part(high.moved)));
            return ratio * (low.moved - high.moved);
        };
        V gain = along(0, 1, rows.cells.u) + along(1, rows.stride, rows.cells.v);
        if (rows.film != nullptr) {
            const auto sent = [&](int side, Index from) {
                return load<V>(rows.shed + from) * load_floats<V>(rows.film_shares[side] + from);
            };
            const V came = (sent(1, i - 1) + sent(0, i + 1)) +
                           (sent(3, i - rows.stride) + sent(2, i + rows.stride));
            gain += came - ((sent(0, i) + sent(1, i)) + (sent(2, i) + sent(3, i)));
            const V held = load<V>(rows.held + i);
            const V room =
                undrowned<V>(rows, i) * Table<V, Hollows>(rows.hollows, i)[Hollows::stream_room];
            const V caught = min(streamed, positive_part(room - held));
            put(rows.held + i, held + caught);
            put(rows.film + i, where(inside, load<V>(rows.film + i) + (came + caught)));
        }
        put(rows.cells.h + i, where(inside, positive_part(add_dithered(h, gain, step.dither))));
    }
}

template <class V>
[[gnu::flatten]] void share_exchange(const Rows<Scalar<V>>& planes, Scalar<V>* amounts, Span span) {
    const auto rows = planes;
    for (Index i = span.begin; i < span.end; i += lanes<V>) {
        const V wanted = where(is_number(load<V>(rows.cells.bed + i)), load<V>(amounts + i));
        const V on_pool = submerged<V>(rows, i) * wanted;
        V on_film = constant<V>(0);
        if (rows.film != nullptr) {
            const V film = load<V>(rows.film + i);
            const V held = load<V>(rows.held + i);
            const Table<V, Hollows> hollows(rows.hollows, i);
            const V hollow_share =
                min(hollows[Hollows::room] /
                        max(hollows[Hollows::brim] - hollows[Hollows::floor], constant<V>(1e-6)),
                    constant<V>(1));
            const V on_running = max(wanted - on_pool, negative_part(held - film));
            const V on_held = max(hollow_share * ((wanted - on_pool) - on_running), -held);
            on_film = on_running + on_held;
            put(rows.held + i, held + on_held);
            put(rows.film + i, film + on_film);
        }
        put(amounts + i, select(wanted > constant<V>(0), wanted, on_pool + on_film));
    }
}

template <class V>
[[gnu::flatten]] Wide<V> find_levels(const StepFor<V>& numbers, const Rows<Scalar<V>>& planes,
                                     Blocks<V>* wet_blocks, Span span) {
    const auto step = numbers;
    const auto rows = planes;
    const V zero = constant<V>(0);
    const V dry = constant<V>(step.dry_depth);
    const V g = constant<V>(step.gravity);
    V fastest = zero;
    V faults = zero;  // turns NaN at the first one
    for (Index block = span.begin / block_size; block < span.end / block_size; ++block) {
        V stirred = zero;
        for (Index i = block * block_size; i < (block + 1) * block_size; i += lanes<V>) {
            const V h = load<V>(rows.cells.h + i);
            const V film = rows.film != nullptr ? min(load<V>(rows.film + i), h) : zero;
            const V running =
                rows.film != nullptr ? positive_part(film - load<V>(rows.held + i)) : zero;
            const V pool = h - film;
            const V volume = max(pool + load<V>(rows.bias + i), constant<V>(0.25) * pool);
            const Table<V, Storage> table(rows.storage, i);
            V gain = table[Storage::gain];
            V depth = table[Storage::base] + (gain * volume);
            for (Index m = 1; m < Storage::lines; ++m) {
                const V slope = table[Storage::gain + m];
                const V line = table[Storage::base + m] + (slope * volume);
                gain = select(line < depth, slope, gain);
                depth = min(line, depth);
            }
            // What rounding leaves between a film and its cell's water is no pool.
            const auto pooled = pool > constant<V>(1e-6) * film;
            put(rows.pool + i, pool);
            put(rows.depth + i, where(pooled, depth));
            put(rows.wet + i, constant<V>(1) / gain);
            const V u = where(pool > dry, load<V>(rows.cells.u + i));
            const V v = where(pool > dry, load<V>(rows.cells.v + i));
            put(rows.cells.u + i, u);
            put(rows.cells.v + i, v);
            const V flow = (constant<V>(step.wave_length / step.spacing[0]) * abs(u)) +
                           (constant<V>(step.wave_length / step.spacing[1]) * abs(v));
            const V waves = sqrt(g * ((pool * gain) + running));
            fastest = max(fastest, flow + max(waves, constant<V>(2.0 / 3) * flow));
            V moving = (abs(load<V>(rows.u[0] + i)) + abs(load<V>(rows.u[1] + i))) +
                       (load<V>(rows.area[0] + i) + load<V>(rows.area[1] + i));
            if (rows.film != nullptr) {
                // Without friction a film would have no limit to its speed.
                const V kinematic = min(constant<V>(5.0 / 3 * step.wave_length) *
                                            passed_on<V>(rows, i) * shedding(rows, i, running),
                                        constant<V>(10) * rough_sqrt(g * max(running, dry)));
                fastest = max(fastest, where(running > zero, kinematic));
                moving += load<V>(rows.shed + i);
            }
            if (rows.fresh != nullptr) {
                moving += load<V>(rows.fresh + i);
            }
            stirred += h + moving;
            faults += zero * (waves + flow + moving);
        }
        mark_block(wet_blocks, block, stirred);
    }
    return unless_faulty(faults, largest(fastest));
}

}  // namespace thalweg::subgrid
