#include "voxel/levelling.hpp"

#include <limits>

#include "core/random.hpp"
#include "voxel/rules.hpp"

namespace thalweg::voxel {

namespace {

/// Picks `wanted` of the next `count` callers, each as likely as any other.
struct Lottery {
    std::int64_t wanted = 0;
    std::int64_t count = 0;

    bool wins(Random& random) {
        const bool won =
            random.uniform() * static_cast<double>(count--) < static_cast<double>(wanted);
        wanted -= static_cast<int>(won);
        return won;
    }
};

void move_surface(World& world, Index stack, const Surface& surface, int change, Byte lava) {
    const int z = top_layer(surface.level + static_cast<int>(change > 0));
    const int lane = z & top_lane;
    const Index index = (stack * world.chunk_counts.layers) + (z >> 4);
    Chunk& chunk = world.chunks[index];
    Pillar& pillar = chunk.pillars[surface.pillar];
    const int fill = pillar.fill[lane] + change;
    pillar.fill[lane] = static_cast<Byte>(fill);
    pillar.tag[lane] = fill == 0 ? 0 : pillar.tag[lane] | lava;
    const int x = surface.pillar % chunk_side;
    const int y = surface.pillar / chunk_side;
    chunk.stir.add(x, y, only(lane));
    world.wake(index);
    if (std::cmp_greater(change, world.settings.splash_threshold)) {
        world.record_splash({chunk.corner.x + x, chunk.corner.y + y, z}, lava,
                            static_cast<Byte>(change));
    }
}

}  // namespace

void Levelling::visit(const World& world, Index index) {
    Stack& stack = stacks_[index];
    visited_.push_back(index);
    stack.seen.assign(stack.pieces.ends.size(), 0);
    const Extent plan{world.chunk_counts.columns, world.chunk_counts.rows, 1};
    for (std::size_t side = 0; side < sideways.size(); ++side) {
        const Place beside = toward(plan.place(index), sideways[side]);
        if (!plan.contains(beside)) {
            continue;
        }
        const auto other = static_cast<Index>(plan.index(beside));
        const auto link = [&](const Column& own, const Column& theirs) {
            const Piece piece{other, theirs.piece};
            if (stack.links.empty() || stack.links.back().own != own.piece ||
                stack.links.back().other.rank() != piece.rank()) {
                stack.links.push_back({own.piece, piece});
            }
        };
        for_each_contact(stack.pieces.rim[side], stacks_[other].pieces.rim[side ^ 1], link);
    }
    std::ranges::sort(stack.links, {}, &Link::own);
}

bool Levelling::join(const World& world, Piece piece) {
    if (stacks_[piece.stack].seen.empty()) {
        visit(world, piece.stack);
    }
    if (std::exchange(stacks_[piece.stack].seen[piece.number], 1) != 0) {
        return false;
    }
    body_.push_back(piece);
    return true;
}

void Levelling::find_rest_of_body(const World& world) {
    for (std::size_t next = 0; next < body_.size();) {
        const Piece piece = body_[next++];
        for (const Link& link :
             std::ranges::equal_range(stacks_[piece.stack].links, piece.number, {}, &Link::own)) {
            join(world, link.other);
        }
    }
    std::ranges::sort(body_, {}, &Piece::rank);
}

template <class Visit>
void Levelling::for_each_surface(Visit visit) const {
    for (const auto [stack, number] : body_) {
        for (const Surface& surface : stacks_[stack].pieces.piece(number)) {
            visit(surface, stack);
        }
    }
}

void Levelling::level_body(World& world, std::int64_t tick) const {
    int low = std::numeric_limits<int>::max();
    int high = 0;
    for_each_surface([&](const Surface& surface, Index) {
        low = std::min(low, surface.room > 0 ? surface.level : low);
        high = std::max(high, surface.spare > 0 ? surface.level : high);
    });
    if (high - 1 <= low) {
        return;
    }
    // Bisects for the highest target to which the surfaces can move without making liquid.
    const auto surplus = [this](int target) {
        std::int64_t sum = 0;
        for_each_surface([&](const Surface& surface, Index) { sum -= surface.change(target); });
        return sum;
    };
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        (surplus(middle) >= 0 ? low : high) = middle;
    }

    // The units left over lift some surfaces by one more. Those that would have to give them up
    // come first, so that a flat pool stays still.
    const auto has_place = [low](const Surface& surface) {
        return surface.change(low + 1) > surface.change(low);
    };
    Lottery keepers;
    Lottery takers;
    for_each_surface([&](const Surface& surface, Index) {
        keepers.count += static_cast<int>(has_place(surface) && surface.level > low);
        takers.count += static_cast<int>(has_place(surface) && surface.level <= low);
    });
    const std::int64_t left_over = surplus(low);
    keepers.wanted = std::min(left_over, keepers.count);
    takers.wanted = left_over - keepers.wanted;

    const auto [home, number] = body_.front();
    const Byte lava = stacks_[home].pieces.lava[number];
    Random random(world.settings.seed, stream(Draw::remainder, tick), (home << 32) + number);
    for_each_surface([&](const Surface& surface, Index stack) {
        const bool wins =
            has_place(surface) && (surface.level > low ? keepers : takers).wins(random);
        if (const int change = surface.change(low) + static_cast<int>(wins); change != 0) {
            move_surface(world, stack, surface, change, lava);
        }
    });
}

void Levelling::level(World& world, std::int64_t tick, Team& team) {
    const std::vector<Index> changed = world.changed_stacks;
    world.forget_changes();
    share_out(team, changed, [&](Index index) {
        stacks_[index].pieces = connected_pieces(world.stack(index), world.settings.evaporation);
    });
    for (const Index index : changed) {
        for (std::uint32_t number = 0; number < stacks_[index].pieces.ends.size(); ++number) {
            body_.clear();
            if (join(world, {index, number})) {
                find_rest_of_body(world);
                level_body(world, tick);
            }
        }
    }
    for (const Index index : std::exchange(visited_, {})) {
        stacks_[index].seen.clear();
        stacks_[index].links.clear();
        stacks_[index].links.shrink_to_fit();
    }
    world.gather(1);
}

}  // namespace thalweg::voxel
