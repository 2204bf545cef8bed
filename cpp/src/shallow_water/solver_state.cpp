#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "core/kernel_choice.hpp"
#include "shallow_water/solver_contents.hpp"
#include "shallow_water/solver_reading.hpp"

namespace thalweg {

namespace {

template <class Real>
const Kernels<Real>& choose_kernels(const std::string& instruction_set) {
    if constexpr (std::is_same_v<Real, float>) {
        return kernels_for<KernelSet>(instruction_set).single;
    } else {
        return kernels_for<KernelSet>(instruction_set).full;
    }
}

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

/// The y sweep asks for the activity of rows this far beyond a strip.
constexpr Index mask_halo = stencil + 1;

}  // namespace

template <class Real>
Solver<Real>::Solver(const Grid& grid, CellValues bed, const ShallowWaterSettings& settings,
                     std::shared_ptr<Communicator> communicator)
    : ShallowWater(std::move(communicator)),
      settings_(settings),
      kernels_(&choose_kernels<Real>(settings.instruction_set)),
      water_(own_strip(grid, this->communicator())),
      forcing_(*kernels_, grid, settings.gravity),
      bodies_(settings.gravity),
      ledger_(water_.strip),
      wet_(water_.strip.rows(), grid.columns),
      row_rates_(static_cast<std::size_t>(water_.strip.rows())),
      row_work_(row_rates_.size()) {
    load_bed(bed);
    exchange_ground();
    step_ceiling_ = starting_step_;
    survey_all();
}

template <class Real>
Solver<Real>::Solver(const Solver& other, WithoutRecords /*tag*/)
    : ShallowWater(other),
      settings_(other.settings_),
      kernels_(other.kernels_),
      water_(other.water_),
      tracers_(other.tracers_),
      boundaries_(other.boundaries_),
      forcing_(other.forcing_),
      bodies_(other.bodies_.without_tracks()),
      ledger_(other.ledger_),
      wet_(other.wet_),
      active_(other.active_),
      row_rates_(other.row_rates_),
      row_work_(other.row_work_),
      wave_rate_(other.wave_rate_),
      starting_step_(other.starting_step_),
      step_ceiling_(other.step_ceiling_) {}

template <class Real>
std::unique_ptr<ShallowWater> Solver<Real>::side_copy() const {
    return std::unique_ptr<ShallowWater>(new Solver(*this, WithoutRecords{}));
}

template <class Real>
void Solver<Real>::load_bed(CellValues bed) {
    double lowest = never;
    double highest = -never;
    for (const double z : bed) {
        lowest = z < lowest ? z : lowest;
        highest = z > highest ? z : highest;
    }
    // Heights about the middle of their range round least; float64 has no need of that.
    if constexpr (std::is_same_v<Real, float>) {
        water_.datum = (communicator().max(highest) - communicator().max(-lowest)) / 2;
    }
    water_.bed.assign(bed, [&](Index, Index, double z) { return z - water_.datum; });
    if (!water_.unloaded_bed.empty()) {
        water_.unloaded_bed = water_.bed;
    }
}

/// Brings up to date all that follows from the bed, the friction and the wrapping.
template <class Real>
void Solver<Real>::exchange_ground() {
    const Strip& strip = water_.strip;
    for (Plane<Real>* plane : {&water_.bed, &water_.unloaded_bed, &water_.drag}) {
        plane->exchange(communicator(), strip.wraps_y);
    }
    if (!bodies_.empty()) {
        bodies_.follow_ground(water_);
    }
    // Nothing tells this strip where its halo rows are wet.
    active_ = BlockMask(strip.rows(), strip.columns(), mask_halo);
    for (Index k = 0; k < strip.halo; ++k) {
        for (const Index row : {-1 - k, strip.rows() + k}) {
            if (strip.on_grid(row)) {
                active_.mark(row, {0, strip.columns()});
            }
        }
    }
    double drop = 0;
    strip.each_cell([&](Index j, Index i) {
        // std::max keeps its first argument when the second is NaN.
        const double z = water_.elevation(j, i);
        drop = std::max(drop, std::abs(water_.elevation(j, i + 1) - z));
        if (strip.halo > 0) {
            drop = std::max(drop, std::abs(water_.elevation(j + 1, i) - z));
        }
    });
    starting_step_ = settings_.cfl * strip.grid.finest_spacing() /
                     std::sqrt(settings_.gravity * communicator().max(drop));
}

template <class Real>
template <class Change>
void Solver<Real>::edit(Change change) {
    if (communicator().max(change() ? 1 : 0) == 0) {
        return;
    }
    step_ceiling_ = std::min(step_ceiling_, starting_step_);
    // Before the first step, an edit is the initial state.
    if (clock().steps == 0) {
        exchange_water();
        boundaries_.match_far_field(water_, false);
        gauges_.begin(clock().time, water_);
        if (!maxima_.empty()) {
            maxima_ = Maxima<Real>(water_, arrival_depth_);
        }
    }
    survey_all();
}

template <class Real>
void Solver<Real>::set_depth(CellValues depth) {
    const double before = volume();
    std::vector<double> amounts;
    amounts.reserve(tracers_.size());
    for (std::size_t k = 0; k < tracers_.size(); ++k) {
        amounts.push_back(tracer_amount(k));
    }
    edit([&] {
        bool changed = false;
        water_.h.assign(depth, [&](Index j, Index i, double value) {
            const Real h = water_.in_domain(j, i) && value > 0 ? static_cast<Real>(value) : 0;
            if (h != water_.h(j, i)) {
                changed = true;
                forcing_.drop_carried(j, i);
            }
            const bool is_moving = water_.u(j, i) != 0 || water_.v(j, i) != 0;
            if (is_moving && !(h > static_cast<Real>(dry_depth))) {
                water_.u(j, i) = water_.v(j, i) = 0;
            }
            return h;
        });
        return changed;
    });
    ledger_.edit(volume() - before);
    for (std::size_t k = 0; k < tracers_.size(); ++k) {
        Plane<Real>& c = tracers_.concentration(k);
        water_.strip.each_cell(
            [&](Index j, Index i) { c(j, i) = water_.h(j, i) > 0 ? c(j, i) : 0; });
        tracers_.ledger(k).edit(tracer_amount(k) - amounts[k]);
    }
}

template <class Real>
void Solver<Real>::set_velocity(CellValues u, CellValues v) {
    edit([&] {
        bool changed = false;
        const auto assign = [&](Plane<Real>& plane, CellValues values) {
            plane.assign(values, [&](Index j, Index i, double value) {
                const bool wet = water_.h(j, i) > static_cast<Real>(dry_depth);
                const Real velocity = wet ? static_cast<Real>(value) : 0;
                changed = changed || velocity != plane(j, i);
                return velocity;
            });
        };
        assign(water_.u, u);
        assign(water_.v, v);
        return changed;
    });
}

template <class Real>
void Solver<Real>::set_bed(CellValues bed) {
    const Strip& strip = water_.strip;
    Plane<double> rise(strip.rows(), strip.columns());
    rise.assign(bed, [&](Index j, Index i, double z) {
        if (std::isnan(z) == water_.in_domain(j, i)) {
            throw std::invalid_argument("a new bed must have the same cells outside the domain");
        }
        return std::isnan(z) ? 0 : z - water_.elevation(j, i);
    });
    edit([&] {
        load_bed(bed);
        exchange_ground();
        if (!maxima_.empty()) {
            strip.each_cell([&](Index j, Index i) { maxima_.raise_bed(j, i, rise(j, i)); });
        }
        return true;
    });
}

template <class Real>
void Solver<Real>::set_manning(CellValues manning) {
    const bool any = std::ranges::any_of(manning, [](double n) { return n > 0; });
    const bool uniform = manning.size() == 1;
    Plane<Real> drag;
    if (communicator().max(any ? 1 : 0) > 0) {
        drag = uniform ? Plane<Real>(1, water_.strip.columns()) : Plane<Real>(water_.strip);
        drag.assign(manning,
                    [&](Index, Index, double n) { return n > 0 ? settings_.gravity * n * n : 0; });
        drag.exchange(communicator(), water_.strip.wraps_y);
    }
    water_.drag = std::move(drag);
    water_.drag_is_uniform = uniform;
    survey_all();
}

template <class Real>
void Solver<Real>::set_boundaries(Boundaries boundaries) {
    check_rules(water_.strip.grid, boundaries);
    water_.strip.wraps_x = boundaries.wraps_x;
    water_.strip.wraps_y = boundaries.wraps_y && water_.strip.grid.dimensions == 2;
    for (Plane<Real>* plane :
         {&water_.h, &water_.u, &water_.v, &water_.bed, &water_.unloaded_bed}) {
        plane->clear_halos();
    }
    exchange_ground();
    exchange_water();
    OpenFaces<Real> faces(std::move(boundaries.rules), water_, settings_.gravity, communicator());
    faces.keep_sea_of(boundaries_, water_.strip);
    boundaries_ = std::move(faces);
    boundaries_.choose_rules(clock().time, water_.strip, communicator());
    match_tracer_seas(false);
}

template <class Real>
void Solver<Real>::level_open_sea() {
    exchange_water();
    boundaries_.match_far_field(water_, true);
}

template <class Real>
void Solver<Real>::set_forcing(std::vector<Forcing> forcing, const CloudKinds& clouds) {
    forcing_.replace(std::move(forcing), clouds, clock().time, water_);
}

template <class Real>
void Solver<Real>::open_budget() {
    ledger_.open(volume());
    for (std::size_t k = 0; k < tracers_.size(); ++k) {
        tracers_.ledger(k).open(tracer_amount(k));
    }
}

template <class Real>
void Solver<Real>::record_gauges(Gauges gauges) {
    gauges_ = GaugeRecorder<Real>(std::move(gauges), water_.strip, communicator());
    gauges_.begin(clock().time, water_);
}

template <class Real>
void Solver<Real>::record_maxima(double arrival_depth) {
    arrival_depth_ = arrival_depth;
    maxima_ = Maxima<Real>(water_, arrival_depth);
    survey_all();
}

template <class Real>
Checkpoint Solver<Real>::checkpoint() const {
    Checkpoint state = checkpoint_without_gauges();
    gauges_.save(state);
    return state;
}

template <class Real>
Checkpoint Solver<Real>::checkpoint_without_gauges() const {
    Checkpoint state;
    state["clock"] = saved_clock(step_ceiling_);
    water_.h.save(state, "depth");
    water_.u.save(state, "u");
    water_.v.save(state, "v");
    ledger_.save(state);
    tracers_.save(state);
    bodies_.save(state, water_);
    boundaries_.save(state, water_.strip);
    forcing_.save(state);
    maxima_.save(state);
    return state;
}

template <class Real>
void Solver<Real>::restore(const Checkpoint& state) {
    step_ceiling_ = restore_clock(checkpoint_entry(state, "clock", 4));
    water_.h.restore(state, "depth");
    water_.u.restore(state, "u");
    water_.v.restore(state, "v");
    ledger_.restore(state);
    tracers_.restore(state, water_.strip);
    bodies_.restore(state, water_);
    boundaries_.restore(state, water_.strip);
    boundaries_.choose_rules(clock().time, water_.strip, communicator());
    forcing_.restore(state, water_.strip);
    gauges_.restore(state);
    maxima_.restore(state);
    survey_all();
}

template class Solver<float>;
template class Solver<double>;

std::unique_ptr<ShallowWater> ShallowWater::create(const Grid& grid, CellValues bed,
                                                   const ShallowWaterSettings& settings,
                                                   std::shared_ptr<Communicator> communicator) {
    if (settings.single_precision) {
        return std::make_unique<Solver<float>>(grid, bed, settings, std::move(communicator));
    }
    return std::make_unique<Solver<double>>(grid, bed, settings, std::move(communicator));
}

}  // namespace thalweg
