// The kernels treat every boundary as a wall, and these correct the open faces. Each takes the
// surroundings of one, as an `Inside` has them, or their values in a device's kernel.
#pragma once

#include "shallow_water/staggered/held_levels.hpp"
#include "shallow_water/staggered/rows.hpp"

namespace thalweg::staggered::open_face {

using namespace scalar;  // NOLINT(google-build-using-namespace)
using boundaries::choose;

/// What the opposite face gains in half a step.
template <class At, class W = At::W>
inline W half_gain(const At& at) {
    return W{at.face(Along::half_u, -1)} - at.face(Along::u, -1);
}

/// How far a face on the open sea speeds up as the one opposite does. That is second order, and so
/// reflects far less than their mean; but it would not let a fast flow through.
template <class At, class W = At::W>
inline W following(const At& at) {
    const W h = at.cell(Cell::h);
    const auto follows = at.kind.keeps_far_field && !at.is_plain() &&
                         at.face(Along::regime, -1) >= 0 && h > dry_depth;
    if (!any(follows)) {
        return 0;
    }
    const W u = at.face(Along::half_u, -1);
    return select(follows, between(1.5 - (2 * u * u / (at.gravity() * h)), 0.0, 1.0), 0);
}

/// Gives an open face its flux, from its cell's state half a step on.
template <class At, class W = At::W>
void apply_flux(const At& at, const BasicToll<W>& toll) {
    using State = BasicFaceState<W>;
    const W out = at.out();
    const W g = at.gravity();
    const W ratio = at.dt() / at.spacing();
    const auto& kind = at.kind;
    const auto half_depth = [&](Index k) { return at.cell(Cell::h, k) + at.cell(Cell::rise, k); };
    const W h = half_depth(0);
    const W bed_jump = at.cell(Cell::bed) - at.cell(Cell::bed, -1);
    const auto alone = isnan(bed_jump);
    const auto smooth = !alone && at.face(Along::regime, -1) >= 0;
    W opposite = select(alone, at.face(Along::u, -1), at.face(Along::half_u, -1));
    // The surface goes on at its slope. So does the bed under a flow, but not under still water.
    const W old_u = out * at.face(Along::u);
    W level_jump = select(smooth, bed_jump + (h - half_depth(-1)), 0);
    // A held level absorbs no energy, so it must make none: the face has only its own inertia, and
    // the surface may only fall along the flow.
    const auto held = kind.holds_level && !kind.keeps_far_field && out * opposite <= sqrt(g * h);
    level_jump = select(held && (level_jump * old_u >= 0 || at.is_ragged()), 0, level_jump);
    const W bed_rise =
        select(smooth, between(2 * level_jump, min(bed_jump, 0.0), max(bed_jump, 0.0)) / 2, 0);
    if (const auto stepped = !smooth && !alone; any(stepped)) {
        // What comes over a step or in a film spreads through the cell's depth.
        const W spread = at.face(Along::mass, -1) / (ratio * max(h, dry_depth));
        opposite = select(stepped, between(spread, -abs(opposite), abs(opposite)), opposite);
    }
    State inside;
    if (any(h > dry_depth)) {
        inside.h = h + between((level_jump / 2) - bed_rise, -h / 4, h / 4);
        const W own = old_u * h / inside.h;
        inside.u = select(held, own, (old_u + (out * opposite)) / 2);
        const W share = following(at);
        inside.u = select(share > 0, inside.u + (share * (own + (out * half_gain(at)) - inside.u)),
                          inside.u);
        inside = choose(h > dry_depth, inside, {});
    }
    const W entering = min(old_u, 0.0);
    const W drawdown = toll.paid * entering * entering / (2 * g);
    const W passing =
        at.is_planar() ? (at.across(Along::old_mass, 0) - at.across(Along::old_mass, 1)) / 2 : 0;
    State state = at.state(inside, bed_rise + drawdown, passing);
    if (const auto calm = held && 2 * inside.h > state.h && state.u * state.u < 0.999 * g * state.h;
        any(calm)) {
        // A corner has two such faces, so each answers by half. On a ragged rim, a current that
        // comes in and goes out again is also damped.
        const W damping = select(at.is_ragged(), 0.15 * toll.recirculating, 0);
        state = choose(calm, {inside.h, (state.u + inside.u) / (2 * (1 + damping))}, state);
    }
    if (const auto leaves = smooth && out * opposite > 0 && !kind.shares_total; any(leaves)) {
        const W most = abs(opposite) / 4;
        const W going_on =
            out *
            (opposite + between<W>(at.face(Along::u, -1) - at.face(Along::u, -2), -most, most));
        // Supercritical outflow hears nothing from outside.
        const auto shoots = state.u == inside.u && state.u > sqrt(g * state.h);
        state.u = select(leaves && shoots, going_on, state.u);
        if (const auto brink = leaves && !shoots && level_jump < 0 && !kind.admits_water;
            any(brink)) {
            // A brink steepens the last half cell by less than the depth, and friction goes as u².
            const W fastest = going_on * sqrt(1 - (h / level_jump));
            state =
                choose(brink && state.h * state.u > inside.h * fastest, {inside.h, fastest}, state);
        }
    }
    const W discharge = out * state.h * state.u;
    at.set(Along::mass, ratio * discharge);
    // The next step takes the face to be as deep as its cell.
    const W fastest = max(abs(state.u), sqrt(g * state.h));
    at.set(Along::half_u, between(discharge / max(h, dry_depth), -fastest, fastest));
}

/// The step's gain in the velocity along an open face, from the water that enters with another.
template <class At, class W = At::W>
inline W entering_push(const At& at) {
    const W entered = -at.out() * at.face(Along::mass);
    if (!any(entered > 0)) {
        return 0;
    }
    const W v = select(at.kind.keeps_far_field, at.site().far_field.v, 0);
    return select(entered > 0,
                  entered / max(at.cell(Cell::new_h), entered) *
                      (v - ((at.across(Along::u, 0) + at.across(Along::u, 1)) / 2)),
                  0);
}

/// An open face ends the step with the velocity that it had midway, and any gain that it follows.
template <class At, class W = At::W>
void keep_velocity(const At& at) {
    const W mass = at.face(Along::mass);
    const W share = select(mass != 0, following(at), 0);
    const W gain = select(share > 0, share * half_gain(at), 0);
    at.set(Along::new_u, select(mass != 0, at.face(Along::half_u) + gain, 0));
    at.set(Along::new_discharge, (mass * at.spacing() / at.dt()) + (gain * at.cell(Cell::h)));
}

}  // namespace thalweg::staggered::open_face
