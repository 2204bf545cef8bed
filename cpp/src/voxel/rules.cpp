#include "voxel/rules.hpp"

#include <mutex>

#include "core/random.hpp"

namespace thalweg::voxel {

namespace {

/// Pillars of one colour, (x ± 2y) mod 5, share no neighbour, so all can spread at once.
constexpr int colors = 5;
/// Falling lava of less than this makes stone by chance, in proportion. If every drip made a
/// whole voxel, a trickle would pave a sea.
constexpr int smallest_sure_stone = 64;

Lanes came_sideways(Lanes tags) {
    return has(tags, tag::east);
}

Lanes dice_from(Random& random) {
    using Words = std::uint64_t __attribute__((vector_size(chunk_side)));
    return std::bit_cast<Lanes>(Words{random.bits(), random.bits()});
}

void record_splashes(Chunk& chunk, int x, int y, Lanes moved, Lanes tags, Lanes threshold) {
    for (unsigned left = bits_of(~is_zero(excess(moved, threshold))); left != 0; left &= left - 1) {
        const int lane = std::countr_zero(left);
        Move& move = chunk.moves.emplace_back();
        move.pillar = static_cast<Byte>((y * chunk_side) + x);
        move.lane_and_tag = static_cast<Byte>((lane * chunk_side) | tags[lane]);
        move.amount = moved[lane];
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
    const Lanes sparing = all(spares_pools ? full : 0);
    for (int y = 0; y < chunk_side; ++y) {
        Lanes dried{};
        for (int x = 0; x < chunk_side; ++x) {
            Pillar& own = chunk.at(x, y);
            const Pillar& under = below == nullptr ? bedrock : below->at(x, y);
            const Lanes threshold =
                choose(has(own.tag, tag::lava), all(lava_nature.evaporation_threshold),
                       all(water_nature.evaporation_threshold));
            const Lanes spared = is_zero(own.fill) | is_zero(excess(threshold, own.fill)) |
                                 (sparing & equal(beneath(own.fill, under.fill), all(full)));
            own.fill -= ~spared & 1;
            dried += ~spared & 1;
        }
        if (any(dried)) {
            chunk.evaporated += total(dried);
            chunk.stir.add(0, y, dried);
            chunk.stir.add(top_lane, y, dried);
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
void fall(Chunk& chunk, Chunk* below, const Settings& settings) {
    const Lanes threshold = all(settings.splash_threshold);
    const Lanes lingers = all(settings.pressure ? tag::fresh : 0);
    Stir stir = chunk.stir;
    Lanes resting{};
    for (int index = 0; index < pillars_in_chunk; ++index) {
        Pillar own = chunk.pillars[index];
        const Pillar& under = below == nullptr ? bedrock : below->pillars[index];
        const Lanes tags = own.tag;
        const Lanes room = ~beneath(own.fill, under.fill);
        const Lanes most = own.fill & ~has(beneath(tags, under.tag), tag::solid);
        const bool moves = any(lesser(most, room));
        const Lanes fallen =
            moves ? falls(lesser(most, room | raised<1>(all(full))), room) : Lanes{};
        own.fill -= fallen;
        const Lanes kept = ~all(tag::fresh) | (lingers & came_sideways(tags));
        own.tag &= choose(is_zero(own.fill), all(tag::solid | tag::cooled), kept);
        resting |= own.fill;
        if (moves) {
            land(own, raised<-1>(fallen), raised<-1>(tags));
            if (below != nullptr) {
                land(below->pillars[index], raised<top_lane>(fallen), raised<top_lane>(tags));
            }
            stir.add(index % chunk_side, index / chunk_side, fallen);
            if (any(excess(fallen, threshold))) {
                Fall& record = chunk.falls.emplace_back();
                record.amounts = std::bit_cast<decltype(Fall::amounts)>(fallen);
                record.lava = static_cast<std::uint16_t>(bits_of(has(tags, tag::lava)));
                record.pillar = static_cast<Byte>(index);
            }
        }
        chunk.pillars[index] = own;
    }
    chunk.stir = stir;
    chunk.has_resting_liquid = any(resting);
}

using Four = std::array<Lanes, sideways.size()>;

/// What `held` gives to neighbours at `levels`: to each in turn, a random share of half the
/// difference, which is 17/32 to all of it for water and a quarter as much for lava.
Four handed_out(Lanes held, Lanes tags, Four levels, Random random) {
    const Lanes chance = dice_from(random);
    const Lanes heading = choose(came_sideways(tags), tags, chance);
    const Lanes along_y = has(heading, 2);
    const Lanes backward = has(heading, 1);
    const Lanes other_side = has(chance, 4);
    // From east, west, north and south to ahead, behind and the two sides; and back again below.
    swap_where(along_y, levels[0], levels[2]);
    swap_where(along_y, levels[1], levels[3]);
    swap_where(backward, levels[0], levels[1]);
    swap_where(other_side, levels[2], levels[3]);

    const Lanes first = dice_from(random);
    const Lanes second = dice_from(random);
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
        : world_(world),
          chunk_(chunk),
          tick_(tick),
          threshold_(all(world.settings.splash_threshold)) {}

    /// Spreads the pillars for which x + `twist` × y is `color`, modulo 5.
    void spread_color(int color, int twist) {
        for (int y = 0; y < chunk_side; ++y) {
            const int passed = (chunk_.corner.x + (twist * (chunk_.corner.y + y))) % colors;
            for (int x = (color + colors - passed) % colors; x < chunk_side; x += colors) {
                Pillar& own = chunk_.at(x, y);
                const Lanes tags = own.tag;
                const Lanes resting = ~has(tags, tag::fresh);
                own.tag = tags & ~(resting & tag::flow);
                if (world_.settings.pressure && any(~resting & came_sideways(tags))) {
                    release(x, y, ~resting & came_sideways(tags));
                }
                if (const Lanes held = own.fill & resting; any(held >> 1)) {
                    spread_from(x, y, held, tags);
                }
            }
        }
    }

private:
    /// Pressure feeds a flood's front so well that it would move a voxel in every tick, as a
    /// diamond. So a voxel that was wetted from the side waits for a time left to chance.
    void release(int x, int y, Lanes waiting) {
        const Place at{chunk_.corner.x + x, chunk_.corner.y + y, chunk_.corner.z};
        Random random(world_.settings.seed, stream(Draw::fronts, tick_), world_.extent.index(at));
        Lanes& tags = chunk_.at(x, y).tag;
        // The chance in each tick is a half for water, and an eighth for lava.
        const Lanes lucky =
            is_zero(dice_from(random) & choose(has(tags, tag::lava), all(7), all(1)));
        tags &= ~(waiting & lucky & tag::fresh);
        chunk_.stir.add(x, y, waiting);
    }

    /// Beyond the rim it is a stand-in: rock for a wall, or else air.
    Pillar* neighbour(Place at, std::size_t side) {
        const Place other = toward(at, sideways[side]);
        if (world_.extent.contains(other)) {
            return &world_.pillar(other);
        }
        outside_[side] = world_.is_open(other) ? Pillar{} : bedrock;
        return &outside_[side];
    }

    void spread_from(int x, int y, Lanes held, Lanes tags) {
        Pillar& own = chunk_.at(x, y);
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
        const Random random(world_.settings.seed, stream(Draw::amounts, tick_),
                            world_.extent.index(at));
        const Four given = handed_out(held, tags, levels, random);
        const auto tags_going = [&](std::size_t side) {
            return (tags & tag::lava) | sideways[side];
        };
        Lanes splashing{};
        for (std::size_t side = 0; side < given.size(); ++side) {
            Pillar& other = *around[side];
            const Lanes fresh = (other.tag | is_zero(other.fill)) & tag::fresh;
            other.tag = choose(is_zero(given[side]), other.tag, tags_going(side) | fresh);
            other.fill += given[side];
            splashing |= excess(given[side], threshold_);
            if (&other == &outside_[side]) {
                chunk_.outflow += total(given[side]);
            }
        }
        own.fill -= given[0] + given[1] + given[2] + given[3];
        for (std::size_t side = 0; side < given.size() && any(splashing); ++side) {
            record_splashes(chunk_, x, y, given[side], tags_going(side), threshold_);
        }
    }

    World& world_;
    Chunk& chunk_;
    std::int64_t tick_;
    Lanes threshold_;
    std::array<Pillar, sideways.size()> outside_;
};

}  // namespace

void quench(World& world, std::int64_t tick, Team& team) {
    if (!world.has_had_lava) {
        return;
    }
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
            const Place lava{at.x, at.y, at.z + std::countr_zero(lanes)};
            Random random(world.settings.seed, stream(Draw::drips, tick), world.extent.index(lava));
            const bool is_falling = (world.tag(lava) & tag::flow) == tag::down;
            if (is_falling && random.below(smallest_sure_stone) >= world.fill(lava)) {
                world.accounts.solidified += world.take(lava, full);
            } else {
                world.solidify(lava);
            }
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
                fall(chunk, below, settings);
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
            if (Chunk& chunk = world.chunks[index]; chunk.has_resting_liquid) {
                Spreader(world, chunk, tick).spread_color(color, twist);
            }
        });
        // A pillar changes its neighbours, and theirs may then have to spread in this same tick.
        world.gather(2);
    }
}

}  // namespace thalweg::voxel
