#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <stdexcept>

#include "thalweg/core/array.hpp"
#include "thalweg/core/communicator.hpp"
#include "thalweg/core/field_info.hpp"
#include "thalweg/core/spec.hpp"

namespace thalweg {

class State;
class Team;

inline constexpr double never = std::numeric_limits<double>::infinity();

/// A run that cannot go on. The message gives the time and the place.
class SimulationError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct Clock {
    double time = 0;
    double last_step = 0;
    std::int64_t steps = 0;
};

/// When `Model::advance` returns. Only `until` ever shortens a step.
struct Goal {
    double until = never;
    std::int64_t steps = std::numeric_limits<std::int64_t>::max();
    /// No step that would end after this time is taken.
    double pause_at = never;
    double wall_seconds = never;
};

enum class Stop : std::uint8_t { arrived, paused, out_of_wall_time };

/// The stepping loop that every model shares.
class Model {
public:
    Model& operator=(const Model&) = delete;
    virtual ~Model() = default;

    /// Steps on up to `threads` threads, none of which outlives the call.
    Stop advance(const Goal& goal, int threads = 1);

    [[nodiscard]] const Clock& clock() const { return clock_; }
    /// The length of the step that `advance` would take next, with no `until` to shorten it.
    [[nodiscard]] double next_step() const;

    [[nodiscard]] ModelDescription describe() const;
    /// A field that `describe` lists, for this rank's strip, with NaN outside the domain.
    void read_field(const std::string& name, std::span<double> out) const;

    /// Forcing and boundaries by name. Each throws std::invalid_argument, and changes nothing, for
    /// a kind that the model cannot apply.
    virtual void set_processes(const std::vector<Spec>& specs,
                               const std::vector<std::shared_ptr<Clouds>>& clouds);
    virtual void add_processes(const std::vector<Spec>& specs);
    virtual void set_conditions(const std::vector<Spec>& specs, bool wraps_x, bool wraps_y);

protected:
    explicit Model(std::shared_ptr<Communicator> communicator);
    Model(const Model&) = default;

    /// The longest step that is safe now; infinite if nothing can move.
    [[nodiscard]] virtual double stable_step() const = 0;
    /// The next time at which a step must end.
    [[nodiscard]] virtual double next_event() const = 0;
    /// Moves the state from the clock's time to `end`, which `stable_step()` gave as `allowed`.
    virtual void take_step(double end, double allowed, Team& team) = 0;
    /// Throws SimulationError if the state cannot be stepped.
    virtual void check_state() const = 0;

    [[nodiscard]] Communicator& communicator() const { return *communicator_; }
    void set_clock(const Clock& clock) { clock_ = clock; }
    /// A checkpoint's "clock", which also holds the longest that the next step may be.
    [[nodiscard]] std::vector<double> saved_clock(double step_ceiling) const;
    /// Sets the clock from that entry, and returns its `step_ceiling`.
    double restore_clock(std::span<const double> saved);

    /// Lists what the model keeps and shows. It changes nothing, unless the state is restoring.
    virtual void declare(State& /*state*/) {}
    void declare_clock(State& state, double& step_ceiling);
    [[nodiscard]] Checkpoint saved_state(const std::string& without = {}) const;
    void restore_state(const Checkpoint& checkpoint);

private:
    [[nodiscard]] State declared(State state) const;

    std::shared_ptr<Communicator> communicator_;
    Clock clock_;
};

}  // namespace thalweg
