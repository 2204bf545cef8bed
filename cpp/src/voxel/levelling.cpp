#include "voxel/levelling.hpp"

#include <limits>

#include "core/random.hpp"
#include "voxel/rules.hpp"

namespace thalweg::voxel {

namespace {

const Nature& nature_of(Byte lava) {
    return lava == 0 ? water_nature : lava_nature;
}

/// The highest layer that liquid up to `level` wets.
int top_layer(int level) {
    return (level - 1) / full;
}

Standing standing_on(std::span<const Chunk> stack, int index, int floor) {
    const auto pillar_at = [&](int z) -> const Pillar& {
        return z / chunk_side < std::ssize(stack) ? stack[z / chunk_side].pillars[index] : bedrock;
    };
    const Byte lava = pillar_at(floor).tag[floor & top_lane] & tag::lava;
    int z = floor;
    for (bool goes_on = true; goes_on;) {
        const Pillar& pillar = pillar_at(z);
        const Lanes filled =
            equal(pillar.fill, all(full)) & equal(pillar.tag & tag::lava, all(lava));
        const int count = std::countr_one(bits_of(filled) >> (z & top_lane));
        z += count;
        goes_on = count > 0 && (z & top_lane) == 0;
    }
    const Byte fill = pillar_at(z).fill[z & top_lane];
    const Byte bits = pillar_at(z).tag[z & top_lane];
    const bool is_capped = (bits & tag::solid) != 0 || (fill > 0 && (bits & tag::lava) != lava);
    const int room = is_capped ? 0 : std::min<int>(full - fill, nature_of(lava).levelling_rate);
    return {.level = (z * full) + (is_capped ? 0 : fill),
            .floor = static_cast<std::uint16_t>(floor),
            .room = static_cast<Byte>(room),
            .lava = lava,
            .seen = false};
}

}  // namespace

void Levelling::survey(World& world, Index index) {
    auto& [columns, first, visited] = stacks_[index];
    const std::span<const Chunk> stack = world.stack(index);
    columns.clear();
    first.resize(pillars_in_chunk + 1);
    for (int i = 0; i < pillars_in_chunk; ++i) {
        first[i] = static_cast<std::uint32_t>(columns.size());
        Lanes below = bedrock.tag;
        for (const Chunk& chunk : stack) {
            const Pillar& own = chunk.pillars[i];
            const Lanes on_rock = has(beneath(own.tag, below), tag::solid) & ~is_zero(own.fill);
            for (unsigned left = bits_of(on_rock); left != 0; left &= left - 1) {
                columns.push_back(standing_on(stack, i, chunk.corner.z + std::countr_zero(left)));
            }
            below = own.tag;
        }
    }
    first.back() = static_cast<std::uint32_t>(columns.size());
    if (columns.empty()) {
        stacks_[index] = {};
    }
}

std::span<Standing> Levelling::standing_at(const World& world, int x, int y) {
    auto& [columns, first, visited] = stacks_[world.stack_at(x, y)];
    if (first.empty()) {
        return {};
    }
    const int index = ((y & top_lane) * chunk_side) + (x & top_lane);
    return {columns.data() + first[index], columns.data() + first[index + 1]};
}

void Levelling::join(const World& world, Standing& column, int x, int y) {
    column.seen = true;
    // Were a puddle drawn out below the threshold, all of it would evaporate, and not just its rim.
    const Nature& nature = nature_of(column.lava);
    const int kept = world.settings.evaporation ? nature.evaporation_threshold : 0;
    const int lowest = std::max(top_layer(column.level) * full, (column.floor * full) + kept);
    const int spare = std::clamp<int>(column.level - lowest, 0, nature.levelling_rate);
    body_.push_back({column.level, static_cast<std::uint16_t>(x), static_cast<std::uint16_t>(y),
                     column.floor, static_cast<Byte>(spare), column.room});
    if (Stack& stack = stacks_[world.stack_at(x, y)]; !std::exchange(stack.visited, true)) {
        visited_stacks_.push_back(world.stack_at(x, y));
    }
}

void Levelling::find_body(const World& world, Standing& start, int x, int y) {
    body_.clear();
    join(world, start, x, y);
    for (std::size_t next = 0; next < body_.size();) {
        const Member own = body_[next++];
        for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
            const Place beside{own.x + dx, own.y + dy, 0};
            if (!world.extent.contains(beside)) {
                continue;
            }
            for (Standing& other : standing_at(world, beside.x, beside.y)) {
                if (other.floor * full >= own.level) {
                    break;
                }
                if (!other.seen && other.level > own.floor * full && other.lava == start.lava) {
                    join(world, other, beside.x, beside.y);
                }
            }
        }
    }
}

void Levelling::level_body(World& world, Byte lava, std::int64_t tick) {
    int low = std::numeric_limits<int>::max();
    int high = 0;
    for (const Member& member : body_) {
        low = member.room > 0 ? std::min(low, member.level) : low;
        high = member.spare > 0 ? std::max(high, member.level) : high;
    }
    if (high - 1 <= low) {
        return;
    }
    // Bisects for the highest target to which the surfaces can move without making liquid.
    const auto surplus = [this](int target) {
        std::int64_t sum = 0;
        for (const Member& member : body_) {
            sum -= member.change(target);
        }
        return sum;
    };
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        (surplus(middle) >= 0 ? low : high) = middle;
    }

    // The units left over lift some surfaces by one more: first those that would give them up,
    // so that a flat pool stays still, and among equals by lot.
    const auto rank = [&](const Member& member) {
        const std::size_t voxel = world.extent.index({member.x, member.y, member.floor});
        const auto lot = Random(world.settings.seed, stream(Draw::remainder, tick), voxel).bits();
        return std::pair{member.level <= low, lot};
    };
    const auto can_take_more = [low](const Member& member) {
        return member.change(low + 1) > member.change(low);
    };
    const auto others = std::ranges::partition(body_, can_take_more).begin();
    const auto lifted = body_.begin() + surplus(low);
    std::ranges::nth_element(body_.begin(), lifted, others, {}, rank);

    for (auto member = body_.begin(); member != body_.end(); ++member) {
        const int change = member->change(member < lifted ? low + 1 : low);
        if (change < 0) {
            world.take({member->x, member->y, top_layer(member->level)}, -change);
        } else if (change > 0) {
            const Place at{member->x, member->y, member->level / full};
            world.add(at, change, lava);
            if (change > world.settings.splash_threshold) {
                world.record_splash(at, lava, static_cast<Byte>(change));
            }
        }
    }
}

void Levelling::level(World& world, std::int64_t tick, Team& team) {
    const std::vector<Index> changed = world.changed_stacks;
    world.forget_changes();
    share_out(team, changed, [&](Index index) { survey(world, index); });
    for (const Index index : changed) {
        const Place corner = world.stack(index).front().corner;
        for (int i = 0; i < pillars_in_chunk; ++i) {
            const int x = corner.x + (i % chunk_side);
            const int y = corner.y + (i / chunk_side);
            for (Standing& column : standing_at(world, x, y)) {
                if (!column.seen) {
                    find_body(world, column, x, y);
                    level_body(world, column.lava, tick);
                }
            }
        }
    }
    for (const Index index : visited_stacks_) {
        stacks_[index].visited = false;
        for (Standing& column : stacks_[index].columns) {
            column.seen = false;
        }
    }
    visited_stacks_.clear();
}

}  // namespace thalweg::voxel
