#include "voxel/rules.hpp"

#include <mutex>

#include "core/random.hpp"

namespace thalweg::voxel {

namespace {

constexpr std::array<Byte, 4> sideways{tag::east, tag::west, tag::north, tag::south};
/// Pillars of one colour, (x ± 2y) mod 5, share no neighbour, so all can spread at once.
constexpr int colors = 5;

void record_splashes(Chunk& chunk, int x, int y, Lanes moved, Lanes tags, Byte threshold) {
    for (unsigned left = bits_of(~is_zero(excess(moved, all(threshold)))); left != 0;
         left &= left - 1) {
        const int lane = std::countr_zero(left);
        chunk.moves.push_back({static_cast<Byte>((y * chunk_side) + x),
                               static_cast<Byte>((lane * chunk_side) | tags[lane]), moved[lane]});
    }
}

/// The lanes of the pillar at `at` that are beside, above or below water.
Lanes touched_by_water(const World& world, Place at) {
    const auto water = [&](Place other) {
        const Pillar& pillar = world.extent.contains(other) ? world.pillar(other) : bedrock;
        return ~is_zero(pillar.fill) & ~has(pillar.tag, tag::lava);
    };
    Lanes touched = beneath(water(at), water({at.x, at.y, at.z - chunk_side})) |
                    raised<-1>(water(at)) |
                    raised<top_lane>(water({at.x, at.y, at.z + chunk_side}));
    for (const Byte way : sideways) {
        touched |= water(toward(at, way));
    }
    return touched;
}

void evaporate(Chunk& chunk, const Chunk* below, bool spares_pools) {
    for (int index = 0; index < pillars_in_chunk; ++index) {
        Pillar& own = chunk.pillars[index];
        const Lanes threshold =
            choose(has(own.tag, tag::lava), all(lava_nature.evaporation_threshold),
                   all(water_nature.evaporation_threshold));
        Lanes thin = ~is_zero(own.fill) & ~is_zero(excess(threshold, own.fill));
        if (spares_pools && any(thin)) {
            const Pillar& under = below == nullptr ? bedrock : below->pillars[index];
            thin &= ~equal(beneath(own.fill, under.fill), all(full));
        }
        if (any(thin)) {
            own.fill -= thin & 1;
            chunk.evaporated += total(thin & 1);
            chunk.stir.add(index % chunk_side, index / chunk_side, thin);
        }
    }
}

/// What falls from each lane, lowest first: m[z] = min(most[z], room[z] + m[z − 1]), where `room`
/// is that beneath the lane. Two such steps make one of the same form, so four rounds do all 16.
template <int Steps = 1>
Lanes falls(Lanes most, Lanes room) {
    most = lesser(most, capped_sum(room, raised<Steps>(most)));
    if constexpr (2 * Steps < chunk_side) {
        return falls<2 * Steps>(most, capped_sum(room, raised<Steps>(room)));
    }
    return most;
}

/// Adds liquid that came by a fall. `tags` are those of the voxels that it left.
void land(Pillar& pillar, Lanes amounts, Lanes tags) {
    const Lanes wetted = is_zero(pillar.fill) & ~is_zero(amounts);
    pillar.tag = choose(wetted, (tags & tag::lava) | all(tag::fresh | tag::down), pillar.tag);
    pillar.fill += amounts;
}

/// The chunk below has fallen already, so a falling column stays whole.
void fall(Chunk& chunk, Chunk* below, Byte splash_threshold) {
    for (int index = 0; index < pillars_in_chunk; ++index) {
        Pillar& own = chunk.pillars[index];
        const Pillar& under = below == nullptr ? bedrock : below->pillars[index];
        const Lanes tags = own.tag;
        const Lanes room = ~beneath(own.fill, under.fill);
        const Lanes most = own.fill & ~has(beneath(tags, under.tag), tag::solid);
        const bool moves = any(lesser(most, room));
        const Lanes fallen =
            moves ? falls(lesser(most, room | raised<1>(all(full))), room) : Lanes{};
        own.fill -= fallen;
        own.tag &= choose(is_zero(own.fill), all(tag::solid | tag::cooled), ~all(tag::fresh));
        if (moves) {
            land(own, raised<-1>(fallen), raised<-1>(tags));
            if (below != nullptr) {
                land(below->pillars[index], raised<top_lane>(fallen), raised<top_lane>(tags));
            }
            const int x = index % chunk_side;
            const int y = index / chunk_side;
            chunk.stir.add(x, y, fallen);
            record_splashes(chunk, x, y, fallen, (tags & tag::lava) | tag::down, splash_threshold);
        }
    }
}

using Four = std::array<Lanes, sideways.size()>;

/// What `held` gives to neighbours at `levels`: to each in turn, a random share of half the
/// difference, which is 17/32 to all of it for water and a quarter as much for lava.
Four handed_out(Lanes held, Lanes tags, Four levels, Random random) {
    const auto draw = [&] { return std::bit_cast<Lanes>(Halves{random.bits(), random.bits()}); };
    const Lanes chance = draw();
    const Lanes heading = choose(has(tags, tag::east), tags, chance);
    const Lanes along_y = has(heading, 2);
    const Lanes backward = has(heading, 1);
    const Lanes other_side = has(chance, 4);
    // From east, west, north and south to ahead, behind and the two sides; and back again below.
    swap_where(along_y, levels[0], levels[2]);
    swap_where(along_y, levels[1], levels[3]);
    swap_where(backward, levels[0], levels[1]);
    swap_where(other_side, levels[2], levels[3]);

    const Lanes first = draw();
    const Lanes second = draw();
    const Four dice{first & 15, first >> 4, second & 15, second >> 4};
    Four given{};
    for (const int turn : {0, 2, 3, 1}) {
        const Lanes share = dice[turn] + 17;
        given[turn] = scaled(excess(held, levels[turn]) >> 1,
                             choose(has(tags, tag::lava), share, share << 2));
        held -= given[turn];
    }

    swap_where(other_side, given[2], given[3]);
    swap_where(backward, given[0], given[1]);
    swap_where(along_y, given[0], given[2]);
    swap_where(along_y, given[1], given[3]);
    return given;
}

class Spreader {
public:
    Spreader(World& world, Chunk& chunk, std::int64_t tick)
        : world_(world), chunk_(chunk), stream_(stream(Draw::amounts, tick)) {}

    /// Spreads the pillars for which x + `twist` × y is `color`, modulo 5.
    void spread_color(int color, int twist) {
        for (int y = 0; y < chunk_side; ++y) {
            const int passed = (chunk_.corner.x + (twist * (chunk_.corner.y + y))) % colors;
            for (int x = (color + colors - passed) % colors; x < chunk_side; x += colors) {
                if (any(chunk_.at(x, y).fill)) {
                    spread_from(x, y);
                }
            }
        }
    }

private:
    /// Beyond the rim it is a stand-in: rock for a wall, or else air.
    Pillar* neighbour(Place at, std::size_t side) {
        const Place other = toward(at, sideways[side]);
        if (world_.extent.contains(other)) {
            return &world_.pillar(other);
        }
        outside_[side] = world_.is_open(other) ? Pillar{} : bedrock;
        return &outside_[side];
    }

    void spread_from(int x, int y) {
        Pillar& own = chunk_.at(x, y);
        const Lanes tags = own.tag;
        const Lanes resting = ~has(tags, tag::fresh);
        const Lanes held = own.fill & resting;
        own.tag = tags & ~(resting & tag::flow);
        if (!any(held >> 1)) {
            return;
        }
        const Place at{chunk_.corner.x + x, chunk_.corner.y + y, chunk_.corner.z};
        const bool is_inner = x > 0 && x < top_lane && y > 0 && y < top_lane &&
                              world_.extent.contains({at.x + 1, at.y + 1, 0});
        const auto around =
            is_inner ? std::array{&own + 1, &own - 1, &own + chunk_side, &own - chunk_side}
                     : std::array{neighbour(at, 0), neighbour(at, 1), neighbour(at, 2),
                                  neighbour(at, 3)};
        // Rock and the other liquid look full.
        Four levels{};
        Lanes lowest = all(full);
        for (std::size_t side = 0; side < levels.size(); ++side) {
            const Pillar& other = *around[side];
            const Lanes foreign = has(other.tag ^ tags, tag::lava) & ~is_zero(other.fill);
            levels[side] = other.fill | foreign | has(other.tag, tag::solid);
            lowest = lesser(lowest, levels[side]);
        }
        const Lanes giving = excess(held, lowest) >> 1;
        if (!any(giving)) {
            return;
        }
        chunk_.stir.add(x, y, giving);
        const Random random(world_.settings.seed, stream_, world_.extent.index(at));
        const Four given = handed_out(held, tags, levels, random);
        const Byte threshold = world_.settings.splash_threshold;
        for (std::size_t side = 0; side < given.size(); ++side) {
            Pillar& other = *around[side];
            const Lanes moving = (tags & tag::lava) | sideways[side];
            const Lanes fresh = (other.tag | is_zero(other.fill)) & tag::fresh;
            other.tag = choose(is_zero(given[side]), other.tag, moving | fresh);
            other.fill += given[side];
            own.fill -= given[side];
            if (&other == &outside_[side]) {
                chunk_.outflow += total(given[side]);
            }
            if (any(excess(given[side], all(threshold)))) {
                record_splashes(chunk_, x, y, given[side], moving, threshold);
            }
        }
    }

    World& world_;
    Chunk& chunk_;
    std::uint64_t stream_;
    std::array<Pillar, sideways.size()> outside_;
};

}  // namespace

void quench(World& world, Team& team) {
    std::vector<std::pair<Place, unsigned>> quenched;
    std::mutex mutex;
    share_out(team, world.awake, [&](Index index) {
        const Chunk& chunk = world.chunks[index];
        for (int i = 0; i < pillars_in_chunk; ++i) {
            const Lanes lava = has(chunk.pillars[i].tag, tag::lava);
            if (any(lava)) {
                const auto [x, y, z] = chunk.corner;
                const Place at{x + (i % chunk_side), y + (i / chunk_side), z};
                if (const unsigned lanes = bits_of(lava & touched_by_water(world, at))) {
                    const std::scoped_lock lock(mutex);
                    quenched.emplace_back(at, lanes);
                }
            }
        }
    });
    for (auto [at, lanes] : quenched) {
        for (; lanes != 0; lanes &= lanes - 1) {
            world.solidify({at.x, at.y, at.z + std::countr_zero(lanes)});
        }
    }
}

void evaporate_and_fall(World& world, Team& team) {
    std::vector<Index> stacks;
    stacks.reserve(world.awake.size());
    for (const Index chunk : world.awake) {
        stacks.push_back(chunk / world.chunk_counts.layers);
    }
    std::ranges::sort(stacks);
    stacks.erase(std::ranges::unique(stacks).begin(), stacks.end());
    const Settings& settings = world.settings;
    share_out(team, stacks, [&](Index index) {
        Chunk* below = nullptr;
        for (Chunk& chunk : world.stack(index)) {
            if (chunk.awake && settings.evaporation) {
                evaporate(chunk, below, settings.pressure);
            }
            below = &chunk;
        }
        below = nullptr;
        for (Chunk& chunk : world.stack(index)) {
            if (chunk.awake || (below != nullptr && below->stir.lanes[top_lane] != 0)) {
                fall(chunk, below, settings.splash_threshold);
            }
            below = &chunk;
        }
    });
    world.gather(1);
}

void spread(World& world, std::int64_t tick, Team& team) {
    // An order of colours favours one direction a little, so every other tick takes it backward.
    Random random(world.settings.seed, stream(Draw::order, tick / 2), 0);
    const int twist = 2 + static_cast<int>(random.below(2));
    std::array<int, colors> order{0, 1, 2, 3, 4};
    for (std::uint32_t last = colors - 1; last > 0; --last) {
        std::swap(order[last], order[random.below(last + 1)]);
    }
    if (tick % 2 == 1) {
        std::ranges::reverse(order);
    }
    for (const int color : order) {
        share_out(team, world.awake, [&](Index index) {
            Spreader(world, world.chunks[index], tick).spread_color(color, twist);
        });
        // A pillar changes its neighbours, and theirs may then have to spread in this same tick.
        world.gather(2);
    }
}

}  // namespace thalweg::voxel
