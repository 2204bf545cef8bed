// The shallow-water equations over a bed z, with Manning friction n:
//
//     ∂h/∂t + ∇·(h u) = rain + sources − losses
//     ∂(h u)/∂t + ∇·(h u ⊗ u) + g h ∇(h + z + p/ρg) = h a − g n² |u| u / h^(1/3)
//
// They hold where waves are long beside the depth. docs/equations.md gives the schemes.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "thalweg/bodies/body.hpp"
#include "thalweg/core/array.hpp"
#include "thalweg/core/budget.hpp"
#include "thalweg/core/model.hpp"
#include "thalweg/forcing/boundary.hpp"
#include "thalweg/forcing/clouds.hpp"
#include "thalweg/forcing/forcing.hpp"
#include "thalweg/observers/gauges.hpp"
#include "thalweg/shallow_water/tracer.hpp"

namespace thalweg {

enum class Scheme : std::uint8_t { muscl, cir };

/// A cell with no more water than this, in metres, keeps it but lets none flow.
inline constexpr double dry_depth = 1e-8;

struct ShallowWaterSettings {
    Scheme scheme = Scheme::muscl;
    bool single_precision = false;
    double gravity = 9.81;
    double cfl = 0.9;
    double max_step = never;
    /// Empty for the fastest.
    std::string instruction_set;
    /// A thread is used only if it has this many wet cells to work on.
    Index cells_per_thread = 8192;
};

enum class Field : std::uint8_t {
    depth,
    u,
    v,
    displaced,  ///< the thickness of the column that bodies take up
    max_depth,
    max_level_above_bed,
    max_speed,
    max_depth_speed,
    arrival_time,
};

/// Cell values passed in and out cover this rank's strip; patterns and faces use the whole grid's
/// indices. A NaN bed marks a cell outside the domain.
class ShallowWater : public Model {
public:
    /// A dry, frictionless model with walls all round.
    static std::unique_ptr<ShallowWater> create(
        const Grid& grid, CellValues bed, const ShallowWaterSettings& settings = {},
        std::shared_ptr<Communicator> communicator = std::make_shared<Communicator>());
    /// The same, with a scheme by its name in place of that in `settings`: "staggered", "muscl",
    /// "cir", or "auto", which is "muscl" while the bed is level and whole, and else "staggered".
    static std::unique_ptr<ShallowWater> with_scheme(
        const std::string& scheme, const Grid& grid, CellValues bed,
        const ShallowWaterSettings& settings = {},
        std::shared_ptr<Communicator> communicator = std::make_shared<Communicator>());

    /// A copy that steps to the same bits and records nothing.
    [[nodiscard]] virtual std::unique_ptr<ShallowWater> side_copy() const = 0;

    /// The change in volume is booked as an edit.
    virtual void set_depth(CellValues depth) = 0;
    virtual void set_velocity(CellValues u, CellValues v) = 0;
    /// Keeps the depth. The same cells must be outside the domain.
    virtual void set_bed(CellValues bed) = 0;
    virtual void set_manning(CellValues manning) = 0;
    virtual void set_boundaries(Boundaries boundaries) = 0;
    /// The sea beyond open boundaries stays as the edge cells began. This brings it to their
    /// present level.
    virtual void level_open_sea() = 0;
    // NOLINTNEXTLINE(performance-unnecessary-value-param): overrides have this signature
    virtual void set_forcing(std::vector<Forcing> forcing, const CloudKinds& clouds) {
        set_processes(specs_of(forcing), clouds);
    }
    void set_forcing(std::vector<Forcing> forcing) { set_forcing(std::move(forcing), {}); }
    /// Starts the budgets afresh from the water and the tracers that are there now.
    virtual void open_budget() = 0;

    /// The name of the scheme in use.
    [[nodiscard]] virtual std::string scheme() const { return {}; }

    /// Each starts at 0. They cannot have `Scheme::cir`.
    virtual void set_tracers(const std::vector<Tracer>& tracers) = 0;
    /// A cell with no water keeps 0. The change is booked as an edit.
    virtual void set_concentration(std::size_t tracer, CellValues concentration) = 0;
    /// They refer to the lists last given to `set_forcing` and `set_boundaries`.
    virtual void set_tracer_inputs(TracerInputs inputs) = 0;
    /// Adds to those, as after `add_processes`.
    virtual void add_tracer_inputs(const TracerInputs& /*inputs*/) {
        throw std::invalid_argument("this model can only have its tracer inputs set");
    }
    /// Releases all of it now, whatever its times.
    virtual void spill(const Spill& spill) = 0;
    virtual void read_tracer(std::size_t tracer, std::span<double> out) const = 0;
    /// Spills count as sources, and decay as a loss.
    [[nodiscard]] virtual Budget tracer_budget(std::size_t tracer) const = 0;

    /// They need a 2-D grid on one rank, and not `Scheme::cir`. The water makes way for them in the
    /// next step. Throws std::invalid_argument, and adds none, unless all are sound.
    virtual void add_bodies(const std::vector<Body>& bodies) = 0;
    [[nodiscard]] virtual std::vector<BodyState> bodies() const = 0;
    /// Rows of `track_width`. In a long run they are every second step, then every fourth, and so
    /// on.
    [[nodiscard]] virtual const std::vector<double>& body_tracks() const = 0;

    virtual void record_gauges(Gauges gauges) = 0;
    virtual void record_maxima(double arrival_depth) = 0;

    /// NaN outside the domain.
    virtual void read(Field field, std::span<double> out) const = 0;
    /// The depth with what bodies displace, u, v and each tracer, in every `stride`th row and
    /// column: enough for a picture.
    virtual void sample(Index stride, std::span<float> out) const = 0;
    [[nodiscard]] virtual Budget budget() const = 0;
    /// A row a sample: the time, four values for each point, then one for each section.
    [[nodiscard]] virtual const std::vector<double>& gauge_table() const = 0;

    [[nodiscard]] virtual Checkpoint checkpoint() const { return saved_state(); }
    /// Set the scene first. Throws std::invalid_argument if `state` does not fit it.
    virtual void restore(const Checkpoint& state) = 0;
    /// All but the entry "gauges", which is `gauge_table()` and grows with every step.
    [[nodiscard]] Checkpoint checkpoint_without_gauges() const { return saved_state("gauges"); }

protected:
    using Model::Model;
};

}  // namespace thalweg
