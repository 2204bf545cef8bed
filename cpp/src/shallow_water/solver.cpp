#include <stdexcept>
#include <utility>

#include "core/bands.hpp"
#include "core/float_mode.hpp"
#include "core/kernel_choice.hpp"
#include "observers/gauge_recorder.hpp"
#include "observers/maxima.hpp"
#include "shallow_water/backend.hpp"
#include "shallow_water/bodies_in_water.hpp"
#include "shallow_water/fault.hpp"
#include "shallow_water/field_names.hpp"
#include "shallow_water/moving_ground.hpp"
#include "shallow_water/staggered/face_velocities.hpp"
#include "shallow_water/structures/structures_in_water.hpp"
#include "shallow_water/time_step.hpp"
#include "thalweg/shallow_water/uplift.hpp"

namespace thalweg {

namespace {

Strip own_strip(const Grid& grid, const Communicator& communicator) {
    const Span owned = communicator.own_rows(grid.rows);
    if (grid.columns < 1 || grid.rows < 1 || !(grid.dx > 0) || !(grid.dy > 0) ||
        (grid.dimensions != 2 && (grid.dimensions != 1 || grid.rows != 1))) {
        throw std::invalid_argument("a grid needs one or two dimensions, and cells with a size");
    }
    if (owned.size() < std::min(stencil, grid.rows)) {
        throw std::invalid_argument("each rank needs at least three rows of the grid");
    }
    return {.grid = grid, .owned = owned, .halo = grid.dimensions == 2 ? stencil : 0};
}

/// Split sweeps are sharper and quicker, but right only on a level bed with no cell missing.
std::string scheme_for(CellValues bed, Communicator& communicator) {
    const bool level = std::ranges::all_of(bed, [&](double z) { return z == bed[0]; });
    const double highest = communicator.max(level && !bed.empty() ? bed[0] : never);
    const double lowest = -communicator.max(level && !bed.empty() ? -bed[0] : never);
    return lowest == highest ? "muscl" : "staggered";
}

/// Wires the parts together.
template <class Real>
class Solver final : public ShallowWater,
                     public MovingBed,
                     public Structures,
                     public Hosted<Backend<Real>> {
public:
    Solver(const std::string& scheme, const Grid& grid, CellValues bed,
           const ShallowWaterSettings& settings, std::shared_ptr<Communicator> communicator)
        : ShallowWater(std::move(communicator)),
          settings_(settings),
          kernels_(&kernels_for<Kernels<Real>>(settings.instruction_set)),
          water_(own_strip(grid, this->communicator())),
          automatic_(scheme == "auto"),
          scheme_name_(automatic_ ? scheme_for(bed, this->communicator()) : scheme),
          scheme_(make_scheme<Real>(scheme_name_, settings)),
          processes_(water_.strip, settings.gravity, true),
          bodies_(settings.gravity),
          ledger_(water_.strip),
          blocks_(water_.strip, *kernels_, settings.gravity, scheme_->traits().ripple),
          time_step_{settings.cfl, settings.gravity, scheme_->wave_length(grid)} {
        if (is_staggered()) {
            water_.face_u = water_.face_v = Plane<Real>(water_.strip);
        }
        water_.set_bed(bed, this->communicator());
        follow_ground();
        time_step_.ceiling = time_step_.starting;
        observe_all();
    }

    Solver(const Solver& other)
        : ShallowWater(other),
          MovingBed(other),
          Structures(other),
          Hosted<Backend<Real>>(other),
          settings_(other.settings_),
          kernels_(other.kernels_),
          water_(other.water_),
          ground_(other.ground_),
          automatic_(other.automatic_),
          scheme_name_(other.scheme_name_),
          scheme_(other.scheme_->clone()),
          tracers_(other.tracers_),
          boundaries_(other.boundaries_),
          processes_(other.processes_),
          bodies_(other.bodies_.without_tracks()),
          structures_(other.structures_.without_record()),
          ledger_(other.ledger_),
          blocks_(other.blocks_),
          time_step_(other.time_step_),
          backend_(other.backend_) {}

    [[nodiscard]] std::unique_ptr<ShallowWater> side_copy() const override {
        backend_.require_whole();
        return std::make_unique<Solver>(*this);
    }

    void step_through(std::unique_ptr<Backend<Real>> backend) override {
        refuse_bodies(!bodies_.empty());
        recall();
        backend_ = BackendSlot(std::move(backend));
    }

    [[nodiscard]] std::string scheme() const override { return scheme_name_; }

    void set_depth(CellValues depth) override {
        recall();
        const double before = water_.volume(communicator());
        tracers_.follow_edit(water_, communicator(), [&] {
            edit_water([&] { return water_.set_depth(depth, dry_depth); });
        });
        ledger_.edit(water_.volume(communicator()) - before);
    }

    void set_velocity(CellValues u, CellValues v) override {
        recall();
        edit_water([&] { return water_.set_velocity(u, v, dry_depth); });
    }

    void set_bed(CellValues bed) override {
        recall();
        const Plane<double> rise = water_.rise_to(bed);
        water_.set_bed(bed, communicator());
        if (automatic_ && !is_staggered() && scheme_for(bed, communicator()) == "staggered") {
            become_staggered();
        }
        ground_.forget();
        follow_ground();
        boundaries_.keep_sea_level(
            [&](const OpenFace& open) { return rise(open.face.row, open.face.column); });
        for (const auto& observer : observers_) {
            for (Index j = 0; j < rise.rows(); ++j) {
                observer->raise_bed(j, {0, water_.strip.columns()}, rise.row(j));
            }
        }
        follow_edit(true, false);
    }

    void lift(const Spec& uplift) override {
        recall();
        require_inputs(uplift, 1, nullptr);
        expect_uneven_bed();
        jolt(GroundMotion::at_once(*uplift.strength));
        time_step_.ceiling = std::min(time_step_.ceiling, time_step_.starting);
    }

    void set_manning(CellValues manning) override {
        recall();
        water_.set_manning(manning, settings_.gravity, communicator());
        observe_all();
    }

    void set_boundaries(Boundaries boundaries) override {
        set_conditions(specs_of(water_.strip.grid, boundaries.rules), boundaries.wraps_x,
                       boundaries.wraps_y);
    }

    void set_conditions(const std::vector<Spec>& specs, bool wraps_x, bool wraps_y) override {
        recall();
        auto rules = rules_of(specs);
        const Strip before = water_.strip;
        water_.set_wrapping(wraps_x, wraps_y);
        follow_ground();
        water_.exchange(communicator());
        OpenFaces<Real> faces(std::move(rules), water_, settings_.gravity, communicator());
        faces.keep_sea_of(boundaries_);
        boundaries_ = std::move(faces);
        boundaries_.choose_rules(clock().time, water_.strip, communicator());
        match_tracer_seas(false);
        if (is_staggered()) {
            staggered::stop_rejoined_faces(water_, before);
            start_faces();
            observe_all();
        }
    }

    void level_open_sea() override {
        recall();
        water_.exchange(communicator());
        boundaries_.match_far_field(water_, true);
    }

    void set_processes(const std::vector<Spec>& specs, const CloudKinds& clouds) override {
        processes_.replace(specs, clouds, clock().time);
        follow_processes();
    }

    void add_processes(const std::vector<Spec>& specs) override {
        processes_.add(specs);
        follow_processes();
    }

    void open_budget() override {
        recall();
        ledger_.open(water_.volume(communicator()));
        for (std::size_t k = 0; k < tracers_.size(); ++k) {
            tracers_.ledger(k).open(tracers_.amount(k, water_, communicator()));
        }
    }

    void set_tracers(const std::vector<Tracer>& tracers) override {
        recall();
        require_conservation(!tracers.empty(), "tracers");
        tracers_ = Tracers<Real>(tracers, water_.strip, kernels_->tracer);
        structures_.follow_tracers(tracers_.size());
        match_tracer_seas(true);
    }

    void set_concentration(std::size_t tracer, CellValues concentration) override {
        recall();
        tracers_.set_concentration(tracer, concentration, water_, communicator());
        // Before the first step, an edit is the initial state.
        if (clock().steps == 0 && boundaries_.has_sea()) {
            tracers_.match_sea(tracer, true);
        }
    }

    void set_tracer_inputs(TracerInputs inputs) override {
        tracers_.add_inputs(inputs, water_.strip, true);
    }
    void add_tracer_inputs(const TracerInputs& inputs) override {
        tracers_.add_inputs(inputs, water_.strip, false);
    }

    void spill(const Spill& spill) override {
        recall();
        const FlushDenormals flush;
        tracers_.spill(spill, water_, communicator());
    }

    void read_tracer(std::size_t tracer, std::span<double> out) const override {
        backend_.require_whole();
        water_.read(tracers_.concentration(tracer), out);
    }

    [[nodiscard]] Budget tracer_budget(std::size_t tracer) const override {
        backend_.require_whole();
        return tracers_.ledger(tracer).budget(
            is_away() ? backend_->amount(water_, &tracers_.field(tracer), communicator())
                      : tracers_.amount(tracer, water_, communicator()));
    }

    void add_bodies(const std::vector<Body>& bodies) override {
        require_conservation(!bodies.empty(), "bodies");
        refuse_bodies(backend_ && !bodies.empty());
        bodies_.add(bodies, water_, clock());
    }
    [[nodiscard]] std::vector<BodyState> bodies() const override { return bodies_.states(); }
    [[nodiscard]] const std::vector<double>& body_tracks() const override {
        return bodies_.tracks();
    }

    void set_structures(const std::vector<Structure>& structures) override {
        recall();
        if (!is_staggered()) {
            throw std::invalid_argument("structures need the staggered scheme");
        }
        structures_.lay(
            std::make_shared<structures::Network>(structures, water_.strip.grid, settings_.gravity),
            water_, tracers_.size());
        structures_.follow_uplift(ground_.risen(), water_.strip, communicator());
        if (clock().steps == 0 || structure_table().empty()) {
            structures_.begin(water_, tracers_, communicator(), clock().time);
        }
    }
    [[nodiscard]] std::vector<bool> joining_structures() const override {
        return structures_.list.joining();
    }
    [[nodiscard]] std::optional<Structure::Cell> stranded_ground() const override { return {}; }
    [[nodiscard]] const std::vector<double>& structure_table() const override {
        return structures_.list.table();
    }

    void record_gauges(Gauges gauges) override {
        recall();
        if (structures_.list.record_every(gauges.every)) {
            structures_.begin(water_, tracers_, communicator(), clock().time);
        }
        gauges_ = &observe<GaugeRecorder<Real>>(std::move(gauges), water_.strip, communicator());
    }

    void record_maxima(double arrival_depth) override {
        recall();
        observe<Maxima<Real>>(arrival_depth, clock(), settings_.instruction_set);
        observe_all();
    }

    void read(Field field, std::span<double> out) const override {
        read_field(name_of(field), out);
    }

    void sample(Index stride, std::span<float> out) const override {
        backend_.require_whole();
        std::vector planes{&water_.h, &water_.u, &water_.v};
        for (std::size_t k = 0; k < tracers_.size(); ++k) {
            planes.push_back(&tracers_.concentration(k));
        }
        water_.sample(planes, stride, out);
    }

    [[nodiscard]] Budget budget() const override {
        backend_.require_whole();
        return ledger_.budget(is_away() ? backend_->amount(water_, nullptr, communicator())
                                        : water_.volume(communicator()));
    }

    [[nodiscard]] const std::vector<double>& gauge_table() const override {
        static const std::vector<double> none;
        return gauges_ != nullptr ? gauges_->table() : none;
    }

    void restore(const Checkpoint& state) override {
        recall();
        restore_state(state);
        const double saved_rate = time_step_.wave_rate;
        if (state.contains("uplift")) {
            follow_ground();
        }
        boundaries_.choose_rules(clock().time, water_.strip, communicator());
        observe_all();
        time_step_.wave_rate = structures_.empty() ? time_step_.wave_rate : saved_rate;
    }

protected:
    void declare(State& state) override {
        backend_.require_whole();
        if (is_away() && (state.saving != nullptr || state.recalling)) {
            backend_->fetch_swell(boundaries_);
        }
        declare_clock(state, time_step_.ceiling);
        water_.declare(state);
        ground_.declare(state, water_);
        if (is_staggered()) {
            staggered::declare_faces(state, water_);
        } else if (state.restoring != nullptr) {
            automatic_ = state.brings("automatic_scheme");
        } else if (automatic_) {
            double yes = 1;
            state.add("automatic_scheme", {&yes});
        }
        ledger_.declare(state, "budget");
        tracers_.declare(state, water_.strip);
        bodies_.declare(state, water_);
        if (!structures_.empty()) {
            // It also counts the water as it was before the structures' turn.
            state.add("wave_rate", {&time_step_.wave_rate});
            structures_.list.declare(state);
        }
        boundaries_.declare(state);
        processes_.declare(state);
        for (const auto& observer : observers_) {
            observer->declare(state, water_);
        }
    }

    [[nodiscard]] double next_event() const override {
        const double now = clock().time;
        return std::min(
            {processes_.next_event(now), boundaries_.next_event(now), tracers_.next_event(now)});
    }

    [[nodiscard]] double stable_step() const override {
        const Grid& grid = water_.strip.grid;
        const double longest =
            std::min({settings_.max_step, tracers_.longest_step(grid),
                      bodies_.longest_step(settings_.cfl * grid.finest_spacing())});
        return time_step_.stable(clock().time, next_event(), longest, water_, Inlets{this},
                                 processes_, communicator());
    }

    void take_step(double end, double allowed, Team& team) override {
        const auto uplifts = processes_.uplifts(clock().time);
        jolt(GroundMotion::jumps(uplifts, clock().time));
        backend_.begin_step();
        const GroundMotion motion = begin_uplift(uplifts, end);
        const StepContext<Real> step = context(end);
        processes_.begin_step(clock().time, end);
        boundaries_.begin_step(clock(), end, water_, processes_.barometer(), communicator(),
                               is_away() ? Faces::sharing : Faces::all);
        tracers_.begin_step(clock().time, end, step.dither);
        const double rate = backend_ ? backend_->move_water(step, boundaries_, clock().time)
                                     : move_water(step, allowed, team);
        move_ground(motion, 0.5);
        time_step_.wave_rate = communicator().max(rate);
        time_step_.ceiling = TimeStep::growth * allowed;
        tracers_.settle(communicator());
        ledger_.settle(communicator());
        for (const auto& observer : observers_) {
            observer->end_step(water_, end, step.dt);
        }
        boundaries_.choose_rules(end, water_.strip, communicator());
        processes_.end_step(end, [&] {
            Landscape land;
            for (const Plane<Real>* plane : {&water_.h, &water_.bed, &water_.unloaded_bed}) {
                plane->fetch();
            }
            water_.strip.each_cell([&](Index j, Index i) {
                land.bed.push_back(water_.elevation(j, i));
                land.depth.push_back(water_.h(j, i));
            });
            return land;
        });
        backend_.end_step();
        if (backend_ && !std::isfinite(time_step_.wave_rate)) {
            recall();
            observe_all();  // which finds the fault's row
            time_step_.wave_rate = never;
        }
    }

    void check_state() const override {
        backend_.require_whole();
        bodies_.check(clock().time);
        if (!std::isfinite(time_step_.wave_rate)) {
            const Index row =
                std::ranges::max_element(blocks_.row_rates) - blocks_.row_rates.begin();
            throw SimulationError(describe_fault(water_, row, clock().time, settings_.gravity,
                                                 scheme_->traits().dries));
        }
    }

private:
    /// The boundaries, as the time step asks them.
    struct Inlets {
        const Solver* own;

        [[nodiscard]] double entering_rate(double from, double to, const Water<Real>& water) const {
            const OpenFaces<Real>& faces = own->boundaries_;
            return own->is_away() ? std::max(faces.entering_rate(from, to, water, Faces::sharing),
                                             own->backend_->entering_rate(
                                                 faces, water, own->settings_.gravity, from, to))
                                  : faces.entering_rate(from, to, water);
        }
    };

    /// Whether the state is on a device.
    [[nodiscard]] bool is_away() const { return water_.h.twin() != nullptr; }

    /// The bodies, the scheme, the structures, the swell and the tracers. Returns the strip's
    /// fastest wave.
    double move_water(const StepContext<Real>& step, double allowed, Team& team) {
        if (!bodies_.empty()) {
            bodies_.take_step(step, clock(), allowed, team);
        }
        step.wake_forced_water();
        structures_.wake(step);
        const auto bands =
            split_into_bands(blocks_.row_work, team.limit(), stencil, settings_.cells_per_thread);
        scheme_->step(step, bands, team);
        if (!structures_.empty()) {
            structures_.step(step, clock().time);
        }
        boundaries_.end_step(step.dt, water_);
        tracers_.diffuse(water_, blocks_.wet, bands, structures_.sealed, team, communicator());
        return std::ranges::max(blocks_.row_rates);
    }

    /// Before an edit, takes the state back from any device.
    void recall() {
        if (backend_) {
            State state{.recalling = true};
            declare(state);
            backend_->forget();
        }
    }

    static void refuse_bodies(bool on_device) {
        if (on_device) {
            throw std::invalid_argument("bodies cannot be used on a device");
        }
    }

    [[nodiscard]] StepContext<Real> context(double end) {
        const bool may_rest =
            scheme_->traits().may_rest && tracers_.empty() && water_.unloaded_bed.empty();
        return {water_,
                tracers_,
                blocks_,
                boundaries_,
                processes_,
                observers_,
                *scheme_,
                *kernels_,
                ledger_,
                communicator(),
                settings_.gravity,
                clock().steps,
                end - clock().time,
                end,
                dither_at(clock().steps),
                may_rest,
                structures_.empty() ? nullptr : &structures_};
    }

    /// Starts an observer, in place of any of its kind.
    template <class Kind, class... Arguments>
    Kind& observe(Arguments&&... arguments) {
        auto observer = std::make_unique<Kind>(std::forward<Arguments>(arguments)...);
        observer->begin(water_, clock().time);
        std::erase_if(observers_, [](const auto& old) { return dynamic_cast<Kind*>(old.get()); });
        return static_cast<Kind&>(*observers_.emplace_back(std::move(observer)));
    }

    void observe_all() {
        const FlushDenormals flush;
        const StepContext<Real> now = context(clock().time);
        const Runs whole{whole_blocks({0, water_.strip.columns()})};
        for (Index row = 0; row < water_.strip.rows(); ++row) {
            now.observe(row, whole, {0, water_.strip.rows()});
        }
        time_step_.wave_rate = communicator().max(std::ranges::max(blocks_.row_rates));
    }

    /// After the bed or the wrapping has changed.
    void follow_ground() {
        water_.exchange_ground(communicator());
        if (!bodies_.empty()) {
            bodies_.follow_ground(water_);
        }
        blocks_.mark_halos(water_.strip);
        follow_drop(water_.largest_drop());
    }

    void follow_drop(double drop) {
        structures_.follow_uplift(ground_.risen(), water_.strip, communicator());
        time_step_.starting = settings_.cfl * time_step_.length /
                              std::sqrt(settings_.gravity * communicator().max(drop));
    }

    void move_ground(const GroundMotion& motion, double share) {
        if (motion.empty()) {
            return;
        }
        boundaries_.keep_sea_level([&](const OpenFace& open) {
            return share * motion.at(water_.strip.grid_row(open.face.row), open.face.column);
        });
        if (is_away()) {
            follow_drop(backend_->lift(context(clock().time), motion, share, ground_));
        } else {
            ground_.lift(motion, share, water_, blocks_);
            follow_ground();
        }
    }

    void jolt(const GroundMotion& motion) {
        if (!motion.empty()) {
            recall();
            MovingGround<Real>::tell(motion, water_.strip, observers_);
            move_ground(motion, 1);
            observe_all();
        }
    }

    /// The water flows over the bed of the step's middle. Returns the whole step's motion.
    GroundMotion begin_uplift(const GroundMotion::Uplifts& uplifts, double end) {
        GroundMotion motion = GroundMotion::between(uplifts, clock().time, end);
        if (!motion.empty() && is_away()) {
            backend_->tell(context(end), motion);
        } else if (!motion.empty()) {
            MovingGround<Real>::tell(motion, water_.strip, observers_);
        }
        move_ground(motion, 0.5);
        return motion;
    }

    void expect_uneven_bed() {
        if (automatic_ && !is_staggered()) {
            recall();
            become_staggered();
            follow_ground();
            observe_all();
        }
    }

    void follow_processes() {
        if (processes_.uses(&Process<Real>::lifts)) {
            expect_uneven_bed();
            recall();
        }
        if (processes_.moves_water()) {
            water_.make_carry();
        }
        water_.unload_bed(processes_.uses(&Process<Real>::head) || !bodies_.empty());
    }

    /// Runs `change`, which returns whether it altered the cells, and has the faces follow them.
    template <class Change>
    void edit_water(Change change) {
        if (!is_staggered() || clock().steps == 0) {
            follow_edit(change());
            return;
        }
        water_.exchange(communicator());
        const Plane<Real> old_u = water_.u;
        const Plane<Real> old_v = water_.v;
        const bool changed = change();
        water_.exchange(communicator());
        staggered::spread_to_faces(water_, boundaries_, old_u, old_v);
        follow_edit(changed);
    }

    void follow_edit(bool changed, bool sets_sea = true) {
        if (communicator().max(changed ? 1 : 0) == 0) {
            return;
        }
        time_step_.ceiling = std::min(time_step_.ceiling, time_step_.starting);
        // Before the first step, an edit is the initial state.
        if (clock().steps == 0) {
            water_.exchange(communicator());
            if (sets_sea) {
                boundaries_.match_far_field(water_, false);
            }
            start_faces();
            structures_.begin(water_, tracers_, communicator(), clock().time);
            for (const auto& observer : observers_) {
                observer->begin(water_, clock().time);
            }
        }
        observe_all();
    }

    [[nodiscard]] bool is_staggered() const { return scheme_->traits().staggered; }

    void become_staggered() {
        const Strip& strip = water_.strip;
        scheme_name_ = "staggered";
        scheme_ = make_scheme<Real>(scheme_name_, settings_);
        blocks_ = ActiveBlocks<Real>(strip, *kernels_, settings_.gravity, scheme_->traits().ripple);
        time_step_.length = scheme_->wave_length(strip.grid);
        water_.face_u = water_.face_v = Plane<Real>(strip);
        water_.exchange_ground(communicator());
        water_.exchange(communicator());
        staggered::spread_to_faces(water_, boundaries_, {}, {});
    }

    /// Until the first step, the faces follow the cells.
    void start_faces() {
        if (is_staggered() && clock().steps == 0) {
            staggered::spread_to_faces(water_, boundaries_, {}, {});
        }
    }

    void match_tracer_seas(bool afresh) {
        for (std::size_t k = 0; k < tracers_.size() && boundaries_.has_sea(); ++k) {
            tracers_.match_sea(k, afresh);
        }
    }

    void require_conservation(bool needed, const std::string& what) const {
        if (needed && !scheme_->traits().conserves) {
            throw std::invalid_argument(what + " need a scheme that conserves volume");
        }
    }

    ShallowWaterSettings settings_;
    const Kernels<Real>* kernels_;
    Water<Real> water_;
    MovingGround<Real> ground_;
    /// Whether the scheme follows the bed.
    bool automatic_;
    std::string scheme_name_;
    std::unique_ptr<FlowScheme<Real>> scheme_;
    Tracers<Real> tracers_;
    OpenFaces<Real> boundaries_;
    ProcessList<Real> processes_;
    BodiesInWater<Real> bodies_;
    StructuresInWater<Real> structures_;
    Ledger ledger_;
    ActiveBlocks<Real> blocks_;
    TimeStep time_step_;
    Observers<Real> observers_;
    const GaugeRecorder<Real>* gauges_ = nullptr;
    BackendSlot<Backend<Real>> backend_;
};

}  // namespace

std::unique_ptr<ShallowWater> ShallowWater::with_scheme(
    const std::string& scheme, const Grid& grid, CellValues bed,
    const ShallowWaterSettings& settings, std::shared_ptr<Communicator> communicator) {
    if (settings.single_precision) {
        return std::make_unique<Solver<float>>(scheme, grid, bed, settings,
                                               std::move(communicator));
    }
    return std::make_unique<Solver<double>>(scheme, grid, bed, settings, std::move(communicator));
}

std::unique_ptr<ShallowWater> ShallowWater::create(const Grid& grid, CellValues bed,
                                                   const ShallowWaterSettings& settings,
                                                   std::shared_ptr<Communicator> communicator) {
    return with_scheme(settings.scheme == Scheme::cir ? "cir" : "muscl", grid, bed, settings,
                       std::move(communicator));
}

}  // namespace thalweg
