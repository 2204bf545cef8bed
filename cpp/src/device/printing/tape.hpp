// A record of arithmetic. Each node stands for a value in every cell at once.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "device/driver.hpp"

namespace thalweg::device {

enum class Type : std::uint8_t { flag, byte, int32, uint32, float32, uint64, float64 };

enum class Op : std::uint8_t {
    literal,
    number,  ///< one that is passed at each launch
    tile,
    row,
    column,
    load,     ///< from a plane, at the cell
    element,  ///< from a buffer, at an index
    shift,    ///< the input's value in another cell
    convert,
    recast,
    negate,
    invert,
    absolute,
    root,
    least,
    most,
    copy_sign,
    add,
    subtract,
    multiply,
    divide,
    shift_left,
    shift_right,
    both,
    either,
    differ,
    less,
    at_most,
    equal,
    unequal,
    select,
};

using Id = std::int32_t;
inline constexpr Id no_node = -1;

struct Node {
    Op op = Op::literal;
    Type type = Type::flag;
    std::array<Id, 3> inputs{no_node, no_node, no_node};
    /// How far a shift goes, or from where a load reads.
    std::int16_t north = 0;
    std::int16_t east = 0;
    /// A literal's own, or the place of a number or a buffer among the tape's.
    std::uint64_t bits = 0;

    auto operator<=>(const Node&) const = default;
};

std::uint64_t mixed(std::uint64_t hash, std::uint64_t more);

/// Values are recorded on the newest tape of their thread. A step is recorded afresh each time,
/// which takes microseconds, and only a kernel with a new hash is printed and compiled.
class Tape {
public:
    Tape();
    Tape(const Tape&) = delete;
    Tape& operator=(const Tape&) = delete;
    ~Tape();

    static Tape& current();

    Id record(Op op, Type type, Id a = no_node, Id b = no_node, Id c = no_node);
    Id literal(Type type, std::uint64_t bits);
    Id number(Type type, std::uint64_t bits);
    /// With no `index`, it is a load.
    Id read(Type type, const Handle& buffer, Id index = no_node);
    Id shift(Id value, Index north, Index east);
    /// 0, 1, 2 and so on.
    std::size_t next_serial() { return serial_++; }
    std::size_t place_of(const Handle& buffer);

    [[nodiscard]] const Node& operator[](Id id) const {
        return nodes_[static_cast<std::size_t>(id)];
    }
    /// Of a node and all that it comes from, but not of the values of numbers and buffers.
    [[nodiscard]] std::uint64_t hash(Id id) const {
        return id == no_node ? 0 : hashes_[static_cast<std::size_t>(id)];
    }
    [[nodiscard]] std::uint64_t number_at(std::size_t place) const { return numbers_[place]; }
    [[nodiscard]] const Handle& buffer_at(std::size_t place) const { return buffers_[place]; }

private:
    Id add(const Node& node);

    Tape* outer_;
    std::size_t serial_ = 0;
    std::vector<Node> nodes_;
    std::vector<std::uint64_t> hashes_;
    std::vector<std::uint64_t> numbers_;
    std::vector<Handle> buffers_;
};

}  // namespace thalweg::device
