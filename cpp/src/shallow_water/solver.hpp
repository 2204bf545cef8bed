#pragma once

#include <vector>

#include "observers/maxima.hpp"
#include "shallow_water/bodies_in_water.hpp"
#include "shallow_water/resting_blocks.hpp"
#include "shallow_water/split/sweeper.hpp"

namespace thalweg {

/// solver_step.cpp moves the state on; solver_state.cpp sets, reads and saves it.
template <class Real>
class Solver final : public ShallowWater {
public:
    Solver(const Grid& grid, CellValues bed, const ShallowWaterSettings& settings,
           std::shared_ptr<Communicator> communicator);

    [[nodiscard]] std::unique_ptr<ShallowWater> side_copy() const override;

    void set_depth(CellValues depth) override;
    void set_velocity(CellValues u, CellValues v) override;
    void set_bed(CellValues bed) override;
    void set_manning(CellValues manning) override;
    void set_boundaries(Boundaries boundaries) override;
    void level_open_sea() override;
    void set_forcing(std::vector<Forcing> forcing, const CloudKinds& clouds) override;
    void open_budget() override;
    void record_gauges(Gauges gauges) override;
    void record_maxima(double arrival_depth) override;

    void set_tracers(const std::vector<Tracer>& tracers) override;
    void set_concentration(std::size_t tracer, CellValues concentration) override;
    void set_tracer_inputs(TracerInputs inputs) override;
    void spill(const Spill& spill) override;
    void read_tracer(std::size_t tracer, std::span<double> out) const override;
    [[nodiscard]] Budget tracer_budget(std::size_t tracer) const override;

    void add_bodies(const std::vector<Body>& bodies) override;
    [[nodiscard]] std::vector<BodyState> bodies() const override { return bodies_.states(); }
    [[nodiscard]] const std::vector<double>& body_tracks() const override {
        return bodies_.tracks();
    }

    void read(Field field, std::span<double> out) const override;
    void sample(Index stride, std::span<float> out) const override;
    [[nodiscard]] Budget budget() const override;
    [[nodiscard]] const std::vector<double>& gauge_table() const override {
        return gauges_.table();
    }
    [[nodiscard]] Checkpoint checkpoint() const override;
    [[nodiscard]] Checkpoint checkpoint_without_gauges() const override;
    void restore(const Checkpoint& state) override;

protected:
    [[nodiscard]] double stable_step() const override;
    [[nodiscard]] double next_event() const override;
    void take_step(double end, double allowed, Team& team) override;
    void check_state() const override;

private:
    struct WithoutRecords {};
    Solver(const Solver& other, WithoutRecords tag);

    /// Marks the blocks of a row that the step must visit.
    void activate(Index row);
    /// Whether still water stays as it is, but for the forcing and the boundaries.
    [[nodiscard]] bool water_can_rest() const;
    void wake_forced_water();
    /// Finds a row's fastest wave and its wet and resting blocks, and raises its maxima. The row
    /// is in `band`, whose rows before it are up to date.
    void end_row(Index row, const Runs& runs, Span band, double time);
    void survey_all();
    void gather_surveys();
    void move_clouds(double time);

    void load_bed(CellValues bed);
    /// The sum of value(row, column) × area over the whole grid.
    template <class Value>
    [[nodiscard]] double integral(Value value) const;
    [[nodiscard]] double volume() const;
    [[nodiscard]] double tracer_amount(std::size_t tracer) const;
    void read_plane(const Plane<Real>& plane, std::span<double> out) const;
    void require_conservation(const char* what) const;
    void match_tracer_seas(bool afresh);
    void exchange_water();
    void exchange_ground();
    /// Runs `change`, which returns whether it altered the water, and follows it up.
    template <class Change>
    void edit(Change change);

    ShallowWaterSettings settings_;
    const Kernels<Real>* kernels_;
    Water<Real> water_;
    Tracers<Real> tracers_;
    OpenFaces<Real> boundaries_;
    AppliedForcing<Real> forcing_;
    BodiesInWater<Real> bodies_;
    Ledger ledger_;

    BlockMask wet_;
    BlockMask active_;
    RestingBlocks<Real> resting_{water_.strip};
    std::vector<double> row_rates_;
    std::vector<Index> row_work_;
    /// The fastest wave, in cells a second; infinite if the state has a fault.
    double wave_rate_ = 0;
    /// A step short enough for water that starts from rest on the steepest ground.
    double starting_step_ = never;
    /// Steps lengthen only gradually, so that water which is speeding up is not overtaken.
    double step_ceiling_ = never;

    GaugeRecorder<Real> gauges_;
    Maxima<Real> maxima_;
    double arrival_depth_ = 0;
    std::vector<Sweeper<Real>> sweepers_;
};

}  // namespace thalweg
