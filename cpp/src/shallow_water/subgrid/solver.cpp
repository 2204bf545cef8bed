#include <optional>

#include "core/float_mode.hpp"
#include "shallow_water/fault.hpp"
#include "shallow_water/field_names.hpp"
#include "shallow_water/subgrid/backend.hpp"
#include "shallow_water/subgrid/moving_ground.hpp"
#include "shallow_water/subgrid/stepper.hpp"
#include "shallow_water/subgrid/structures_on_cells.hpp"
#include "shallow_water/subgrid/tables/gaps.hpp"
#include "shallow_water/time_step.hpp"
#include "shallow_water/tracers/diffusion.hpp"
#include "thalweg/shallow_water/uplift.hpp"

namespace thalweg::subgrid {

namespace {

SharedValues copy_of(CellValues values) {
    const auto copy = std::make_shared<const std::vector<double>>(values.begin(), values.end());
    return {*copy, copy};
}

/// Wires the parts together.
template <class Real>
class SubgridSolver final : public ShallowWater,
                            public Subgrid,
                            public MovingBed,
                            public Structures,
                            public Hosted<Backend<Real>> {
public:
    SubgridSolver(Ground ground, const ShallowWaterSettings& settings, int threads,
                  const std::shared_ptr<Strips>& strips)
        : ShallowWater(strips),
          settings_(settings),
          threads_(threads),
          flow_(std::make_shared<const Tables>(std::move(ground), threads), strips),
          processes_(flow_.water.strip, settings.gravity, true),
          stepper_(flow_.grid(), settings),
          time_step_{settings.cfl, settings.gravity, stepper_.wave_length()} {
        links_.follow(*flow_.tables, nullptr, {});
        follow_bed();
        time_step_.ceiling = time_step_.starting;
        find_levels();
    }

    SubgridSolver(const SubgridSolver& other)
        : ShallowWater(other),
          Subgrid(other),
          MovingBed(other),
          Structures(other),
          Hosted<Backend<Real>>(other),
          settings_(other.settings_),
          threads_(other.threads_),
          flow_(other.flow_),
          uplift_(other.uplift_),
          links_(other.links_),
          structures_(other.structures_.without_record()),
          edges_(other.edges_),
          processes_(other.processes_),
          diffusion_(other.diffusion_),
          stepper_(other.stepper_),
          time_step_(other.time_step_),
          backend_(other.backend_) {}

    [[nodiscard]] std::unique_ptr<ShallowWater> side_copy() const override {
        backend_.require_whole();
        return std::make_unique<SubgridSolver>(*this);
    }
    void step_through(std::unique_ptr<Backend<Real>> backend) override {
        recall();
        backend_ = BackendSlot(std::move(backend));
    }
    [[nodiscard]] std::string scheme() const override { return "staggered"; }
    [[nodiscard]] Grid cells() const override { return flow_.grid(); }

    [[nodiscard]] Span own_cell_rows() const override { return flow_.strips->own(); }

    [[nodiscard]] std::vector<double> gather(CellValues map) const override {
        require_map(ground(), map);
        std::vector<double> sums(area_of(cells()).size());
        const auto every_row = [](Index) { return true; };
        const Tables& tables = uplift_.unmoved(flow_.tables);
        subgrid::each_cell(
            tables, settings_.gravity, threads_, every_row, [&](Place cell, Surface&) {
                double sum = 0;
                tables.each_member(cell, [&](Place at) { sum += ground().at(map, at); });
                sums[area_of(cells()).index(cell)] = sum * ground().share();
            });
        return sums;
    }

    [[nodiscard]] std::shared_ptr<Stencils> gather_stencils(const Stencils& fine,
                                                            CellValues weights) const override {
        require_map(ground(), weights);
        return mean_stencils(cells(), fine, [&](Index j, Index i, const MemberVisitor& visit) {
            uplift_.unmoved(flow_.tables).each_member({j, i}, [&](Place at) {
                visit(at.row, at.column, ground().at(weights, at));
            });
        });
    }

    [[nodiscard]] std::array<double, 2> hidden_hollows() const override {
        return flow_.tables->hidden_hollows();
    }

    [[nodiscard]] std::optional<std::array<Index, 2>> narrow_gap() const override {
        const std::optional<Place> gap = find_gap(ground());
        return gap ? std::optional(std::array{gap->row, gap->column}) : std::nullopt;
    }

    void set_depth(CellValues depth) override {
        recall();
        require_map(ground(), depth);
        const double before = flow_.water.volume(communicator());
        std::atomic<bool> changed = false;
        expect_edit();
        flow_.tracers.follow_edit(flow_.water, communicator(), [&] {
            each_cell([&](Place cell, Surface& surface) {
                if (take_depth(flow_, cell, depth, surface) && flow_.strips->owns(cell)) {
                    changed.store(true, std::memory_order_relaxed);
                }
            });
        });
        flow_.ledger.edit(flow_.water.volume(communicator()) - before);
        follow_edit(changed);
    }

    void set_velocity(CellValues u, CellValues v) override {
        recall();
        require_map(ground(), u);
        require_map(ground(), v);
        std::array<Plane<std::uint8_t>, 2> changed;
        changed.fill(Plane<std::uint8_t>(cells().rows, cells().columns));
        std::atomic<bool> any = false;
        const bool stops = u.size() == 1 && v.size() == 1 && u[0] == 0 && v[0] == 0;
        each_cell([&](Place cell, Surface& surface) {
            const auto [j, i] = cell;
            if (flow_.depth(j, i) == 0 ||
                (stops && flow_.water.u(j, i) == 0 && flow_.water.v(j, i) == 0)) {
                return;
            }
            const auto members = surface.spread_moving(cell, pond_of(flow_, cell));
            for (const std::size_t axis : {0, 1}) {
                if (take_velocity(flow_, cell, axis, axis == 0 ? u : v, members)) {
                    changed[axis](j, i) = 1;
                    if (flow_.strips->owns(cell)) {
                        any.store(true, std::memory_order_relaxed);
                    }
                }
            }
        });
        spread_to_faces(flow_, 0, changed[0]);
        spread_to_faces(flow_, 1, changed[1]);
        if (stops) {
            links_.follow(*flow_.tables, nullptr, {});
        }
        follow_edit(any);
    }

    void set_bed(CellValues bed) override { share_bed(copy_of(bed)); }
    void set_manning(CellValues manning) override { share_manning(copy_of(manning)); }

    void share_bed(SharedValues bed) override {
        recall();
        require_map(ground(), bed.values);
        uplift_.forget();
        if (move_bed(std::move(bed), clock().steps > 0)) {
            follow_edit(true, false);
            expect_edit();
        }
    }

    void lift(const Spec& uplift) override {
        require_inputs(uplift, 1, nullptr);
        move_ground(GroundMotion::at_once(*uplift.strength), clock().time, true);
        time_step_.ceiling = std::min(time_step_.ceiling, time_step_.starting);
    }

    void share_manning(SharedValues manning) override {
        recall();
        require_map(ground(), manning.values);
        const CellValues old = ground().manning.values;
        if (!std::ranges::equal(manning.values, old)) {
            Ground changed = ground();
            changed.manning = std::move(manning);
            flow_.tables = tables_for(std::move(changed)).first;
            structures_.follow_ground(flow_, uplift_, settings_.gravity);
            find_levels();
        }
    }

    void set_boundaries(Boundaries boundaries) override {
        set_conditions(specs_of(ground().terrain, boundaries.rules), boundaries.wraps_x,
                       boundaries.wraps_y);
    }

    void set_conditions(const std::vector<Spec>& specs, bool wraps_x, bool wraps_y) override {
        recall();
        auto rules = rules_of(specs);
        if (const Strip& strip = flow_.water.strip;
            wraps_x != strip.wraps_x || wraps_y != strip.wraps_y) {
            auto rejoined = std::make_shared<Tables>(*flow_.tables);
            rejoined->set_wrapping(wraps_x, wraps_y, threads_);
            flow_.set_wrapping(std::move(rejoined));
            find_levels();
        }
        Edges<Real> edges(std::move(rules), flow_, settings_.gravity);
        const bool opens_otherwise = edges.outlets() != edges_.outlets();
        edges.succeed(edges_, flow_);
        edges_ = std::move(edges);
        if (opens_otherwise) {
            auto drained = std::make_shared<Tables>(*flow_.tables);
            drained->set_outlets(edges_.outlets(), threads_);
            flow_.tables = std::move(drained);
            find_levels();
        }
        edges_.choose(clock().time);
        gauges_.place(flow_, edges_);
        match_tracer_seas(false);
    }

    void level_open_sea() override {
        recall();
        edges_.match_far_field(flow_, true);
    }

    void set_processes(const std::vector<Spec>& specs, const CloudKinds& clouds) override {
        if (!clouds.empty()) {
            flow_.make_film();
        }
        processes_.replace(specs, clouds, clock().time);
        follow_processes(specs);
    }

    void add_processes(const std::vector<Spec>& specs) override {
        processes_.add(specs);
        follow_processes(specs);
    }

    void open_budget() override {
        recall();
        flow_.ledger.open(flow_.water.volume(communicator()));
        for (std::size_t k = 0; k < flow_.tracers.size(); ++k) {
            flow_.tracers.ledger(k).open(flow_.tracers.amount(k, flow_.water, communicator()));
        }
    }

    void set_tracers(const std::vector<Tracer>& tracers) override {
        recall();
        std::vector<Tracer> unspread = tracers;
        std::vector<double> diffusion;
        diffusion.reserve(tracers.size());
        for (Tracer& tracer : unspread) {
            // Below 0 it stays, to be refused.
            diffusion.push_back(std::exchange(tracer.diffusion, std::min(tracer.diffusion, 0.0)));
        }
        flow_.tracers = Tracers<Real>(unspread, flow_.water.strip,
                                      kernels_for<Kernels<Real>>(settings_.instruction_set).tracer);
        diffusion_ = std::move(diffusion);
        structures_.follow_tracers(flow_);
        match_tracer_seas(true);
    }

    void set_concentration(std::size_t tracer, CellValues concentration) override {
        recall();
        require_map(ground(), concentration);
        std::vector<double> means(area_of(cells()).size());
        each_cell([&](Place cell, Surface& surface) {
            means[area_of(cells()).index(cell)] =
                mean_by_depth(flow_, cell, concentration, surface);
        });
        flow_.tracers.set_concentration(tracer, means, flow_.water, communicator());
        flow_.share_margins();
        if (clock().steps == 0 && edges_.has_sea()) {
            flow_.tracers.match_sea(tracer, true);
        }
    }

    void set_tracer_inputs(TracerInputs inputs) override {
        flow_.tracers.add_inputs(inputs, flow_.water.strip, true);
    }
    void add_tracer_inputs(const TracerInputs& inputs) override {
        flow_.tracers.add_inputs(inputs, flow_.water.strip, false);
    }
    void spill(const Spill& spill) override {
        recall();
        const FlushDenormals flush;
        flow_.tracers.spill(spill, flow_.water, communicator());
    }

    void read_tracer(std::size_t tracer, std::span<double> out) const override {
        const Plane<Real>& c = flow_.tracers.concentration(tracer);
        c.fetch();
        fill(out, [&](auto put) {
            each_member(false, [&](Place cell, const Surface::Member& member) {
                put(member.at, member.depth > 0 ? c(cell.row, cell.column) : 0);
            });
        });
    }

    [[nodiscard]] Budget tracer_budget(std::size_t tracer) const override {
        backend_.require_whole();
        return flow_.tracers.ledger(tracer).budget(
            flow_.water.h.twin()
                ? backend_->amount(flow_, &flow_.tracers.field(tracer), communicator())
                : flow_.tracers.amount(tracer, flow_.water, communicator()));
    }

    void add_bodies(const std::vector<Body>& bodies) override {
        if (!bodies.empty()) {
            throw std::invalid_argument("bodies cannot be used with subgrid cells");
        }
    }
    [[nodiscard]] std::vector<BodyState> bodies() const override { return {}; }
    [[nodiscard]] const std::vector<double>& body_tracks() const override {
        static const std::vector<double> none;
        return none;
    }

    void set_structures(const std::vector<Structure>& structures) override {
        recall();
        Ground changed = ground();
        changed.barriers = barriers_of(structures, ground().terrain);
        structures_.set(structures, flow_, uplift_, settings_.gravity);
        if (change_ground(std::move(changed), clock().steps > 0)) {
            follow_edit(true);
        }
        gauges_.place(flow_, edges_);
        if (clock().steps == 0 || structure_table().empty()) {
            structures_.begin(flow_, clock().time);
        }
    }
    [[nodiscard]] std::vector<bool> joining_structures() const override {
        return structures_.list.joining();
    }
    [[nodiscard]] std::optional<Structure::Cell> stranded_ground() const override {
        const std::optional<Place> at = structures_.stranded(ground());
        return at ? std::optional(Structure::Cell{at->row, at->column}) : std::nullopt;
    }
    [[nodiscard]] const std::vector<double>& structure_table() const override {
        return structures_.list.table();
    }

    void record_gauges(Gauges gauges) override {
        recall();
        if (structures_.list.record_every(gauges.every)) {
            structures_.begin(flow_, clock().time);
        }
        GaugeRecorder<Real> recorder(std::move(gauges), ground().terrain, structures_.list);
        recorder.place(flow_, edges_);
        gauges_ = std::move(recorder);
        gauges_.sample(flow_, edges_, links_, settings_.gravity, clock().time, 0);
    }
    [[nodiscard]] std::vector<bool> measuring_sections() const override {
        return gauges_.measuring();
    }
    [[nodiscard]] const std::vector<double>& gauge_table() const override {
        return gauges_.table();
    }

    void record_maxima(double arrival_depth) override {
        recall();
        maxima_.emplace(arrival_depth, settings_.gravity, threads_).begin(flow_, clock().time);
    }

    void read(Field field, std::span<double> out) const override {
        read_field(name_of(field), out);
    }

    void sample(Index stride, std::span<float> out) const override {
        const auto kept = [=](Index count) {
            return ((count - 1) / std::max(stride, Index{1})) + 1;
        };
        const Area thinned{{0, kept(ground().terrain.rows)}, {0, kept(ground().terrain.columns)}};
        if (stride < 1 || out.size() != (3 + flow_.tracers.size()) * thinned.size()) {
            throw std::invalid_argument("that sample does not fit the array");
        }
        std::ranges::fill(out, 0);
        for (std::size_t k = 0; k < flow_.tracers.size(); ++k) {
            flow_.tracers.concentration(k).fetch();
        }
        each_member(true, [&](Place cell, const Surface::Member& member) {
            if (member.depth == 0 || member.at.row % stride != 0 ||
                member.at.column % stride != 0) {
                return;
            }
            std::size_t next = thinned.index({member.at.row / stride, member.at.column / stride});
            const auto put = [&](double value) {
                out[std::exchange(next, next + thinned.size())] = static_cast<float>(value);
            };
            std::ranges::for_each(std::array{member.depth, member.velocity[0], member.velocity[1]},
                                  put);
            for (std::size_t k = 0; k < flow_.tracers.size(); ++k) {
                put(flow_.tracers.concentration(k)(cell.row, cell.column));
            }
        });
    }

    [[nodiscard]] Budget budget() const override {
        backend_.require_whole();
        return flow_.ledger.budget(flow_.water.h.twin()
                                       ? backend_->amount(flow_, nullptr, communicator())
                                       : flow_.water.volume(communicator()));
    }

    void restore(const Checkpoint& state) override {
        recall();
        if (state.contains("uplift")) {
            move_bed(uplift_.restore(state, flow_.tables), false);
        }
        restore_state(state);
        edges_.choose(clock().time);
        find_levels();
    }

protected:
    void declare(State& state) override {
        backend_.require_whole();
        const auto offer = [&](const FieldInfo& info, auto read) {
            state.offer(info, [&](std::span<double> out) { fill(out, read); });
        };
        // These come first, and so stand for the cells' own.
        for (const std::size_t part : {0, 1, 2}) {
            offer({std::array{"u", "v", "depth"}[part]}, [&](auto put) {
                each_member(part < 2, [&](Place, const Surface::Member& member) {
                    put(member.at, part < 2 ? member.velocity[part] : member.depth);
                });
            });
        }
        offer({"uplift"}, [&](auto put) {
            area_of(ground().terrain).each([&](Place at) { put(at, uplift_.at(at)); });
        });
        uplift_.declare(state);
        const std::size_t offered = state.description.fields.size();
        flow_.declare(state);
        state.description.fields.resize(offered);
        declare_clock(state, time_step_.ceiling);
        links_.declare(state, *flow_.tables, *flow_.strips);
        structures_.list.declare(state);
        edges_.declare(state, *flow_.strips);
        processes_.declare(state);
        gauges_.declare(state);
        if (maxima_) {
            maxima_->declare(state, flow_, clock().time, offer);
        }
    }

    [[nodiscard]] double next_event() const override {
        const double now = clock().time;
        return std::min(
            {processes_.next_event(now), edges_.next_event(now), flow_.tracers.next_event(now)});
    }

    [[nodiscard]] double stable_step() const override {
        double longest = settings_.max_step;
        for (const double diffusion : diffusion_) {
            longest = std::min(longest, diffusion_step({.diffusion = diffusion}, cells()));
        }
        return time_step_.stable(clock().time, next_event(), longest, flow_.water,
                                 Inlets{&edges_, &flow_}, processes_, communicator());
    }

    void take_step(double end, double allowed, Team& team) override {
        const FlushDenormals flush;
        const double now = clock().time;
        const GroundMotion motion = begin_uplift(end);
        backend_.begin_step();
        processes_.begin_step(now, end);
        edges_.begin_step(clock(), end, flow_, processes_.barometer(), communicator());
        flow_.tracers.begin_step(now, end, dither_at(clock().steps));
        const double rate = backend_ ? move_on_device(end) : move_water(end, team);
        edges_.end_step(flow_, end - now);
        // The faces are half a step ahead of the levels, so the bed moves when the levels do.
        move_ground(motion, end, false);
        time_step_.wave_rate = communicator().max(motion.empty() ? rate : stepper_.wave_rate());
        time_step_.ceiling = TimeStep::growth * allowed;
        flow_.ledger.settle(communicator());
        flow_.tracers.settle(communicator());
        if (maxima_ && !backend_ && std::isfinite(time_step_.wave_rate)) {
            std::vector surfaces(static_cast<std::size_t>(team.limit()),
                                 Surface(*flow_.tables, settings_.gravity));
            stepper_.each_row(team, [&](Index j, std::size_t own) {
                for (const Span run : stepper_.runs(j)) {
                    maxima_->end_step(flow_, j, run.within({0, cells().columns}), now, end,
                                      surfaces[own]);
                }
            });
        }
        gauges_.sample(flow_, edges_, links_, settings_.gravity, end, end - now);
        edges_.choose(end);
        processes_.end_step(end, [&] {
            flow_.fetch_ponds();
            return landscape_of(flow_);
        });
        backend_.end_step();
        if (backend_ && !std::isfinite(time_step_.wave_rate)) {
            recall();
            find_levels();  // which finds the fault's row
            time_step_.wave_rate = never;
        }
    }

    void check_state() const override {
        backend_.require_whole();
        if (!std::isfinite(time_step_.wave_rate)) {
            throw SimulationError(describe_fault(flow_.water, stepper_.fastest_row(), clock().time,
                                                 settings_.gravity, true));
        }
    }

private:
    /// The boundaries, as the time step asks them.
    struct Inlets {
        const Edges<Real>* edges;
        const Flow<Real>* flow;

        [[nodiscard]] double entering_rate(double from, double to,
                                           const Water<Real>& /*water*/) const {
            return edges->entering_rate(from, to, *flow);
        }
    };

    /// Each returns this rank's fastest wave, in cells a second.
    double move_water(double end, Team& team) {
        const double now = clock().time;
        stepper_.begin_step(flow_, processes_, team);
        links_.step(flow_, end - now, settings_.gravity);
        edges_.step(flow_, end - now);
        const auto work_structures = [&] {
            structures_.step(flow_, now, end, [&](Place cell) { stepper_.wake(cell); });
        };
        stepper_.step(flow_, edges_, processes_, diffusion_, end - now, dither_at(clock().steps),
                      team, structures_.empty() ? std::function<void()>() : work_structures);
        return stepper_.wave_rate();
    }
    double move_on_device(double end) {
        Step numbers = stepper_.numbers();
        numbers.dt = end - clock().time;
        numbers.dither = dither_at(clock().steps);
        return backend_->move_water({flow_, links_, edges_, structures_, processes_, gauges_,
                                     maxima_ ? &*maxima_ : nullptr, diffusion_, numbers,
                                     clock().time, end}) /
               stepper_.wave_length();
    }

    /// Before an edit, takes the state back from any device.
    void recall() {
        if (backend_) {
            State state{.recalling = true};
            declare(state);
            backend_->forget();
        }
    }

    [[nodiscard]] const Ground& ground() const { return flow_.tables->ground; }

    template <class Visit>
    void each_cell(Visit visit) const {
        backend_.require_whole();
        flow_.fetch_ponds();
        subgrid::each_cell(flow_, settings_.gravity, threads_, visit);
    }

    template <class Visit>
    void each_member(bool moving, Visit visit) const {
        each_cell([&](Place cell, Surface& surface) {
            const Pond pond = pond_of(flow_, cell);
            for (const Surface::Member& member :
                 moving ? surface.spread_moving(cell, pond) : surface.spread(cell, pond)) {
                visit(cell, member);
            }
        });
    }

    /// read(put) calls put(place, value) for the terrain cells in the domain.
    template <class Read>
    void fill(std::span<double> out, Read read) const {
        const Area terrain{flow_.strips->shown(), {0, ground().terrain.columns}};
        if (out.size() != terrain.size()) {
            throw std::invalid_argument("that field does not fit the array");
        }
        std::ranges::fill(out, outside_domain<double>);
        read([&](Place at, double value) {
            if (terrain.contains(at)) {
                out[terrain.index(at)] = value;
            }
        });
    }

    [[nodiscard]] std::pair<std::shared_ptr<const Tables>, std::vector<std::size_t>> tables_for(
        Ground changed) const {
        std::vector<std::size_t> tiles = flow_.tables->tiles_changed_by(changed);
        auto rebuilt = std::make_shared<Tables>(*flow_.tables);
        rebuilt->rebuild(std::move(changed), tiles, threads_);
        return {std::move(rebuilt), std::move(tiles)};
    }

    bool move_bed(SharedValues bed, bool kept) {
        Ground changed = ground();
        changed.bed = std::move(bed);
        return change_ground(std::move(changed), kept);
    }

    /// Returns whether any table changed. The maxima may first be `kept` for the old ground.
    bool change_ground(Ground changed, bool kept) {
        const auto [rebuilt, tiles] = tables_for(std::move(changed));
        if (tiles.empty()) {
            flow_.tables = rebuilt;
            return false;
        }
        if (maxima_ && kept) {
            maxima_->keep(flow_, clock().time);
        }
        if (maxima_) {
            maxima_->raise_bed(ground(), rebuilt->ground);
        }
        links_.follow(*rebuilt, flow_.tables.get(), tiles);
        edges_.stop(flow_);
        follow_owners(flow_, rebuilt, tiles, settings_.gravity);
        follow_bed();
        Surface surface(*rebuilt, settings_.gravity);
        for (const std::size_t tile : tiles) {
            rebuilt->tile(tile).each([&](Place cell) { fit_level(flow_, cell, surface); });
        }
        edges_.follow_ground(flow_);
        structures_.follow_ground(flow_, uplift_, settings_.gravity);
        gauges_.place(flow_, edges_);
        return true;
    }

    void move_ground(const GroundMotion& motion, double time, bool kept) {
        if (motion.empty()) {
            return;
        }
        recall();
        if (move_bed(uplift_.lift(motion, flow_.tables), kept)) {
            find_levels();
            if (maxima_) {
                maxima_->follow_edit(flow_, time);
                maxima_->expect_edit(flow_);
            }
        }
    }

    /// Applies what is sudden, and returns the rest of the step's motion.
    GroundMotion begin_uplift(double end) {
        const double now = clock().time;
        const auto uplifts = processes_.uplifts(now);
        move_ground(GroundMotion::jumps(uplifts, now), now, true);
        GroundMotion motion = GroundMotion::between(uplifts, now, end);
        if (backend_ && !motion.empty()) {
            throw std::invalid_argument("on a device, subgrid cells take only a sudden uplift");
        }
        if (maxima_ && !motion.empty()) {
            maxima_->keep(flow_, now);
        }
        return motion;
    }

    void follow_bed() {
        flow_.water.set_bed(flow_.tables->lowest.values(), communicator());
        time_step_.starting = settings_.cfl * time_step_.length /
                              std::sqrt(settings_.gravity * flow_.water.largest_drop());
    }

    void follow_processes(const std::vector<Spec>& specs) {
        for (const Spec& spec : specs) {
            if (spec.kind == "rain") {
                flow_.make_film();
            } else if (spec.kind == "source" && flow_.fresh.empty()) {
                flow_.fresh = plane_for<Real>(cells());
            }
        }
        for (Plane<Real>& push : flow_.push) {
            push = processes_.uses(&Process<Real>::momentum) ? plane_for<Real>(cells())
                                                             : Plane<Real>();
        }
        const bool was_loaded = !flow_.water.unloaded_bed.empty();
        if (was_loaded) {
            recall();
        }
        flow_.water.unload_bed(processes_.uses(&Process<Real>::head));
        if (was_loaded) {
            find_levels();
        }
    }

    void find_levels() {
        const FlushDenormals flush;
        stepper_.follow_edit(flow_);
        time_step_.wave_rate = communicator().max(stepper_.wave_rate());
    }

    void expect_edit() {
        if (maxima_ && clock().steps > 0) {
            maxima_->expect_edit(flow_);
        }
    }

    void follow_edit(bool changed, bool sets_sea = true) {
        if (communicator().max(changed ? 1 : 0) == 0) {
            return;
        }
        time_step_.ceiling = std::min(time_step_.ceiling, time_step_.starting);
        find_levels();
        // Before the first step, an edit is the initial state.
        if (clock().steps == 0) {
            if (sets_sea) {
                edges_.match_far_field(flow_, false);
            }
            structures_.begin(flow_, clock().time);
            gauges_.clear();
            gauges_.sample(flow_, edges_, links_, settings_.gravity, clock().time, 0);
        }
        if (maxima_ && clock().steps == 0) {
            maxima_->begin(flow_, clock().time);
        } else if (maxima_) {
            maxima_->follow_edit(flow_, clock().time);
        }
    }

    void match_tracer_seas(bool afresh) {
        for (std::size_t k = 0; k < flow_.tracers.size() && edges_.has_sea(); ++k) {
            flow_.tracers.match_sea(k, afresh);
        }
    }

    ShallowWaterSettings settings_;
    /// For the tables and the maps. A step is told its own.
    int threads_;
    Flow<Real> flow_;
    MovingGround uplift_;
    LinkFlows links_;
    StructuresOnCells<Real> structures_;
    Edges<Real> edges_;
    ProcessList<Real> processes_;
    /// Each tracer's, in m²/s.
    std::vector<double> diffusion_;
    Stepper<Real> stepper_;
    TimeStep time_step_;
    GaugeRecorder<Real> gauges_;
    std::optional<Maxima<Real>> maxima_;
    BackendSlot<Backend<Real>> backend_;
};

}  // namespace

}  // namespace thalweg::subgrid

std::unique_ptr<thalweg::ShallowWater> thalweg::Subgrid::create(
    const Grid& terrain, Index k, SharedValues bed, SharedValues manning,
    const ShallowWaterSettings& settings, int threads, std::shared_ptr<Communicator> communicator) {
    if (k < 2 || terrain.dimensions != 2 || terrain.rows < 1 || terrain.columns < 1 ||
        !(terrain.dx > 0) || !(terrain.dy > 0)) {
        throw std::invalid_argument("subgrid cells are at least 2 across, on a 2-D grid");
    }
    subgrid::Ground ground(terrain, k, std::move(bed), std::move(manning));
    require_map(ground, ground.bed.values);
    require_map(ground, ground.manning.values);
    threads = std::max(threads, 1);
    const auto strips = std::make_shared<subgrid::Strips>(std::move(communicator), ground);
    if (settings.single_precision) {
        return std::make_unique<subgrid::SubgridSolver<float>>(std::move(ground), settings, threads,
                                                               strips);
    }
    return std::make_unique<subgrid::SubgridSolver<double>>(std::move(ground), settings, threads,
                                                            strips);
}
