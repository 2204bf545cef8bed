#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "erosion/pipe_solver.hpp"

namespace thalweg::erosion {

PipeSolver::PipeSolver(const Grid& grid, const Strata& strata, CellValues manning,
                       const PipeSettings& settings)
    : PipeErosion(std::make_shared<Communicator>()),
      settings_(settings),
      layers_(grid, strata, settings.instruction_set),
      water_(layers_),
      drag_(layers_.property(manning, [](double n) { return n * n; })),
      depth_time_(layers_.plane()),
      clouds_(grid),
      ledger_(layers_.strip) {
    if (settings.slippage.enabled) {
        scour_ = layers_.plane();
    }
    double drop = 0;
    layers_.each_cell([&](Index j, Index i, std::size_t) {
        // std::max keeps its first argument when the second is NaN.
        drop = std::max(drop, std::abs(layers_.bed(j, i + 1) - layers_.bed(j, i)));
        drop = std::max(drop, std::abs(layers_.bed(j + 1, i) - layers_.bed(j, i)));
    });
    step_ceiling_ = starting_step_ =
        settings.cfl * grid.finest_spacing() / std::sqrt(gravity * drop);
}

std::unique_ptr<Erosion> PipeSolver::side_copy() const {
    return std::make_unique<PipeSolver>(*this);
}

void PipeSolver::set_boundaries(Boundaries boundaries) {
    check_rules(layers_.grid(), boundaries);
    const bool wrapped_before = layers_.strip.wraps_x || layers_.strip.wraps_y;
    layers_.set_wrapping(boundaries);
    if (wrapped_before) {
        PipeWater::each_plane(
            water_, [&](const auto&, Plane<double>& plane) { layers_.clear_margin(plane, 0); });
    }
    GhostCells ghost(std::move(boundaries.rules), layers_, communicator());
    ghost.match_sea(layers_, water_);
    ghost.inherit(ghosts_);
    ghosts_ = std::move(ghost);
    ghosts_.extend(drag_);
    layers_.wrap(drag_);
    ghosts_.open(clock().time, layers_, communicator());
}

void PipeSolver::set_depth(CellValues depth) {
    const double before = layers_.volume(water_.depth);
    bool changed = false;
    layers_.each_cell([&](Index j, Index i, std::size_t k) {
        const double value = layers_.value_at(depth, k);
        const double h = layers_.inside(j, i) && value > 0 ? value : 0;
        changed = std::exchange(water_.depth(j, i), h) != h || changed;
    });
    if (!changed) {
        return;
    }
    ledger_.edit(layers_.volume(water_.depth) - before);
    if (clock().steps == 0) {
        ghosts_.match_sea(layers_, water_);
    }
    step_ceiling_ = std::min(step_ceiling_, starting_step_);
    survey_all();
}

void PipeSolver::set_forcing(std::vector<Forcing> forcing, const CloudKinds& clouds) {
    CloudProcess changed = clouds_;
    changed.replace(clouds, clock().time);
    exchange_.replace(changed.with_rain(forcing), layers_);
    clouds_ = std::move(changed);
    forcing_ = std::move(forcing);
}

void PipeSolver::open_budget() {
    ledger_.open(layers_.volume(water_.depth));
}

Budget PipeSolver::budget() const {
    return ledger_.budget(layers_.volume(water_.depth));
}

SoilFlows PipeSolver::soil_flows() const {
    const double held = layers_.volume(water_.sediment);
    return {.suspended = settings_.transport ? held : 0,
            .outflow = soil_outflow_.value() * layers_.grid().cell_area(),
            .removed = settings_.transport ? 0 : held};
}

// The mean of what comes in and what goes out, over the depth. A cell that was emptied in the last
// step counts as holding the water that passed through it.
double PipeSolver::velocity(Axis axis, Index j, Index i) const {
    const PipeGeometry& geometry = layers_.geometry;
    double discharge = 0;
    double through = 0;
    for (std::size_t k = 0; k < pipes; ++k) {
        const Index along = axis == Axis::x ? pipe_east[k] : pipe_north[k];
        for (const Index back : {0, 1}) {
            const Index row = j - (back * pipe_north[k]);
            const Index column = i - (back * pipe_east[k]);
            double opening = geometry.opening[k];
            for (Index side = -1; k < 2 && side <= 1; side += 2) {
                const bool walled =
                    k == 0 ? is_wall(row + side, column) || is_wall(row + side, column + 1)
                           : is_wall(row, column + side) || is_wall(row + 1, column + side);
                opening += walled ? geometry.wall_opening[k] : 0;
            }
            const double rate = opening * water_.flow[k](row, column) / 2;
            discharge += static_cast<double>(along) * layers_.grid().spacing(axis) * rate;
            through += std::abs(rate);
        }
    }
    const double depth = water_.depth(j, i);
    return depth > 0 ? discharge / std::max(depth, through * clock().last_step) : 0;
}

void PipeSolver::read(ErosionField field, std::span<double> out) const {
    if (field <= ErosionField::soil_depth) {
        layers_.read(field, out);
        return;
    }
    const double time = clock().time;
    layers_.read(out, [&](Index j, Index i) {
        switch (field) {
            case ErosionField::u:
                return velocity(Axis::x, j, i);
            case ErosionField::v:
                return velocity(Axis::y, j, i);
            case ErosionField::sediment:
                return settings_.transport ? water_.sediment(j, i) : 0;
            case ErosionField::mean_depth:
                return time > 0 ? depth_time_(j, i) / time : water_.depth(j, i);
            default:
                return water_.depth(j, i);
        }
    });
}

Checkpoint PipeSolver::checkpoint() const {
    Checkpoint state;
    state["clock"] = saved_clock(step_ceiling_);
    state["pace"] = {fastest_, last_slip_};
    state["soil_outflow"] = {soil_outflow_.rounded, soil_outflow_.remainder};
    layers_.save(state);
    PipeWater::each_plane(water_,
                          [&](const auto& name, const auto& plane) { plane.save(state, name); });
    depth_time_.save(state, "depth_time");
    ghosts_.save(state);
    clouds_.save(state);
    exchange_.save(state);
    ledger_.save(state);
    return state;
}

void PipeSolver::restore(const Checkpoint& state) {
    step_ceiling_ = restore_clock(checkpoint_table(state, "clock", 1));
    const auto& pace = checkpoint_entry(state, "pace", 2);
    fastest_ = pace[0];
    last_slip_ = pace[1];
    const auto& outflow = checkpoint_entry(state, "soil_outflow", 2);
    soil_outflow_ = {.rounded = outflow[0], .remainder = outflow[1]};
    layers_.restore(state);
    PipeWater::each_plane(water_,
                          [&](const auto& name, auto& plane) { plane.restore(state, name); });
    depth_time_.restore(state, "depth_time");
    ghosts_.restore(state);
    ghosts_.open(clock().time, layers_, communicator());
    clouds_.restore(state);
    exchange_.replace(clouds_.with_rain(forcing_), layers_);
    exchange_.restore(state, layers_);
    ledger_.restore(state);
}

}  // namespace thalweg::erosion

namespace thalweg {

std::unique_ptr<PipeErosion> PipeErosion::create(const Grid& grid, const Strata& strata,
                                                 CellValues manning, const PipeSettings& settings) {
    return std::make_unique<erosion::PipeSolver>(grid, strata, manning, settings);
}

}  // namespace thalweg
