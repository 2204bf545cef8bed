#pragma once

#include "core/state.hpp"
#include "shallow_water/subgrid/arrivals.hpp"
#include "shallow_water/subgrid/wet_times.hpp"

namespace thalweg::subgrid {

/// The maps of the highest values so far. Each cell keeps its water as it was when it held the
/// most, and the maps come down from that. Only arrival times are kept for every terrain cell.
template <class Real>
class Maxima {
public:
    Maxima(double arrival_depth, double gravity, int threads)
        : arrivals_(arrival_depth),
          wet_times_(arrival_depth),
          gravity_(gravity),
          threads_(threads) {}

    /// Starts the record afresh, from the water that is there now.
    void begin(const Flow<Real>& flow, double time) {
        arrivals_.begin(flow.tables->ground);
        kept_ = {};
        kept_until_ = 0;
        restart(flow);
        each_cell(flow, gravity_, threads_, [&](Place cell, Surface&) {
            if (flow.water.h(cell.row, cell.column) > 0) {
                arrivals_.set_start(cell, pond_of(flow, cell));
            }
        });
        follow_edit(flow, time);
    }

    void follow_edit(const Flow<Real>& flow, double time) {
        each_cell(flow, gravity_, threads_, [&](Place cell, Surface& surface) {
            update(flow, cell.row, {cell.column, cell.column + 1}, time, surface);
        });
    }

    /// Before the water is edited, takes the tilt of each pool that is at its fullest.
    void expect_edit(const Flow<Real>& flow) {
        each_cell(flow, gravity_, threads_, [&](Place cell, Surface&) { take_tilt(flow, cell); });
    }

    /// Before the ground changes, writes out the maps that rest on it.
    void keep(const Flow<Real>& flow, double time) {
        const Grid& terrain = flow.tables->ground.terrain;
        std::array<Plane<double>, count> maps;
        maps.fill(Plane<double>(terrain.rows, terrain.columns));
        Plane<double> arrived(terrain.rows, terrain.columns);
        each_peak(flow, time, true, true, [&](Place at, Peaks peaks) {
            peaks[level] += flow.tables->ground.z(at);
            for (std::size_t m = 0; m < count; ++m) {
                maps[m](at.row, at.column) = peaks[m];
            }
            arrived(at.row, at.column) = peaks[count];
        });
        arrivals_.keep(flow, std::move(arrived), gravity_, threads_);
        kept_ = std::move(maps);
        kept_until_ = time;
        restart(flow);
    }

    /// After `keep`.
    void raise_bed(const Ground& from, const Ground& to) { arrivals_.raise_bed(from, to); }

    /// Takes in some cells of a row.
    void update(const Flow<Real>& flow, Index j, Span columns, double time, Surface& surface) {
        const Real* h = flow.water.h.row(j);
        const Real* u = flow.water.u.row(j);
        const Real* v = flow.water.v.row(j);
        const Real* pools = flow.pool.row(j);
        const Real* depths = flow.depth.row(j);
        Real* most_pool = most_pool_.row(j);
        std::array<float*, records> row{};
        std::ranges::transform(records_, row.begin(), [&](auto& plane) { return plane.row(j); });
        for (Index i = columns.begin; i < columns.end; ++i) {
            if (h[i] == 0) {
                continue;
            }
            const double pool = depths[i] > 0 ? pools[i] : 0;
            const auto record = [&](Record which) -> float& { return row[which][i]; };
            if (raise(
                    record, most_pool[i], {h[i], u[i], v[i]}, pool,
                    [&] { return flow.held_in({j, i}); }, time)) {
                take_tilt(flow, {j, i});
            }
            if (arrivals_.is_due([&](const Plane<float>& plane) { return plane(j, i); }, pool,
                                 h[i] - pool)) {
                arrivals_.update(flow, {j, i}, time, surface);
            }
        }
    }

    /// `end_step` in a device's kernel, for a cell with water; cell(plane) is that plane's value.
    /// It returns whether each of the tasks that need the terrain is due, for `finish`.
    template <class X>
    auto end_step_printed(const auto& flow, auto cell, double from, double to) {
        const Wide<X> pool = flow.level_pool({});
        const X h = flow.water.h(0, 0);
        const auto tilts = raise([&](Record which) -> Single<X>& { return cell(records_[which]); },
                                 cell(most_pool_), {h, flow.water.u(0, 0), flow.water.v(0, 0)},
                                 pool, [&] { return flow.held_in({}); }, to);
        return std::array{tilts, arrivals_.is_due(cell, pool, h - pool),
                          wet_times_.empty()
                              ? decltype(tilts){}
                              : wet_times_.template update_printed<X>(flow, cell, from, to)};
    }
    /// It reads the cell's pond and the `tended` planes, and writes those.
    void finish(const Flow<Real>& flow, Place cell, std::array<bool, 3> due, double from, double to,
                Surface& surface) {
        if (due[0]) {
            take_tilt(flow, cell);
        }
        if (due[1]) {
            arrivals_.update(flow, cell, to, surface);
        }
        if (due[2]) {
            wet_times_.update(flow, cell.row, {cell.column, cell.column + 1}, from, to);
        }
    }
    [[nodiscard]] std::pair<std::vector<const Plane<float>*>, const Plane<std::uint8_t>*> tended()
        const {
        std::vector planes = wet_times_.planes();
        std::ranges::copy(arrivals_.dues(), std::back_inserter(planes));
        planes.insert(planes.end(), {&records_[tilt_x], &records_[tilt_y]});
        return {planes, &wet_times_.doublings()};
    }

    /// The same after a step.
    void end_step(const Flow<Real>& flow, Index j, Span columns, double from, double to,
                  Surface& surface) {
        update(flow, j, columns, to, surface);
        wet_times_.update(flow, j, columns, from, to);
    }

    /// offer(info, read) lists a field. read(put) calls put(place, value) for each terrain cell.
    template <class Offer>
    void declare(State& state, const Flow<Real>& flow, double time, Offer offer) {
        const std::array<FieldInfo, count + 1> fields{
            {{"max_depth", "greatest depth", "m", "water"},
             {"max_level_above_bed"},
             {"max_speed", "greatest speed", "m s-1", "magma_r"},
             {"max_depth_speed", "greatest depth times speed", "m2 s-1", "YlOrRd"},
             {"time_of_max_depth", "time of the greatest depth", "s"},
             {"wet_duration", "time under water", "s"},
             {"arrival_time", "arrival time", "s"}}};
        for (const std::size_t m :
             {depth, level, speed, depth_speed, count, depth_time, duration}) {
            offer(fields[m], [&](auto put) {
                each_peak(flow, time, m == speed || m == depth_speed, m == duration,
                          [&](Place at, const Peaks& peaks) { put(at, peaks[m]); });
            });
        }
        state.add("peak_pool", most_pool_);
        for (std::size_t m = 0; m < records; ++m) {
            state.add("peak_record_" + std::to_string(m), records_[m]);
        }
        const Grid& terrain = flow.tables->ground.terrain;
        arrivals_.declare(state, terrain);
        wet_times_.declare(state);
        for (std::size_t m = 0; m < count; ++m) {
            if (state.brings("kept_" + fields[m].name)) {
                kept_[m] = Plane<double>(terrain.rows, terrain.columns);
            }
            state.add_if_there("kept_" + fields[m].name, kept_[m]);
        }
        if (!kept_[duration].empty()) {
            state.add("kept_until", {&kept_until_});
        }
    }

private:
    // These orders are the checkpoint's. A `Peaks` ends with the arrival time.
    enum Map : std::uint8_t { depth, level, speed, depth_speed, depth_time, duration, count };
    enum Record : std::uint8_t {
        most_film,
        most_held,
        tilt_x,
        tilt_y,
        pool_time,
        film_time,
        held_time,
        squared_speed,
        squared_discharge,
        records
    };
    using Peaks = std::array<double, count + 1>;

    /// In place of a tilt that is yet to be taken.
    static constexpr float rising = out_of_reach;

    /// Raises a cell's record(which) by its h, u and v. A tilt is costly, so it is taken once, just
    /// after the pool has stopped rising; this returns whether that is now.
    template <class X>
    static auto raise(auto record, X& most_pool, std::array<X, 3> water, Wide<X> pool, auto held_in,
                      std::type_identity_t<Given<X>> time) {
        using Float = Single<X>;
        const auto [h, u, v] = water;
        const auto set_if = [&](auto test, Record which, Float value) {
            if (any(test)) {
                record(which) = select(test, value, record(which));
            }
        };
        const Wide<X> film = h - pool;
        if (any(film > 0)) {
            const auto raise_film = [&](Record most, Record when, Wide<X> value) {
                const auto rose = film > 0 && static_cast<Float>(value) > record(most);
                set_if(rose, most, static_cast<Float>(value));
                set_if(rose, when, static_cast<Float>(time));
            };
            const Wide<X> held = held_in();
            raise_film(most_held, held_time, held);
            raise_film(most_film, film_time, film - held);
        }
        const Wide<X> squared = (u * u) + (v * v);
        record(squared_speed) = max(record(squared_speed), static_cast<Float>(squared));
        record(squared_discharge) =
            max(record(squared_discharge), static_cast<Float>(squared * pool * pool));
        const auto rose = pool > most_pool;
        const auto tilts = !rose && record(tilt_x) == rising;
        if (any(rose)) {
            most_pool = select(rose, static_cast<X>(pool), most_pool);
            set_if(rose, tilt_x, rising);
            set_if(rose, pool_time, static_cast<Float>(time));
        }
        return tilts;
    }

    void restart(const Flow<Real>& flow) {
        wet_times_.begin(flow.grid());
        most_pool_ = Plane<Real>(flow.grid().rows, flow.grid().columns);
        // One by one, so that those which are never written take no memory.
        for (Plane<float>& plane : records_) {
            plane = Plane<float>(flow.grid().rows, flow.grid().columns);
        }
    }

    void take_tilt(const Flow<Real>& flow, Place cell) {
        if (records_[tilt_x](cell.row, cell.column) == rising) {
            const auto [x, y] = pond_of(flow, cell).tilt;
            records_[tilt_x](cell.row, cell.column) = static_cast<float>(x);
            records_[tilt_y](cell.row, cell.column) = static_cast<float>(y);
        }
    }

    /// Calls visit(place, peaks) for each terrain cell. No map is ever below the present one.
    template <class Visit>
    void each_peak(const Flow<Real>& flow, double time, bool moving, bool timing,
                   Visit visit) const {
        flow.fetch_ponds();
        most_pool_.fetch();
        std::ranges::for_each(records_, &Plane<float>::fetch);
        std::ranges::for_each(wet_times_.planes(), &Plane<float>::fetch);
        each_cell(flow, gravity_, threads_, [&](Place cell, Surface& surface) {
            const auto record = [&](Record which) -> double {
                return records_[which](cell.row, cell.column);
            };
            const auto spread = [&](const Pond& pond) {
                return moving ? surface.spread_moving(cell, pond) : surface.spread(cell, pond);
            };
            const std::vector<double> starts = arrivals_.start_depths(cell, surface);
            const Pond pond = pond_of(flow, cell);
            const auto present = spread(pond);
            const std::vector now(present.begin(), present.end());
            const double pool = most_pool_(cell.row, cell.column);
            const double fastest = std::sqrt(record(squared_speed));
            const Pond peak{
                pool,
                record(most_film),
                record(most_held),
                record(tilt_x) == rising ? pond.tilt : std::array{record(tilt_x), record(tilt_y)},
                {fastest, 0}};
            const auto fullest = spread(peak);
            const std::vector<double> durations =
                timing ? wet_times_.durations(flow, cell, fullest, peak, arrivals_.start_pool(cell))
                       : std::vector<double>();
            // The greatest discharge, as a share of the fullest pool at its greatest speed.
            const double share =
                pool * fastest > 0 ? std::sqrt(record(squared_discharge)) / (pool * fastest) : 0;
            for (std::size_t m = 0; m < now.size(); ++m) {
                const Surface::Member& most = fullest[m];
                const double deepest = std::max(most.depth, now[m].depth);
                const Record unpooled = most.held > 0 ? held_time : film_time;
                const double when =
                    most.depth < (1 - 1e-6) * now[m].depth
                        ? time
                        : std::min(record(most.pool > 0 ? pool_time : unpooled), time);
                const Peaks peaks{
                    deepest,
                    deepest,
                    std::max(most.speed(), now[m].speed()),
                    std::max(most.depth * most.speed() * (most.pool > 0 ? share : 1),
                             now[m].depth * now[m].speed()),
                    when,
                    timing ? wet_for(cell, durations[m], most, now[m], when, time) : 0,
                    arrivals_.time_at(cell, most.at)};
                visit(most.at, completed(flow, most.at, peaks, starts[m], time));
            }
        });
    }

    /// A hollow that the pool has left dry or never reached is wet from its arrival: till now, or
    /// at least till it was deepest.
    [[nodiscard]] double wet_for(Place cell, double pooled, const Surface::Member& most,
                                 const Surface::Member& now, double deepest_at, double time) const {
        const double since = std::max(std::min(arrivals_.time_at(cell, now.at), time), kept_until_);
        if (now.held >= arrivals_.mark()) {
            return std::max(pooled, time - since);
        }
        return most.held >= arrivals_.mark() ? std::max(pooled, deepest_at - since) : pooled;
    }

    /// With the arrival time, and what was kept from earlier ground.
    [[nodiscard]] Peaks completed(const Flow<Real>& flow, Place at, Peaks peaks, double start,
                                  double time) const {
        if (peaks[count] < never) {
            peaks[count] = std::min(peaks[count], time);
            // The surface may have been tilted further then than when the pool was fullest.
            peaks[depth] = std::max(peaks[depth], arrivals_.mark());
            peaks[level] = kept_[0].empty() ? peaks[depth] : peaks[level];
            peaks[depth_time] = std::max(peaks[depth_time], peaks[count]);
        } else if (peaks[depth] >= arrivals_.mark() + start) {
            peaks[count] = peaks[depth_time];
        }
        if (!kept_[0].empty()) {
            const auto kept = [&](Map map) { return kept_[map](at.row, at.column); };
            peaks[depth_time] = kept(depth) >= peaks[depth] ? kept(depth_time) : peaks[depth_time];
            if (kept(depth) > 0) {
                peaks[level] = std::max(peaks[level], kept(level) - flow.tables->ground.z(at));
            }
            peaks[duration] += kept_[duration].empty() ? 0 : kept(duration);
            for (const Map map : {depth, speed, depth_speed}) {
                peaks[map] = std::max(peaks[map], kept(map));
            }
        }
        if (start == 0) {
            peaks[duration] = std::min(peaks[duration], time - std::min(peaks[count], time));
        }
        if (peaks[depth] == 0) {
            peaks[depth_time] = std::numeric_limits<double>::quiet_NaN();
        }
        return peaks;
    }

    Arrivals<Real> arrivals_;
    WetTimes<Real> wet_times_;
    double gravity_;
    int threads_;
    Plane<Real> most_pool_;
    std::array<Plane<float>, records> records_;
    /// Empty until the ground changes in a run. Its levels are elevations.
    std::array<Plane<double>, count> kept_;
    double kept_until_ = 0;
};

}  // namespace thalweg::subgrid
