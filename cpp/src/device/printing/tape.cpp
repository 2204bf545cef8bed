#include "device/printing/tape.hpp"

#include <algorithm>
#include <utility>

namespace thalweg::device {

namespace {

thread_local Tape* newest = nullptr;

}  // namespace

std::uint64_t mixed(std::uint64_t hash, std::uint64_t more) {
    hash = (hash ^ more) * 0x9E3779B97F4A7C15;
    hash = (hash ^ (hash >> 32)) * 0xD6E8FEB86659FD93;
    return (hash ^ (hash >> 29)) + 1;
}

Tape::Tape() : outer_(std::exchange(newest, this)) {}

Tape::~Tape() {
    newest = outer_;
}

[[gnu::noinline]] Tape& Tape::current() {
    return *newest;
}

[[gnu::noinline]] Id Tape::add(const Node& node) {
    const std::uint64_t kind = (std::uint64_t{static_cast<std::uint16_t>(node.north)} << 32) |
                               (std::uint64_t{static_cast<std::uint16_t>(node.east)} << 16) |
                               (static_cast<std::uint64_t>(node.op) << 8) |
                               static_cast<std::uint64_t>(node.type);
    std::uint64_t whole = mixed(mixed(0, kind), node.bits);
    for (const Id input : node.inputs) {
        whole = input == no_node ? whole : mixed(whole, hash(input));
    }
    nodes_.push_back(node);
    hashes_.push_back(whole);
    return static_cast<Id>(nodes_.size() - 1);
}

[[gnu::noinline]] Id Tape::record(Op op, Type type, Id a, Id b, Id c) {
    return add({op, type, {a, b, c}});
}

[[gnu::noinline]] Id Tape::literal(Type type, std::uint64_t bits) {
    return add({.type = type, .bits = bits});
}

[[gnu::noinline]] Id Tape::number(Type type, std::uint64_t bits) {
    numbers_.push_back(bits);
    return add({.op = Op::number, .type = type, .bits = numbers_.size() - 1});
}

[[gnu::noinline]] Id Tape::read(Type type, const Handle& buffer, Id index) {
    return add({.op = index == no_node ? Op::load : Op::element,
                .type = type,
                .inputs = {index, no_node, no_node},
                .bits = place_of(buffer)});
}

[[gnu::noinline]] Id Tape::shift(Id value, Index north, Index east) {
    if (north == 0 && east == 0) {
        return value;
    }
    return add({Op::shift,
                (*this)[value].type,
                {value, no_node, no_node},
                static_cast<std::int16_t>(north),
                static_cast<std::int16_t>(east)});
}

std::size_t Tape::place_of(const Handle& buffer) {
    const auto place =
        static_cast<std::size_t>(std::ranges::find(buffers_, buffer) - buffers_.begin());
    if (place == buffers_.size()) {
        buffers_.push_back(buffer);
    }
    return place;
}

}  // namespace thalweg::device
