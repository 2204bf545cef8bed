#include "voxel/connected_pieces.hpp"

#include "voxel/rules.hpp"

namespace thalweg::voxel {

namespace {

/// The surface of the liquid that stands on layer `floor` of a pillar.
Surface surface_over(std::span<const Chunk> stack, int index, int floor, Byte lava, bool dries) {
    const auto pillar_at = [&](int z) -> const Pillar& {
        return (z >> 4) < std::ssize(stack) ? stack[z >> 4].pillars[index] : bedrock;
    };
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
    const bool is_capped = (bits & tag::solid) != 0 || ((bits & tag::lava) != lava && fill > 0);
    const int level = (z * full) + (is_capped ? 0 : fill);
    const Nature& nature = lava == 0 ? water_nature : lava_nature;
    // Were a puddle drawn out below the threshold, all of it would evaporate, and not just its rim.
    const int kept = (floor * full) + (dries ? nature.evaporation_threshold : 0);
    const int spare = level - std::max(top_layer(level) * full, kept);
    const int room = is_capped ? 0 : full - fill;
    return {.level = level,
            .pillar = static_cast<Byte>(index),
            .spare = static_cast<Byte>(std::clamp<int>(spare, 0, nature.levelling_rate)),
            .room = static_cast<Byte>(std::min<int>(room, nature.levelling_rate))};
}

/// The standing liquid of a stack, pillar by pillar.
class Columns {
public:
    Columns(std::span<const Chunk> stack, bool evaporation) {
        columns_.reserve(pillars_in_chunk);
        surfaces_.reserve(pillars_in_chunk);
        std::vector<const Chunk*> with_floors;
        Lanes rock_below = bedrock.tag;
        for (const Chunk& chunk : stack) {
            if (any(beneath(chunk.rock_lanes, std::exchange(rock_below, chunk.rock_lanes)))) {
                with_floors.push_back(&chunk);
            }
        }
        for (int index = 0; index < pillars_in_chunk; ++index) {
            for (const Chunk* chunk : with_floors) {
                const Pillar& own = chunk->pillars[index];
                const Lanes below =
                    (chunk == stack.data() ? bedrock : chunk[-1].pillars[index]).tag;
                const Lanes on_rock = has(beneath(own.tag, below), tag::solid) & ~is_zero(own.fill);
                for (unsigned left = bits_of(on_rock); left != 0; left &= left - 1) {
                    const int floor = chunk->corner.z + std::countr_zero(left);
                    const Byte lava = own.tag[floor & top_lane] & tag::lava;
                    const Surface surface = surface_over(stack, index, floor, lava, evaporation);
                    Column& column = columns_.emplace_back();
                    column.floor = static_cast<std::uint16_t>(floor);
                    column.top = static_cast<std::uint16_t>(top_layer(surface.level));
                    column.lava = lava;
                    column.piece = static_cast<std::uint32_t>(surfaces_.size());
                    surfaces_.push_back(surface);
                }
            }
            first_[index + 1] = columns_.size();
        }
    }

    /// By union and find, in which each column's `piece` leads to an earlier column or to itself.
    void connect() {
        const auto root = [this](std::uint32_t i) {
            while (columns_[i].piece != i) {
                i = columns_[i].piece = columns_[columns_[i].piece].piece;
            }
            return i;
        };
        const auto join = [&](const Column& a, const Column& b) {
            if (a.piece == b.piece) {
                return;
            }
            const std::uint32_t one = root(a.piece);
            const std::uint32_t other = root(b.piece);
            columns_[std::max(one, other)].piece = std::min(one, other);
        };
        for (int index = 0; index < pillars_in_chunk; ++index) {
            if (index % chunk_side > 0) {
                for_each_contact(at(index), at(index - 1), join);
            }
            if (index >= chunk_side) {
                for_each_contact(at(index), at(index - chunk_side), join);
            }
        }
    }

    [[nodiscard]] ConnectedPieces in_pieces() {
        ConnectedPieces pieces;
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            Column& column = columns_[i];
            if (column.piece == i) {
                column.piece = static_cast<std::uint32_t>(pieces.ends.size());
                pieces.ends.push_back(0);
                pieces.lava.push_back(column.lava);
            } else {
                column.piece = columns_[column.piece].piece;
            }
            ++pieces.ends[column.piece];
        }
        // Counts become starts, and then ends as the surfaces are dealt out.
        std::uint32_t passed = 0;
        for (std::uint32_t& count : pieces.ends) {
            passed += std::exchange(count, passed);
        }
        pieces.surfaces.resize(surfaces_.size());
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            pieces.surfaces[pieces.ends[columns_[i].piece]++] = surfaces_[i];
        }
        for (std::vector<Column>& side : pieces.rim) {
            side.reserve(columns_.size() / chunk_side);
        }
        for (Byte along = 0; along < chunk_side; ++along) {
            const std::array<int, 4> pillars{(along * chunk_side) + top_lane, along * chunk_side,
                                             (top_lane * chunk_side) + along, along};
            for (std::size_t side = 0; side < pillars.size(); ++side) {
                for (const Column& column : at(pillars[side])) {
                    pieces.rim[side].emplace_back(column).along = along;
                }
            }
        }
        return pieces;
    }

private:
    [[nodiscard]] std::span<const Column> at(int index) const {
        return std::span(columns_).subspan(first_[index], first_[index + 1] - first_[index]);
    }

    std::vector<Column> columns_;
    std::vector<Surface> surfaces_;
    std::array<std::size_t, pillars_in_chunk + 1> first_{};
};

}  // namespace

ConnectedPieces connected_pieces(std::span<const Chunk> stack, bool evaporation) {
    Columns columns(stack, evaporation);
    columns.connect();
    return columns.in_pieces();
}

}  // namespace thalweg::voxel
