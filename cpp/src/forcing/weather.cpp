#include "forcing/weather.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <unordered_set>
#include <utility>

#include "core/random.hpp"

namespace thalweg {

namespace {

/// The strongest wind takes a cloud its own radius in this many ticks.
constexpr double ticks_per_radius = 3;
constexpr double spent = 0.02;
/// Open water is at least this deep, in metres, and level to this share of its depth a cell.
constexpr double least_depth = 0.05;
constexpr double levelness = 0.05;
/// No rain falls on this lowest share of the heights, so none falls on waves.
constexpr double foot = 0.01;
constexpr double exponential_growth = 3;
constexpr std::size_t cloud_width = 5;

double level(const Landscape& land, Index cell) {
    return land.bed[static_cast<std::size_t>(cell)] + land.depth[static_cast<std::size_t>(cell)];
}

template <class Visit>
void each_neighbour(const Grid& grid, Index cell, Visit visit) {
    const Index column = cell % grid.columns;
    for (const Index step : {Index{-1}, Index{1}}) {
        if (Span{0, grid.columns}.contains(column + step)) {
            visit(cell + step);
        }
        if (Span{0, grid.columns * grid.rows}.contains(cell + (step * grid.columns))) {
            visit(cell + (step * grid.columns));
        }
    }
}

bool is_standing(const Grid& grid, const Landscape& land, Index cell) {
    const double depth = land.depth[static_cast<std::size_t>(cell)];
    bool standing = depth > least_depth && !std::isnan(level(land, cell));
    each_neighbour(grid, cell, [&](Index other) {
        standing = standing && !(level(land, cell) - level(land, other) > levelness * depth);
    });
    return standing;
}

/// The share of the full rate that falls at a share `height` of the way to the highest ground.
double lift(const Clouds& kind, double height) {
    const double x = std::clamp((height - foot) / (1 - foot), 0.0, 1.0);
    return kind.exponential ? std::expm1(exponential_growth * x) / std::expm1(exponential_growth)
                            : x;
}

/// The cells whose centres lie within `radius` of `centre`, along one axis.
Span cells_near(double centre, double radius, double spacing, Index count) {
    const auto edge = [&](double at) {
        return static_cast<Index>(
            std::clamp(std::ceil((at / spacing) - 0.5), 0.0, static_cast<double>(count)));
    };
    return {edge(centre - radius), edge(centre + radius)};
}

Index cell_at(double place, double spacing, Index count) {
    return static_cast<Index>(std::clamp(place / spacing, 0.0, static_cast<double>(count - 1)));
}

auto empty_map(const Grid& grid) {
    const std::array<std::size_t, 4> shape{1, 1, static_cast<std::size_t>(grid.rows),
                                           static_cast<std::size_t>(grid.columns)};
    return std::make_shared<xt::xtensor<double, 4>>(shape, 0.0);
}

}  // namespace

bool is_open_water(const Grid& grid, const Landscape& land, Index cell, double least_area) {
    if (!is_standing(grid, land, cell)) {
        return false;
    }
    std::vector<Index> body{cell};
    std::unordered_set<Index> seen{cell};
    for (std::size_t next = 0; next < body.size(); ++next) {
        if (static_cast<double>(body.size()) * grid.cell_area() >= least_area) {
            return true;
        }
        each_neighbour(grid, body[next], [&](Index other) {
            if (seen.insert(other).second && is_standing(grid, land, other)) {
                body.push_back(other);
            }
        });
    }
    return false;
}

double Weather::Sky::next_tick() const {
    const double next = began + ((ticks + 1) * interval);
    return next < kind->wind.schedule().end ? next : never;
}

void Weather::replace(const CloudKinds& kinds, double time) {
    std::vector<Sky> skies;
    for (const auto& kind : kinds) {
        if (const auto known = std::ranges::find(skies_, kind, &Sky::kind); known != skies_.end()) {
            skies.push_back(*known);
            continue;
        }
        const double speed = kind->wind.magnitude(-never, std::numeric_limits<double>::max());
        if (!(speed > 0) || !(kind->radius > 0) || !(kind->reach > 0)) {
            throw std::invalid_argument("clouds need a wind, a radius and a reach");
        }
        skies.push_back({.kind = kind,
                         .interval = kind->radius / (ticks_per_radius * speed),
                         .began = std::max(time, kind->wind.schedule().start)});
    }
    skies_ = std::move(skies);
}

double Weather::next_tick() const {
    double next = never;
    for (const Sky& sky : skies_) {
        next = std::min(next, sky.next_tick());
    }
    return next;
}

void Weather::tick(double time, const Landscape& land) {
    for (Sky& sky : skies_) {
        if (sky.next_tick() <= time) {
            drift(sky, time);
            form(sky, land);
            rain(sky, land);
            ++sky.ticks;
        }
    }
}

void Weather::drift(Sky& sky, double time) const {
    const Clouds& kind = *sky.kind;
    const Blend blend = kind.wind.schedule().mean(time - sky.interval, time);
    std::vector<double> row(static_cast<std::size_t>(grid_.columns));
    for (Cloud& cloud : sky.clouds) {
        const Index i = cell_at(cloud.x, grid_.dx, grid_.columns);
        const Index j = cell_at(cloud.y, grid_.dy, grid_.rows);
        for (const std::size_t axis : {0, 1}) {
            row[static_cast<std::size_t>(i)] = 0;
            kind.wind.add_row(blend, axis, sky.interval, j, {i, i + 1}, row.data());
            (axis == 0 ? cloud.x : cloud.y) += row[static_cast<std::size_t>(i)];
        }
        ++cloud.age;
    }
    // A cloud that lingers in a calm dissolves, after time to cross the grid several times.
    const double around = (grid_.dx * static_cast<double>(grid_.columns)) +
                          (grid_.dy * static_cast<double>(grid_.rows));
    const double oldest = 4 * ticks_per_radius * (1 + (around / kind.radius));
    std::erase_if(sky.clouds, [&](const Cloud& cloud) {
        return cloud.water < spent || cloud.age > oldest ||
               cells_near(cloud.x, kind.radius, grid_.dx, grid_.columns).empty() ||
               cells_near(cloud.y, kind.radius, grid_.dy, grid_.rows).empty();
    });
}

void Weather::form(Sky& sky, const Landscape& land) const {
    const Clouds& kind = *sky.kind;
    const double width = grid_.dx * static_cast<double>(grid_.columns);
    const double length = grid_.dy * static_cast<double>(grid_.rows);
    const double diameter = 2 * kind.radius;
    const double footprints = std::max(width / diameter, 1.0) * std::max(length / diameter, 1.0);
    Random random(kind.seed, 0, static_cast<std::uint64_t>(sky.ticks));
    const double mean = kind.cover * footprints / (2 * ticks_per_radius);
    for (auto tries = static_cast<Index>(mean + random.uniform()); tries > 0; --tries) {
        const double x = width * random.uniform();
        const double y = length * random.uniform();
        const double chance = random.uniform();
        const Index i = cell_at(x, grid_.dx, grid_.columns);
        const Index j = cell_at(y, grid_.dy, grid_.rows);
        const Index cell = (j * grid_.columns) + i;
        if (kind.birthplace.weights ? chance < kind.birthplace.at(grid_, j, i)
                                    : is_open_water(grid_, land, cell, kind.lake_area)) {
            sky.clouds.push_back({.x = x, .y = y, .base = level(land, cell)});
        }
    }
}

void Weather::rain(Sky& sky, const Landscape& land) const {
    const Clouds& kind = *sky.kind;
    sky.rain = nullptr;
    if (sky.clouds.empty()) {
        return;
    }
    double top = -never;
    for (const double z : land.bed) {
        top = z > top ? z : top;
    }
    const auto map = empty_map(grid_);
    const double per_radius = 1 / kind.radius;
    for (Cloud& cloud : sky.clouds) {
        if (!(top > cloud.base)) {
            continue;
        }
        const double per_height = 1 / (top - cloud.base);
        const Span rows = cells_near(cloud.y, kind.radius, grid_.dy, grid_.rows);
        const Span columns = cells_near(cloud.x, kind.radius, grid_.dx, grid_.columns);
        double covered = 0;
        double lifted = 0;
        for (Index j = rows.begin; j < rows.end; ++j) {
            const double y = (((static_cast<double>(j) + 0.5) * grid_.dy) - cloud.y) * per_radius;
            for (Index i = columns.begin; i < columns.end; ++i) {
                const double x =
                    (((static_cast<double>(i) + 0.5) * grid_.dx) - cloud.x) * per_radius;
                const double thickness = 1 - (x * x) - (y * y);
                const Index cell = (j * grid_.columns) + i;
                const double height = (level(land, cell) - cloud.base) * per_height;
                covered += std::max(thickness, 0.0);
                if (thickness > 0 && height > foot) {
                    const double share = thickness * lift(kind, height);
                    lifted += share;
                    map->data()[cell] += kind.rate * cloud.water * share;
                }
            }
        }
        if (lifted > 0) {
            cloud.water *=
                std::exp(-lifted / covered * kind.radius / (ticks_per_radius * kind.reach));
            sky.rain = map;
        }
    }
}

std::vector<Forcing> Weather::with_rain(std::vector<Forcing> others) const {
    for (const Sky& sky : skies_) {
        if (sky.rain) {
            others.emplace_back(ForcingKind::rain, grid_,
                                Schedule{.end = sky.kind->wind.schedule().end}, sky.rain,
                                sky.kind->where);
        }
    }
    return others;
}

void Weather::save(Checkpoint& state) const {
    for (std::size_t k = 0; k < skies_.size(); ++k) {
        const Sky& sky = skies_[k];
        const std::string name = "clouds_" + std::to_string(k);
        state[name + "_clock"] = {sky.began, sky.ticks};
        auto& table = state[name];
        for (const Cloud& cloud : sky.clouds) {
            table.insert(table.end(), {cloud.x, cloud.y, cloud.base, cloud.water, cloud.age});
        }
        if (sky.rain) {
            state[name + "_rain"].assign(sky.rain->data(), sky.rain->data() + sky.rain->size());
        }
    }
}

void Weather::restore(const Checkpoint& state) {
    const auto finite = [](double value) { return std::isfinite(value); };
    for (std::size_t k = 0; k < skies_.size(); ++k) {
        Sky& sky = skies_[k];
        const std::string name = "clouds_" + std::to_string(k);
        const auto& clock = checkpoint_entry(state, name + "_clock", 2);
        const auto& table = checkpoint_table(state, name, cloud_width);
        if (!std::ranges::all_of(table, finite) || !finite(clock[0]) || !(clock[1] >= 0) ||
            clock[1] > 1e18) {
            throw std::invalid_argument("the checkpoint's clouds are not valid");
        }
        sky.began = clock[0];
        sky.ticks = clock[1];
        sky.clouds.clear();
        for (std::size_t at = 0; at < table.size(); at += cloud_width) {
            sky.clouds.push_back(
                {table[at], table[at + 1], table[at + 2], table[at + 3], table[at + 4]});
        }
        sky.rain = nullptr;
        if (state.contains(name + "_rain")) {
            const auto map = empty_map(grid_);
            std::ranges::copy(checkpoint_entry(state, name + "_rain", map->size()), map->data());
            sky.rain = map;
        }
    }
}

}  // namespace thalweg
