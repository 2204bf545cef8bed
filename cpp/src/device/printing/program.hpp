// What one launch does, and its text in the C that CUDA and OpenCL share.
#pragma once

#include <string>

#include "device/printing/tape.hpp"

namespace thalweg::device {

inline constexpr Index lanes_in_tile = 256;
/// No kernel reads further than this from its cell.
inline constexpr Index longest_reach = 8;

struct Effect {
    enum class Kind : std::uint8_t {
        store,   ///< in a plane, at the cell
        put,     ///< at the index
        append,  ///< to a list whose first item is its length
        add,     ///< the tile's sum, in a fixed order, to what is at the index plus the tile's
        raise,   ///< the first item to the highest value, none being negative
    };

    Kind kind = Kind::store;
    std::size_t buffer = 0;
    Id value = no_node;
    Id index = no_node;
    Id when = no_node;
};

/// A cell reads all that it needs before it has any effect.
struct Program {
    std::string name;
    Index tile_width = 0;
    /// Unless it holds, the whole tile does nothing; and unless the next does, the cell.
    Id awake = no_node;
    Id wanted = no_node;
    /// The cell's place in the planes, if that does not follow from its row and column.
    Id place = no_node;
    std::vector<Effect> effects;

    [[nodiscard]] std::uint64_t hash(const Tape& tape) const;
};

/// These begin every kernel's numbers.
struct Frame {
    std::int32_t first_row, first_column, south, north, west, east;
    std::int32_t stride, origin, first_tile, tiles_across;
};

struct Printed {
    std::string text;
    /// Places on the tape, in the order that the kernel takes them; and each number's size.
    std::vector<std::size_t> buffers;
    std::vector<std::pair<std::size_t, std::size_t>> numbers;
};

/// Throws std::logic_error if one cell would read what another writes.
Printed print(const Tape& tape, const Program& program);

}  // namespace thalweg::device
