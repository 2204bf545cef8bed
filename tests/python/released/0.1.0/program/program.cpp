// A user's program against every header of thalweg 0.1.0. Never edit it: if it fails to compile,
// link or pass, the library has broken a promise.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <memory>
#include <numbers>
#include <numeric>
#include <optional>
#include <source_location>
#include <span>
#include <stdexcept>
#include <string>
#include <thalweg/bodies/algebra.hpp>
#include <thalweg/bodies/body.hpp>
#include <thalweg/core/array.hpp>
#include <thalweg/core/budget.hpp>
#include <thalweg/core/communicator.hpp>
#include <thalweg/core/grid.hpp>
#include <thalweg/core/instruction_set.hpp>
#include <thalweg/core/model.hpp>
#include <thalweg/erosion/droplet_erosion.hpp>
#include <thalweg/erosion/erosion.hpp>
#include <thalweg/erosion/pipe_erosion.hpp>
#include <thalweg/forcing/boundary.hpp>
#include <thalweg/forcing/clouds.hpp>
#include <thalweg/forcing/forcing.hpp>
#include <thalweg/forcing/pattern.hpp>
#include <thalweg/forcing/schedule.hpp>
#include <thalweg/shallow_water/shallow_water.hpp>
#include <thalweg/shallow_water/tracer.hpp>
#include <thalweg/surface/ground_light.hpp>
#include <thalweg/surface/height_field.hpp>
#include <thalweg/surface/mesh.hpp>
#include <thalweg/surface/trail.hpp>
#include <thalweg/surface/voxel_light.hpp>
#include <thalweg/surface/voxel_mesh.hpp>
#include <thalweg/surface/water_body.hpp>
#include <thalweg/surface/water_surface.hpp>
#include <thalweg/voxel/voxel.hpp>
#include <thalweg/voxel/voxel_water.hpp>
#include <utility>
#include <vector>

namespace tw = thalweg;
namespace vx = thalweg::voxel;

namespace {

using Values = std::vector<double>;
using Here = std::source_location;
using Water = std::unique_ptr<tw::ShallowWater>;
constexpr double g = 9.81;
constexpr double pi = std::numbers::pi;
int checks = 0;
int failures = 0;

void check(bool holds, Here here = Here::current()) {
    ++checks;
    if (!holds) {
        ++failures;
        std::cerr << "the check on line " << here.line() << " failed\n";
    }
}

void near(double got, double wanted, double tolerance = 1e-10, Here here = Here::current()) {
    const bool holds = std::abs(got - wanted) <= tolerance;
    check(holds, here);
    if (!holds) {
        std::cerr << "  " << got << " is not " << wanted << '\n';
    }
}

void same(tw::Vec3 got, tw::Vec3 wanted, Here here = Here::current()) {
    near(tw::length(got - wanted), 0, 1e-12, here);
}

template <class Error = std::invalid_argument>
void refuses(auto call, Here here = Here::current()) {
    bool threw = false;
    try {
        call();
    } catch (const Error&) {
        threw = true;
    }
    check(threw, here);
}

double total(const auto& values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
}

template <std::size_t Rank>
tw::SharedArray<Rank> shared(std::array<std::size_t, Rank> shape, const Values& values) {
    auto array = std::make_shared<xt::xtensor<double, Rank>>(shape);
    std::copy(values.begin(), values.end(), array->data());
    return array;
}

/// 8 × 6 cells of 2 m².
constexpr tw::Grid pond{
    .dimensions = 2, .columns = 8, .rows = 6, .dx = 1, .dy = 2, .west = 0, .south = 0};
constexpr std::size_t cells = 48;
constexpr std::size_t middle = 28;
constexpr double area = 96;

Values slope() {
    Values bed(cells);
    for (std::size_t k = 0; k < cells; ++k) {
        bed[k] = 0.1 * static_cast<double>(8 - k % 8);
    }
    return bed;
}

tw::Forcing steady(tw::ForcingKind kind, const Values& components, tw::Pattern where = {}) {
    return {kind, pond, {}, shared<4>({1, components.size(), 1, 1}, components), std::move(where)};
}

tw::BoundaryRule rule(tw::BoundaryKind kind, tw::Side side, double value = 0) {
    return {.kind = kind,
            .sides = {side},
            .schedule = {},
            .values = shared<3>({1, 1, 1}, {value}),
            .where = {}};
}

/// A metre of still water.
Water lake(const tw::ShallowWaterSettings& settings = {}) {
    Water water = tw::ShallowWater::create(pond, Values(cells), settings);
    water->set_depth(Values{1});
    water->open_budget();
    return water;
}

template <class Model, class Field>
Values map_of(const Model& model, Field field, std::size_t size = cells) {
    Values values(size);
    model.read(field, values);
    return values;
}

double imbalance(const tw::Budget& b) {
    return b.initial + b.rain + b.sources + b.inflow + b.edits - b.outflow - b.losses - b.stored;
}

/// One rank, which counts what it is asked.
class Counting final : public tw::Communicator {
public:
    tw::Span own_rows(tw::Index total) const override { return Communicator::own_rows(total); }
    void exchange(tw::HaloRows strip, bool wraps) override {
        ++exchanges;
        Communicator::exchange(strip, wraps);
    }
    double max(double value) override {
        ++maxima;
        return Communicator::max(value);
    }
    Values sum_rows(std::span<const double> table, std::size_t width) override {
        ++sums;
        return Communicator::sum_rows(table, width);
    }
    int exchanges = 0;
    int maxima = 0;
    int sums = 0;
};

/// A tank that halves each second, and bursts at 10 s.
class Tank final : public tw::Model {
public:
    Tank() : Model(std::make_shared<tw::Communicator>()) {}
    Tank(const Tank&) = default;
    Values save() const { return saved_clock(0.25); }
    double load(const Values& saved) { return restore_clock(saved); }
    void jump(const tw::Clock& clock) { set_clock(clock); }
    double volume = 1;

protected:
    double stable_step() const override { return communicator().max(0.25); }
    double next_event() const override { return tw::never; }
    void take_step(double end, double, tw::Team&) override {
        volume *= std::exp2(clock().time - end);
    }
    void check_state() const override {
        if (clock().time >= 10) {
            throw tw::SimulationError("the tank burst");
        }
    }
};

/// Overrides every pure virtual, and nothing else.
class Wrapped final : public tw::ShallowWater {
public:
    explicit Wrapped(Water water)
        : ShallowWater(std::make_shared<tw::Communicator>()), in_(std::move(water)) {
        set_clock(in_->clock());
    }
    using ShallowWater::set_forcing;
    Water side_copy() const override { return std::make_unique<Wrapped>(in_->side_copy()); }
    void set_depth(tw::CellValues depth) override { in_->set_depth(depth); }
    void set_velocity(tw::CellValues u, tw::CellValues v) override { in_->set_velocity(u, v); }
    void set_bed(tw::CellValues bed) override { in_->set_bed(bed); }
    void set_manning(tw::CellValues manning) override { in_->set_manning(manning); }
    void set_boundaries(tw::Boundaries rules) override { in_->set_boundaries(std::move(rules)); }
    void level_open_sea() override { in_->level_open_sea(); }
    void set_forcing(std::vector<tw::Forcing> forcing, const tw::CloudKinds& clouds) override {
        in_->set_forcing(std::move(forcing), clouds);
    }
    void open_budget() override { in_->open_budget(); }
    void set_tracers(const std::vector<tw::Tracer>& tracers) override { in_->set_tracers(tracers); }
    void set_concentration(std::size_t k, tw::CellValues c) override {
        in_->set_concentration(k, c);
    }
    void set_tracer_inputs(tw::TracerInputs inputs) override { in_->set_tracer_inputs(inputs); }
    void spill(const tw::Spill& spill) override { in_->spill(spill); }
    void read_tracer(std::size_t k, std::span<double> out) const override {
        in_->read_tracer(k, out);
    }
    tw::Budget tracer_budget(std::size_t k) const override { return in_->tracer_budget(k); }
    void add_bodies(const std::vector<tw::Body>& bodies) override { in_->add_bodies(bodies); }
    std::vector<tw::BodyState> bodies() const override { return in_->bodies(); }
    const Values& body_tracks() const override { return in_->body_tracks(); }
    void record_gauges(tw::Gauges gauges) override { in_->record_gauges(std::move(gauges)); }
    void record_maxima(double arrival_depth) override { in_->record_maxima(arrival_depth); }
    void read(tw::Field field, std::span<double> out) const override { in_->read(field, out); }
    void sample(tw::Index stride, std::span<float> out) const override { in_->sample(stride, out); }
    tw::Budget budget() const override { return in_->budget(); }
    const Values& gauge_table() const override { return in_->gauge_table(); }
    tw::Checkpoint checkpoint() const override { return in_->checkpoint(); }
    void restore(const tw::Checkpoint& state) override { in_->restore(state); }

protected:
    double stable_step() const override { return 1; }
    double next_event() const override { return tw::never; }
    void take_step(double end, double, tw::Team&) override { in_->advance({end}); }
    void check_state() const override {}

private:
    Water in_;
};

/// The same for both erosion models, which share `Erosion`'s pure virtuals.
template <class Kind>
class WrappedErosion : public Kind {
public:
    explicit WrappedErosion(std::unique_ptr<Kind> model)
        : Kind(std::make_shared<tw::Communicator>()), in(std::move(model)) {}
    std::unique_ptr<tw::Erosion> side_copy() const override { return in->side_copy(); }
    void set_boundaries(tw::Boundaries rules) override { in->set_boundaries(std::move(rules)); }
    void read(tw::ErosionField field, std::span<double> out) const override {
        in->read(field, out);
    }
    tw::SoilFlows soil_flows() const override { return in->soil_flows(); }
    tw::Checkpoint checkpoint() const override { return in->checkpoint(); }
    void restore(const tw::Checkpoint& state) override { in->restore(state); }

protected:
    double stable_step() const override { return tw::never; }
    double next_event() const override { return tw::never; }
    void take_step(double end, double, tw::Team&) override { in->advance({end}); }
    void check_state() const override {}
    std::unique_ptr<Kind> in;
};

struct WrappedPipes final : WrappedErosion<tw::PipeErosion> {
    using WrappedErosion::WrappedErosion;
    void set_depth(tw::CellValues depth) override { in->set_depth(depth); }
    void set_forcing(std::vector<tw::Forcing> forcing, const tw::CloudKinds& clouds) override {
        in->set_forcing(std::move(forcing), clouds);
    }
    void open_budget() override { in->open_budget(); }
    tw::Budget budget() const override { return in->budget(); }
};

struct WrappedDrops final : WrappedErosion<tw::DropletErosion> {
    using WrappedErosion::WrappedErosion;
    std::vector<std::array<double, 4>> trace(double x, double y) const override {
        return in->trace(x, y);
    }
};

void core() {
    const tw::Span span{2, 7};
    check(span.size() == 5 && span.contains(2) && !span.contains(7));
    check(span.within({.begin = 7, .end = 9}).empty() && tw::wrapped(-1, 5) == 4);
    const tw::Grid grid{2, 8, 6, 1, 2, 30, 40};
    check(grid.columns == 8 && grid.rows == 6 && grid.west == 30 && grid.south == 40);
    check(grid.cell_area() == 2 && grid.finest_spacing() == 1);
    check(grid.spacing(tw::Axis::y) == 2 && grid.face_length(tw::Axis::x) == 2);
    tw::Sum sum{1e100, 0};
    sum.add(1);
    sum.add(-1e100);
    check(sum.value() == 1 && sum.rounded == 0 && sum.remainder == 1);
    const tw::Budget b{1, 2, 3, 4, 5, 6, 7, 8};
    check(Values{b.initial, b.stored, b.rain, b.sources, b.inflow, b.outflow, b.losses, b.edits} ==
          Values{1, 2, 3, 4, 5, 6, 7, 8});
    const tw::Checkpoint state{{"four", {1, 2, 3, 4}}};
    check(tw::checkpoint_entry(state, "four", 4) == tw::checkpoint_table(state, "four", 2));
    refuses([&] { tw::checkpoint_table(state, "four", 3); });
    check(tw::choose_instruction_set("") == tw::instruction_sets().at(0));
    refuses([] { tw::choose_instruction_set("abacus"); });

    tw::Communicator alone;
    std::array<char, 5> rows{'.', 'a', 'b', 'c', '.'};
    const tw::HaloRows strip{reinterpret_cast<std::byte*>(&rows[1]), 1, 3, 1};
    alone.exchange(strip, true);
    check(std::string(rows.begin(), rows.end()) == "cabca");
    check(strip.row(strip.rows) == strip.first + 3 * strip.row_bytes && strip.halo == 1);
    check(alone.own_rows(6).size() == 6 && alone.sum_rows(state.at("four"), 2) == Values{4, 6});

    Tank tank;
    check(tank.advance({1}) == tw::Stop::arrived && tank.clock().steps == 4);
    near(tank.volume, 0.5);
    check(tank.advance({5, 100, 2.1, tw::never}, 2) == tw::Stop::paused && tank.clock().time == 2);
    check(tank.advance({.until = 5, .steps = 9, .pause_at = 9, .wall_seconds = -1}) ==
          tw::Stop::out_of_wall_time);
    Tank twin(tank);
    twin.jump({9.5, 0.25, 38});
    refuses<tw::SimulationError>([&] { twin.advance({}); });
    refuses<std::runtime_error>([&] { twin.advance({}); });
    check(twin.load(tank.save()) == 0.25 && twin.clock().time == 2.25 &&
          twin.clock().last_step == 0.25);
}

void values_in_space_and_time() {
    const tw::Schedule ramp{0, 10, {0, 4}, false};
    const tw::Schedule stairs{.start = 0, .end = 10, .knots = {0, 4}, .stepwise = true};
    check(ramp.value_count() == 2 && ramp.acts_at(0) && !ramp.acts_at(10));
    check(ramp.next_jump(1) == 10 && stairs.next_jump(1) == 4);
    near(ramp.highest(Values{0, 8}, 0, 2), 4);
    refuses([&] { ramp.check(3); });
    double mean = 0;
    for (const tw::KnotWeight& each : ramp.mean(0, 2)) {
        mean += each.weight * Values{0, 8}.at(each.knot);
    }
    near(mean, 2);

    const tw::Pattern patch{shared<2>({1, 2}, {1, 0.5}), 2, 3};
    check(patch.rows(pond).begin == 2 && patch.columns(pond).end == 5 && patch.map_row(2) == 2);
    check(*patch.from(2, 4) == 0.5 && patch.at(pond, 2, 3) == 1 && patch.at(pond, 0, 0) == 0);
    const tw::Pattern part{
        .weights = {}, .first_row = 1, .first_column = 0, .held = tw::HeldRows{5, 3, 6, 4}};
    check(part.map_row(0) == 1 && part.rows(pond).end == 5);
    check(Values{5, 3, 6, 4} == Values{1.0 * part.held->first, 1.0 * part.held->count,
                                       1.0 * part.held->total, 1.0 * part.held->window_rows});
    tw::check_fit(pond, 6, 8, patch);
    refuses([&] { tw::check_fit(pond, 5, 8, patch); });

    const auto values = shared<4>({2, 1, 1, 1}, {-2, 6});
    const tw::Forcing source(tw::ForcingKind::source, pond, ramp, values, patch,
                             std::make_shared<Counting>());
    check(source.kind() == tw::ForcingKind::source && source.schedule().knots == ramp.knots);
    check(source.rows().size() == 1 && source.columns().begin == 3);
    check(source.highest(0, 5) == 6 && source.lowest(0, 5) == -2);
    check(source.magnitude(0, 5) == 6 && source.spread(0, 5) == 6);
    Values doubles(8);
    std::vector<float> floats(8);
    source.add_row(ramp.mean(0, 4), 0, 3, 2, {0, 8}, doubles.data());
    source.add_row<float>(tw::Blend{{1, 0.5}}, 0, 1, 2, {4, 8}, floats.data());
    check(doubles == Values{0, 0, 0, 6, 3, 0, 0, 0} && floats[4] == 1.5F && floats[3] == 0);
    refuses([&] { tw::Forcing(tw::ForcingKind::wind, pond, ramp, values); });
}

/// Ritter's solution leaves 4/9 of the depth at the dam, moving at 2/3 of the wave speed.
void dam_break() {
    const tw::ShallowWaterSettings all{
        tw::Scheme::muscl, true, g, 0.8, 1, tw::instruction_sets().back(), 1};
    const tw::ShallowWaterSettings named{.scheme = tw::Scheme::muscl,
                                         .single_precision = false,
                                         .gravity = g,
                                         .cfl = 0.9,
                                         .max_step = tw::never,
                                         .instruction_set = "",
                                         .cells_per_thread = 8192};
    for (const auto& settings : {all, named}) {
        const Water flume = tw::ShallowWater::create({1, 400, 1, 0.1}, Values(400), settings);
        Values depth(400);
        std::fill_n(depth.begin(), 200, 1);
        flume->set_depth(depth);
        flume->advance({.until = 2}, 2);
        depth = map_of(*flume, tw::Field::depth, 400);
        const Values u = map_of(*flume, tw::Field::u, 400);
        near((depth[199] + depth[200]) / 2, 4.0 / 9, 0.01);
        near((u[199] + u[200]) / 2, 2 * std::sqrt(g) / 3, 0.05);
        near(total(depth), 200, 1e-3);
        check(depth.back() <= tw::dry_depth);
    }
    const Water linear = lake({.scheme = tw::Scheme::cir});
    linear->set_boundaries({{}, true, true});
    linear->set_velocity(Values{0.5}, Values{0.25});
    linear->advance({.steps = 5});
    near(map_of(*linear, tw::Field::v)[middle], 0.25);
}

/// Uniform water on a torus, where each forcing has a closed form.
void forcing() {
    using Kind = tw::ForcingKind;
    const auto after = [](Kind kind, const Values& components, double u = 0) {
        Water water = lake({.max_step = 0.02});
        water->set_boundaries({.rules = {}, .wraps_x = true, .wraps_y = true});
        water->set_velocity(Values{u}, Values{0});
        water->set_forcing({steady(kind, components)});
        water->advance({2});
        near(imbalance(water->budget()), 0);
        return water;
    };
    const Water rained = after(Kind::rain, {0.01});
    near(rained->budget().rain, 0.02 * area);
    rained->set_forcing({});
    rained->advance({3});
    near(map_of(*rained, tw::Field::depth)[middle], 1.02);
    near(after(Kind::source, {-0.01})->budget().stored, 0.98 * area);
    near(after(Kind::loss, {0.01})->budget().losses, 0.02 * area);
    near(after(Kind::green_ampt, {0.01, 0})->budget().losses, 0.02 * area, 1e-6);
    near(map_of(*after(Kind::force, {0.1, -0.2}), tw::Field::v)[middle], -0.4);
    near(map_of(*after(Kind::pressure, {500}), tw::Field::depth)[middle], 1);
    // The stress is ρ C W², with air about 1.2 thousandths as dense as water.
    near(map_of(*after(Kind::wind, {10, 0, 0.002}), tw::Field::u)[middle], 4.8e-4, 2e-5);
    near(map_of(*after(Kind::coriolis, {0.1}, 1), tw::Field::v)[middle], -std::sin(0.2), 1e-3);

    const Water rough = after(Kind::force, {0, 0}, 1);
    rough->set_manning(Values{0.1});
    rough->advance({4});
    near(map_of(*rough, tw::Field::u)[middle], 1 / (1 + g * 0.01 * 2), 1e-3);
}

tw::CloudKinds clouds() {
    const tw::Forcing wind = steady(tw::ForcingKind::force, {-1, 0});
    const tw::Pattern east{shared<2>({6, 2}, Values(12, 1)), 0, 6};
    const tw::Clouds listed{
        wind, {}, east, 1e-3, 2, 4, 2, 0, true, 7, std::make_shared<tw::Communicator>()};
    const tw::Clouds named{.wind = wind,
                           .where = {},
                           .birthplace = east,
                           .rate = 1e-3,
                           .radius = 2,
                           .reach = 4,
                           .cover = 2,
                           .lake_area = 0,
                           .exponential = false,
                           .seed = 1,
                           .communicator = listed.communicator};
    check(listed.radius == 2 && listed.reach == 4 && listed.cover == 2 && listed.seed == 7);
    return {std::make_shared<tw::Clouds>(listed), std::make_shared<tw::Clouds>(named)};
}

void rain_from_clouds() {
    const Water land = tw::ShallowWater::create(pond, slope());
    land->set_manning(Values{0.03});
    land->set_forcing({steady(tw::ForcingKind::loss, {1e-6})}, clouds());
    land->advance({20});
    check(land->budget().rain > 0);
    near(imbalance(land->budget()), 0);
}

void boundaries() {
    using Kind = tw::BoundaryKind;
    const auto after = [](const tw::BoundaryRule& only, double until) {
        Water water = lake();
        const tw::Boundaries rules{{only}};
        tw::check_rules(pond, rules);
        water->set_manning(Values{0.1});
        water->set_boundaries(rules);
        water->advance({until});
        near(imbalance(water->budget()), 0);
        return water;
    };
    near(after(rule(Kind::wall, tw::Side::west), 5)->budget().stored, area);
    near(after(rule(Kind::discharge, tw::Side::south, 2), 5)->budget().inflow, 10, 1e-6);
    near(after(rule(Kind::level, tw::Side::north, 1.2), 300)->budget().stored / area, 1.2, 0.02);
    check(after(rule(Kind::wave, tw::Side::west, 1.1), 2)->budget().inflow > 1);
    check(after(rule(Kind::outflow, tw::Side::east), 30)->budget().stored < area / 2);
    const tw::BoundaryRule absorbing{
        Kind::absorbing, {tw::Side::west, tw::Side::east}, {}, shared<3>({1, 1, 1}, {0}), {}};
    const Water sea = after(absorbing, 1);
    sea->set_depth(Values{1.5});
    sea->level_open_sea();
    sea->advance({5});
    near(sea->budget().edits, area / 2);
    near(sea->budget().stored, 1.5 * area, 1e-6);
    tw::BoundaryRule misfit = absorbing;
    misfit.values = shared<3>({1, 1, 2}, {0, 0});
    refuses([&] { tw::check_rules(pond, {{misfit}}); });

    Values bed(cells);
    bed[0] = std::nan("");
    auto beside = tw::cells_beside_exterior(pond, bed);
    check(beside == tw::cells_beside_exterior(pond, bed, std::make_shared<Counting>()));
    std::ranges::sort(beside);
    check(beside == std::vector<tw::Index>{1, 8});
    const Water notched = tw::ShallowWater::create(pond, bed);
    notched->set_depth(Values{1});
    notched->set_boundaries({{rule(Kind::discharge, tw::Side::nodata, 0.5)}});
    notched->advance({2});
    near(notched->budget().inflow, 1, 1e-6);
    check(std::isnan(map_of(*notched, tw::Field::depth)[0]));
}

void tracers() {
    Wrapped water(lake());
    water.set_tracers({{0.1, 0}, {.diffusion = 0, .decay = 0.5}});
    water.set_concentration(1, Values{4});
    water.open_budget();
    water.advance({2});
    Values concentration(cells);
    water.read_tracer(1, concentration);
    near(concentration[middle], 4 * std::exp(-1), 1e-6);
    near(water.tracer_budget(1).losses, 4 * area * (1 - std::exp(-1)), 1e-4);

    water.set_forcing(
        {steady(tw::ForcingKind::rain, {0.01}), steady(tw::ForcingKind::loss, {0.01})});
    water.set_boundaries({{rule(tw::BoundaryKind::discharge, tw::Side::west, 1)}});
    const tw::Pattern cell{shared<2>({1, 1}, {1}), 3, 4};
    const tw::TracerInputs inputs{
        {{0, 0, {}, {3}}},
        {tw::Dose{.carrier = 0, .tracer = 0, .schedule = {}, .values = {5}}},
        {1},
        {{0, 2.5, 3.5, 7, cell}}};
    water.set_tracer_inputs({.forcing = inputs.forcing,
                             .boundaries = inputs.boundaries,
                             .evaporation = inputs.evaporation,
                             .spills = inputs.spills});
    water.spill({.tracer = 0, .start = 0, .end = 0, .amount = 1, .where = cell});
    water.advance({4});
    const tw::Budget budget = water.tracer_budget(0);
    near(budget.inflow, 5 * 2, 1e-5);
    near(budget.sources, (7 + 1) * 2 + 3 * 0.02 * area, 1e-6);  // the spills and the rain
    near(budget.losses, 0);
    near(imbalance(budget), 0);
}

/// A current of 0.5 m/s round a torus.
void records() {
    const auto ranks = std::make_shared<Counting>();
    const auto scene = [&] {
        Water water = tw::ShallowWater::create(pond, Values(cells), {}, ranks);
        water->set_bed(Values(cells, 3));
        water->set_boundaries({{}, true, true});
        water->set_depth(Values{2});
        water->set_velocity(Values{0.5}, Values{0});
        const tw::Gauges::Crossing first{{2, 3, tw::Axis::x, 1}, 1};
        const tw::Gauges::Crossing second{
            .face = tw::Face{.row = 3, .column = 4, .axis = tw::Axis::x, .outward = -1},
            .sign = -1};
        const tw::Gauges gauges{{{3, 4}, tw::Gauges::Cell{.row = 0, .column = 7}},
                                {{first, second}}};
        water->record_gauges({.points = gauges.points, .sections = gauges.sections});
        water->record_maxima(0.01);
        return water;
    };
    const Water water = scene();
    water->advance({1});
    const Values last(water->gauge_table().end() - 10, water->gauge_table().end());
    const Values exact{1, 2, 0.5, 0, 5, 2, 0.5, 0, 5, 4};
    for (std::size_t k = 0; k < exact.size(); ++k) {
        near(last[k], exact[k]);
    }
    using Field = tw::Field;
    for (const auto& [field, value] : {std::pair{Field::max_depth, 2.0},
                                       {Field::max_level_above_bed, 2},
                                       {Field::max_speed, 0.5},
                                       {Field::max_depth_speed, 1}}) {
        near(map_of(*water, field)[middle], value, 1e-6);
    }
    std::vector<float> picture(3 * cells / 4);
    water->sample(2, picture);
    near(total(picture), 2.5 * cells / 4, 1e-5);
    check(ranks->exchanges > 0 && ranks->maxima > 0 && ranks->sums > 0);

    // Water arrives when it is deeper than it was at first.
    check(std::isinf(map_of(*water, Field::arrival_time)[middle]));
    water->set_depth(Values{3});
    near(map_of(*water, Field::arrival_time)[middle], 1);

    Values waves = slope();
    water->set_depth(waves);
    water->advance({2});
    const Water restored = scene();
    const Water copy = water->side_copy();
    restored->restore(water->checkpoint());
    for (tw::Model* each : {water.get(), restored.get(), copy.get()}) {
        each->advance({3});
    }
    waves = map_of(*water, Field::depth);
    check(waves == map_of(*restored, Field::depth) && waves == map_of(*copy, Field::depth));
    check(restored->gauge_table() == water->gauge_table());
    refuses([&] { restored->restore({}); });
}

void algebra() {
    const tw::Vec3 x{1, 0, 0};
    const tw::Vec3 y{.x = 0, .y = 1, .z = 0};
    tw::Vec3 a{1, 2, 2};
    check(a[1] == 2 && tw::length(a) == 3 && tw::dot(a, y) == 2);
    same(tw::cross(x, y), tw::upward);
    same(tw::abs(-a) * a, {1, 4, 4});
    same(3 * tw::unit(a) + x - y, {2, 1, 2});
    same((a += x) -= y, {2, 1, 2});
    const tw::Mat3 axes = tw::Rotation{1, {}}.turned({0, 0, pi / 2}).axes();
    same(axes * x, y);
    same(tw::along(axes, y), x);
    same(tw::Rotation{.w = 0, .v = tw::upward}.axes()[0], -x);
    const tw::Mat3 sum = tw::principal(axes, {1, 3, 4}) + tw::diagonal({1, 1, 1});
    same(tw::symmetric_inverse(sum) * tw::Vec3{4, 2, 5}, {1, 1, 1});
    same(tw::Mat3{.columns = {y, x, a}}.columns[2], a);
}

/// Archimedes: a body displaces its own weight.
void bodies() {
    const tw::Solid box{tw::Shape::box, {0.5, 1, 0.25}, 500, 0.5};
    const tw::Solid ball{
        .shape = tw::Shape::sphere, .half = {0.2, 0.2, 0.2}, .density = 400, .friction = 0.3};
    check(box.is_box() && box.volume() == 1 && box.thickness() == 0.5 && ball.radius() == 0.2);
    near(ball.gyration().z, 0.4 * 0.04);
    const tw::Motion afloat{{2.5, 5, 0}, {}, {}, {}};
    const tw::Motion towed{.position = {6, 2, 0}, .rotation = {}, .velocity = {}, .spin = {}};
    const tw::Path path{{0, 20}, {{6, 2, 0}, {6, 10, 0}}};
    Wrapped water(lake());
    refuses([&] { water.add_bodies({tw::Body{}}); });
    water.add_bodies({{box, afloat, {}, false},
                      {.solid = ball,
                       .start = towed,
                       .path = {.times = path.times, .points = path.points},
                       .has_heights = false}});
    water.advance({10});
    const std::vector<tw::BodyState> states = water.bodies();
    check(states.size() == 2 && !states[0].has_left);
    near(states[0].displacement, 0.5, 0.05);
    near(states[1].motion.position.y, 6, 1e-6);
    near(states[1].motion.velocity.y, 0.4, 1e-6);
    near(2 * total(map_of(water, tw::Field::displaced)),
         states[0].displacement + states[1].displacement, 0.05);
    near(water.budget().stored, area);
    check(!water.body_tracks().empty() && water.body_tracks().size() % tw::track_width == 0);
    const tw::BodyState gone{afloat, 2, true};
    check(gone.has_left && gone.displacement == 2 && tw::track_width == 9);
}

/// The ground loses what is suspended, gone or removed, and a copy goes on to the same bits.
void erodes(tw::Erosion& model, tw::Erosion& fresh, double time) {
    for (tw::Erosion* each : {&model, &fresh}) {
        each->set_boundaries({{rule(tw::BoundaryKind::outflow, tw::Side::east)}});
    }
    model.advance({time});
    const tw::SoilFlows flows = model.soil_flows();
    const double lost = 2 * (total(slope()) - total(map_of(model, tw::ErosionField::bed)));
    check(lost > 1e-5 && std::ranges::min(map_of(model, tw::ErosionField::soil_depth)) >= 0);
    near(lost, flows.suspended + flows.outflow + flows.removed, 1e-3 * lost);
    const std::unique_ptr<tw::Erosion> copy = model.side_copy();
    fresh.restore(model.checkpoint());
    for (tw::Erosion* each : {&model, &fresh, copy.get()}) {
        each->advance({2 * time});
        check(map_of(*each, tw::ErosionField::bed) == map_of(model, tw::ErosionField::bed));
    }
}

void erosion() {
    const Values bed = slope();
    const Values soil{0.5};
    const Values one{1};
    const tw::Strata strata{bed, soil, one};
    const tw::Strata same_strata{.bed = bed, .soil_depth = soil, .hardness = one};
    const tw::Slippage slippage{.enabled = true, .repose_slope = 0.7, .creep = 0};
    const tw::SoilFlows flows{1, 2, 3};
    check(flows.suspended == 1 && flows.outflow == 2 && flows.removed == 3);

    // Each pair is one model in two spellings, so `erodes` also checks the order of the members.
    WrappedPipes pipes(tw::PipeErosion::create(
        pond, strata, Values{0.03},
        {true, 10, 3e-4, 0.3, 0.01, 1e-4, 1, 2, 0.8, 0.5, {true, 0.7, 0}, ""}));
    const auto fresh = tw::PipeErosion::create(pond, same_strata, Values{0.03},
                                               {.transport = true,
                                                .speedup = 10,
                                                .erodibility = 3e-4,
                                                .capacity = 0.3,
                                                .settling = 0.01,
                                                .threshold = 1e-4,
                                                .pool_depth = 1,
                                                .wave_depth = 2,
                                                .cfl = 0.8,
                                                .max_step = 0.5,
                                                .slippage = slippage,
                                                .instruction_set = ""});
    for (tw::PipeErosion* each : std::array<tw::PipeErosion*, 2>{&pipes, fresh.get()}) {
        each->set_depth(Values{0.01});
        each->set_forcing({steady(tw::ForcingKind::rain, {1e-3})}, {});
        each->open_budget();
    }
    erodes(pipes, *fresh, 20);
    using Field = tw::ErosionField;
    near(pipes.budget().rain, 0.04 * area, 1e-6);
    near(imbalance(pipes.budget()), 0, 1e-6);
    near(2 * total(map_of(pipes, Field::depth)), pipes.budget().stored, 1e-6);
    check(map_of(pipes, Field::u)[middle] > std::abs(map_of(pipes, Field::v)[middle]));
    check(map_of(pipes, Field::sediment)[middle] > 0 &&
          map_of(pipes, Field::mean_depth)[middle] > 0);
    refuses([&] { pipes.set_forcing({steady(tw::ForcingKind::force, {1, 0})}, {}); });
    const double rain = pipes.budget().rain;
    pipes.set_forcing({}, clouds());
    pipes.advance({60});
    check(pipes.budget().rain > rain);

    WrappedDrops drops(tw::DropletErosion::create(
        pond, strata, one, {0.2, 1.5, 64, 0.005, 0.001, 0.03, 40, 0.1, -1, 3, slippage, ""}));
    const auto fresh_drops = tw::DropletErosion::create(pond, strata, one,
                                                        tw::DropSettings{.inertia = 0.2,
                                                                         .radius = 1.5,
                                                                         .lifetime = 64,
                                                                         .evaporation = 0.005,
                                                                         .erodibility = 0.001,
                                                                         .settling = 0.03,
                                                                         .capacity = 40,
                                                                         .typical_slope = 0.1,
                                                                         .sea_level = -1,
                                                                         .seed = 3,
                                                                         .slippage = slippage,
                                                                         .instruction_set = ""});
    const auto path = drops.trace(1.5, 5);
    check(path.size() > 2 && path.back()[0] > path.front()[0]);
    erodes(drops, *fresh_drops, 200);
}

void voxels() {
    const vx::Extent box{4, 3, 5};
    const vx::Place top{.x = 1, .y = 2, .z = 4};
    check(box.size() == 60 && box.index(top) == 57 && box.place(57).y == 2 &&
          !box.contains({4, 0, 0}));
    check(box.in_chunks() == vx::Extent{.columns = 1, .rows = 1, .layers = 1} &&
          vx::chunk_side == 16);
    namespace tag = vx::tag;
    check(vx::toward(top, tag::down).z == 3 && vx::toward(top, tag::east).x == 2 &&
          vx::toward(top, tag::west).x == 0);
    check(vx::toward(top, tag::north).y == 3 && vx::toward(top, tag::south).y == 1);
    check(tag::flow + tag::lava + tag::fresh + tag::solid + tag::cooled + tag::hidden == vx::full);

    std::vector<vx::Byte> fill(60);
    std::vector<vx::Byte> tags(60);
    std::fill_n(tags.begin(), 12, tag::solid);
    const vx::Settings settings{true, false, 5, 32};
    const std::vector<vx::Spring> springs{{{0, 10}, {20}, vx::Liquid::water, {54}, {1}},
                                          {.schedule = {0, 10},
                                           .rates = {5},
                                           .liquid = vx::Liquid::water,
                                           .voxels = {-1},
                                           .weights = {1}}};
    vx::VoxelWater world(box, fill, tags, settings);
    world.set_springs(springs);
    world.pour(std::vector<tw::Index>{57}, 255, vx::Liquid::water);
    world.advance({1});
    const std::vector<vx::Splash> splashes = world.splashes();
    check(!splashes.empty() && splashes[0].amount > 32 && splashes[0].liquid == vx::Liquid::water &&
          box.contains(splashes[0].place));
    world.advance({20});
    check(world.extent() == box && world.stored() == 505 && world.accounts().sources == 250);

    world.read(fill, tags);
    vx::VoxelWater resumed(
        box, fill, tags,
        {.pressure = true, .evaporation = false, .seed = 5, .splash_threshold = 32});
    resumed.set_springs(springs);
    const vx::Progress p = world.progress();
    resumed.resume({p.ticks, p.accounts, p.owed, p.awake, p.splashes});
    vx::VoxelWater copy(world);
    for (vx::VoxelWater* each : {&world, &resumed, &copy}) {
        each->dig(std::vector<tw::Index>{5});
        each->build(std::vector<tw::Index>{18});
        each->pour(std::vector<tw::Index>{59}, 100, vx::Liquid::lava);
        each->set_gates(
            {{{}, true, {0, 1, 2}}, vx::Gate{.schedule = {}, .open = false, .faces = {1}}});
        each->wake_all();
        check(each->awake_chunks() == 1);
        each->advance({60});
        const vx::Accounts& a = each->accounts();
        check(a.outflow > 0 && each->stored() == world.stored() && each->clock().time == 60);
        check(a.initial + a.sources + a.edits - a.outflow - a.drained - a.evaporated -
                  a.solidified - a.buried ==
              each->stored());
    }
    const vx::Accounts a{1, 2, 3, 4, 5, 6, 7, 8};
    check(std::vector<std::int64_t>{a.initial, a.sources, a.outflow, a.edits, a.drained,
                                    a.evaporated, a.solidified,
                                    a.buried} == std::vector<std::int64_t>{1, 2, 3, 4, 5, 6, 7, 8});
    check(vx::Splash{top, vx::Liquid::lava, 9}.amount == 9);
}

/// A floor of rock under a layer of water, in a world of 4 × 3 × 5.
void voxel_pictures() {
    std::vector<vx::Byte> fill(60);
    std::vector<vx::Byte> tags(60);
    std::fill_n(tags.begin(), 12, vx::tag::solid);
    std::fill_n(fill.begin() + 12, 12, vx::full);
    const vx::Volume volume{{4, 3, 5}, fill, tags};
    volume.check();
    refuses([&] { vx::Volume{.extent = {4, 3, 4}, .fill = fill, .tags = tags}.check(); });
    check(volume.shows_rock({0, 0, 0}) && !volume.shows_rock({0, 0, 1}));
    vx::Mesher mesher;
    const vx::Mesher::Rebuilt first = mesher.update(volume);
    check(first.rock == 1 && first.liquid == 1 && mesher.update(volume).rock == 0);
    check(std::ranges::any_of(mesher.rock(), [](const vx::RockVertex& v) {
        return v.point[2] == 1 && v.normal[2] == 1;
    }));
    const vx::LiquidFaces faces{mesher.liquid(vx::Part::tops), mesher.liquid(vx::Part::sides),
                                mesher.liquid(vx::Part::falls), mesher.liquid(vx::Part::lava)};
    check(!faces[0].empty() && !faces[1].empty() && faces[2].empty() && faces[3].empty());
    const vx::LiquidVertex v = faces[0].at(0);
    near(v.point[2], 2, 0.15);
    check(v.depth > 0 && v.slope[0] == 0 && v.flow[0] == 0 && v.churn == 0 &&
          v.shore_contacts <= 16);

    std::vector<vx::Byte> texture(4 * 6 * 5 * 7);
    const auto texel = [&](vx::Place at, vx::Channel channel) {
        return texture[4 * vx::Extent{6, 5, 7}.index({at.x + 1, at.y + 1, at.z + 1}) +
                       static_cast<std::size_t>(channel)];
    };
    vx::light_by_day(volume, {0, 0, 1}, texture);
    check(texel({1, 1, 4}, vx::Channel::sun) > 200 && texel({1, 1, 4}, vx::Channel::sky) > 200);
    tags[1] |= vx::tag::cooled;
    check(vx::choose_materials(volume, texture) && !vx::choose_materials(volume, texture));
    check(texel({0, 0, 0}, vx::Channel::material) == vx::lake_bed &&
          texel({1, 0, 0}, vx::Channel::material) == vx::cooled_lava);
    tags[17] = vx::tag::lava;
    check(vx::light_by_lava(volume, texture) && texel({1, 1, 2}, vx::Channel::glow) > 0);
}

/// The plane z = x / 2 over 8 m × 12 m, under a lake at z = 2.
void surfaces() {
    std::vector<float> heights(cells);
    std::vector<float> depth(cells);
    const std::vector<float> still(cells);
    for (std::size_t k = 0; k < cells; ++k) {
        heights[k] = (static_cast<float>(k % 8) + 0.5F) / 2;
        depth[k] = std::max(2 - heights[k], 0.0F);
    }
    const tw::HeightField bed(heights, 8, 1, 2);
    check(bed.columns() == 8 && bed.rows() == 6 && bed.size() == cells && bed.dx() == 1 &&
          bed.dy() == 2);
    check(bed.width() == 8 && bed.length() == 12 && bed.x(1) == 1.5F && bed.y(1) == 3);
    check(bed.index(3, 4) == middle && bed(3, 4) == bed.heights()[middle]);
    near(bed.at(3, 5), 1.5, 1e-6);
    const std::optional<tw::Vector3> hit = bed.hit({0, 5, 6}, {1, 0, -1});
    near(hit.value()[0], 4, 1e-2);
    refuses([&] { tw::HeightField(heights, 7, 1, 1); });
    const auto light = tw::light_ground(bed, {0, 0, 1})[middle];
    check(light[0] == 0.5F && light[1] == 0 && light[2] > 0.99F);

    const tw::Viewpoint listed{{4, 6, 50}, {0, 0, -1}, 1, 1e-3F, 1000};
    const tw::Viewpoint named{.eye = listed.eye,
                              .forward = listed.forward,
                              .half_angle = 1,
                              .tolerance = 1e-3F,
                              .most_triangles = 1000};
    const tw::Sheet sheet = tw::triangulate(bed, {}, listed, -1);
    const tw::Mesh mesh{sheet.top.points, sheet.top.triangles};
    double covered = 0;
    for (const auto& [i, j, k] : mesh.triangles) {
        const tw::Vector3 a = mesh.points[i], b = mesh.points[j], c = mesh.points[k];
        covered += std::abs((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])) / 2;
    }
    near(covered, area, 1e-3);
    check(!sheet.walls.triangles.empty() && sheet.tolerance >= listed.tolerance);
    const auto triangles = [&](tw::Cover cover) {
        return tw::triangulate(bed, std::vector(cells, static_cast<std::uint8_t>(cover)), named, -1)
            .top.triangles.size();
    };
    check(triangles(tw::Cover::none) == 0 &&
          triangles(tw::Cover::fringe) <= triangles(tw::Cover::full));

    tw::WaterSurface water;
    tw::WaterSurface twin;
    water.update(bed, {depth, still, still}, {1, 0.01F, 9.81F, 2, 3, 4});
    twin.update(bed, tw::WaterCells{.depth = depth, .u = still, .v = still},
                tw::SurfaceSettings{.scale = 1,
                                    .film = 0.01F,
                                    .gravity = 9.81F,
                                    .half_speed = 2,
                                    .shore_reach = 3,
                                    .splash_depth = 4});
    near(water.level[25], 2, 1e-6);
    check(water.shape == twin.shape && water.flow == twin.flow && water.flow[25][0] == 128);
    check(water.cover[25] == static_cast<std::uint8_t>(tw::Cover::full) && water.splashes.empty());

    const std::vector<float> level(cells, 2);
    const tw::HeightField surface(level, 8, 1, 2);
    const tw::WaterBodySettings layers{.layers = 4,
                                       .bottom = 0,
                                       .top = 4,
                                       .shallow = {0, 1, 1},
                                       .deep = {0, 0, 1},
                                       .fade_depth = 2,
                                       .sun = {0, 0, 1}};
    const auto body = tw::water_body(surface, heights, layers);
    check(body == tw::water_body(surface, heights, {4, 0, 4, {0, 1, 1}, {0, 0, 1}, 2, {0, 0, 1}}));
    near((body.at(0)[3] + body.at(cells)[3]) / 255.0, depth[0], 0.01);

    std::vector<float> map(cells);
    tw::stamp_trail(map, 8, {1.5F, 3.5F}, {6.5F, 3.5F}, {2, 2});
    near(map[middle], 1, 1e-5);
    near(map[middle - 8], 0.5, 1e-5);
}

}  // namespace

int main() {
    for (const auto part :
         {core, values_in_space_and_time, dam_break, forcing, rain_from_clouds, boundaries, tracers,
          records, algebra, bodies, erosion, voxels, voxel_pictures, surfaces}) {
        part();
    }
    std::cout << failures << " of " << checks << " checks failed\n";
    return failures == 0 ? 0 : 1;
}
