#include "thalweg/core/model.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <sstream>
#include <tuple>
#include <utility>

#include "core/state.hpp"
#include "core/team.hpp"

namespace thalweg {

namespace {

/// A step may grow by this share to reach its target, so rounding leaves no sliver of a step.
constexpr double stretch = 1e-9;
/// The step, in seconds, when nothing can move and nothing is due.
constexpr double idle_step = 1;

double end_of_step(double time, double allowed, double target) {
    if (std::isinf(allowed) && std::isinf(target)) {
        return time + idle_step;
    }
    return target - time <= allowed * (1 + stretch) ? target : time + allowed;
}

}  // namespace

Model::Model(std::shared_ptr<Communicator> communicator) : communicator_(std::move(communicator)) {}

std::vector<double> Model::saved_clock(double step_ceiling) const {
    return {clock_.time, clock_.last_step, static_cast<double>(clock_.steps), step_ceiling};
}

double Model::restore_clock(std::span<const double> saved) {
    const auto is_count = [](double value) { return value >= 0 && value < 1e18; };
    if (saved.size() != 4 || !is_count(saved[0]) || !is_count(saved[2]) || !(saved[3] > 0)) {
        throw std::invalid_argument("the checkpoint's clock is not valid");
    }
    clock_ = {
        .time = saved[0], .last_step = saved[1], .steps = static_cast<std::int64_t>(saved[2])};
    return saved[3];
}

void Model::declare_clock(State& state, double& step_ceiling) {
    state.add(
        "clock", EntryLayout::replicated, 1, [&] { return saved_clock(step_ceiling); },
        [&](const auto& saved) { step_ceiling = restore_clock(saved); });
}

State Model::declared(State state) const {
    const_cast<Model*>(this)->declare(state);
    return state;
}

ModelDescription Model::describe() const {
    return declared({}).description;
}

void Model::read_field(const std::string& name, std::span<double> out) const {
    if (out.empty() || !declared({.chosen = name, .out = out}).out.empty()) {
        throw std::invalid_argument("this model records no field '" + name + "' of that size");
    }
}

Checkpoint Model::saved_state(const std::string& without) const {
    Checkpoint checkpoint;
    std::ignore = declared({.saving = &checkpoint, .chosen = without});
    return checkpoint;
}

void Model::restore_state(const Checkpoint& checkpoint) {
    State state{.restoring = &checkpoint};
    declare(state);
}

void Model::set_processes(const std::vector<Spec>& specs,
                          const std::vector<std::shared_ptr<Clouds>>& /*clouds*/) {
    Model::add_processes(specs);
}

void Model::add_processes(const std::vector<Spec>& /*specs*/) {
    throw std::invalid_argument("this model takes no forcing by name");
}

void Model::set_conditions(const std::vector<Spec>& /*specs*/, bool /*wraps_x*/, bool /*wraps_y*/) {
    throw std::invalid_argument("this model takes no boundaries by name");
}

double Model::next_step() const {
    return end_of_step(clock_.time, stable_step(), next_event()) - clock_.time;
}

Stop Model::advance(const Goal& goal, int threads) {
    const auto began = std::chrono::steady_clock::now();
    Team team(std::max(threads, 1));
    check_state();
    for (std::int64_t taken = 0; taken < goal.steps && clock_.time < goal.until; ++taken) {
        const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began;
        if (taken > 0 && communicator_->max(spent.count()) > goal.wall_seconds) {
            return Stop::out_of_wall_time;
        }
        const double allowed = stable_step();
        const double end = end_of_step(clock_.time, allowed, std::min(goal.until, next_event()));
        if (end > goal.pause_at) {
            return Stop::paused;
        }
        if (!(end > clock_.time)) {
            std::ostringstream message;
            message << "at t = " << clock_.time << " s the stable step, " << allowed
                    << " s, is too short to move the clock; check the size of the forcing";
            throw SimulationError(message.str());
        }
        take_step(end, allowed, team);
        clock_ = {.time = end, .last_step = end - clock_.time, .steps = clock_.steps + 1};
        check_state();
    }
    return Stop::arrived;
}

}  // namespace thalweg
