// The vector type that kernels are printed from. It is as wide as the whole grid, and its operators
// write on the tape. So a value that no kernel stores is worked out again wherever it is read.
#pragma once

#include <bit>
#include <cstring>

#include "core/block.hpp"
#include "core/simd.hpp"
#include "device/printing/tape.hpp"

namespace thalweg::device {

/// A number that is passed at each launch, so that a new one compiles nothing.
struct Varying {
    Varying(double given = 0) : value(given) {}  // NOLINT(misc-explicit-constructor)

    friend Varying operator+(Varying a, Varying b) { return a.value + b.value; }
    friend Varying operator-(Varying a, Varying b) { return a.value - b.value; }
    friend Varying operator*(Varying a, Varying b) { return a.value * b.value; }
    friend Varying operator/(Varying a, Varying b) { return a.value / b.value; }
    friend Varying operator-(Varying a) { return -a.value; }
    friend bool all_zero(Varying /*number*/) { return false; }

    double value;
};

template <class T>
constexpr Type type_of() {
    if (std::is_floating_point_v<T>) {
        return sizeof(T) == 4 ? Type::float32 : Type::float64;
    }
    if (sizeof(T) == 1) {
        return std::is_same_v<T, bool> ? Type::flag : Type::byte;
    }
    if (sizeof(T) == 4) {
        return std::is_signed_v<T> ? Type::int32 : Type::uint32;
    }
    return Type::uint64;
}

template <class T>
class Value;
using Flag = Value<bool>;
using Int = Value<std::int32_t>;

/// As in C++, a float widens by itself. Nothing else does, so no sum is rounded other than it says.
template <class T>
class Value {
    using Bits = Value<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;

public:
    using value_type = T;
    using batch_bool_type = Flag;
    /// So that a loop over a block runs once.
    static constexpr std::size_t size = block_size;

    /// Zero.
    Value() = default;
    template <class U>
        requires(std::is_same_v<U, T> || (std::is_integral_v<U> && !std::is_same_v<T, bool>))
    Value(U literal)  // NOLINT(misc-explicit-constructor)
        : id_(Tape::current().literal(type_of<T>(), bits_of(static_cast<T>(literal)))) {}
    explicit(!std::is_same_v<T, double>) Value(std::same_as<Varying> auto number)
        : id_(Tape::current().number(type_of<T>(), bits_of(static_cast<T>(number.value)))) {}
    template <class U>
    explicit(!(std::is_same_v<T, double> && std::is_same_v<U, float>)) Value(Value<U> other)
        : Value(made(Op::convert, other)) {}

    static Value of(Id id) {
        Value value;
        value.id_ = id;
        return value;
    }
    template <class... Inputs>
    static Value made(Op op, Inputs... inputs) {
        return of(Tape::current().record(op, type_of<T>(), inputs.id()...));
    }
    [[nodiscard]] Id id() const {
        return id_ == no_node ? Tape::current().literal(type_of<T>(), 0) : id_;
    }
    [[nodiscard]] bool is_same(Value other) const { return id_ == other.id_; }
    /// What it is in the cell that is so far away.
    [[nodiscard]] Value at(Index north, Index east) const {
        return of(Tape::current().shift(id(), north, east));
    }

    [[nodiscard]] auto bits() const { return Bits::made(Op::recast, *this); }
    static Value from_bits(auto bits) { return made(Op::recast, bits); }
    /// At an address that an `Array` gave.
    static Value load_unaligned(const T* from);
    void store_unaligned(T* to) const;

    friend Value operator+(Value a, Value b) { return made(Op::add, a, b); }
    friend Value operator-(Value a, Value b) { return made(Op::subtract, a, b); }
    friend Value operator*(Value a, Value b) { return made(Op::multiply, a, b); }
    friend Value operator/(Value a, Value b) { return made(Op::divide, a, b); }
    friend Value operator<<(Value a, Value b) { return made(Op::shift_left, a, b); }
    friend Value operator>>(Value a, Value b) { return made(Op::shift_right, a, b); }
    friend Value operator&(Value a, Value b) { return made(Op::both, a, b); }
    friend Value operator|(Value a, Value b) { return made(Op::either, a, b); }
    friend Value operator^(Value a, Value b) { return made(Op::differ, a, b); }
    friend Value operator&&(Value a, Value b) { return a & b; }
    friend Value operator||(Value a, Value b) { return a | b; }
    friend Value operator-(Value a) { return made(Op::negate, a); }
    friend Value operator~(Value a) { return made(Op::invert, a); }
    friend Value operator!(Value a) { return ~a; }
    Value& operator+=(Value other) { return *this = *this + other; }
    Value& operator-=(Value other) { return *this = *this - other; }
    Value& operator*=(Value other) { return *this = *this * other; }
    Value& operator/=(Value other) { return *this = *this / other; }

    friend Flag operator<(Value a, Value b) { return Flag::made(Op::less, a, b); }
    friend Flag operator<=(Value a, Value b) { return Flag::made(Op::at_most, a, b); }
    friend Flag operator>(Value a, Value b) { return b < a; }
    friend Flag operator>=(Value a, Value b) { return b <= a; }
    friend Flag operator==(Value a, Value b) { return Flag::made(Op::equal, a, b); }
    friend Flag operator!=(Value a, Value b) { return Flag::made(Op::unequal, a, b); }

    friend Value abs(Value a) { return made(Op::absolute, a); }
    friend Value sqrt(Value a) { return made(Op::root, a); }
    friend Value min(Value a, Value b) { return made(Op::least, a, b); }
    friend Value max(Value a, Value b) { return made(Op::most, a, b); }
    friend Value copysign(Value a, Value b) { return made(Op::copy_sign, a, b); }
    friend Flag isnan(Value a) { return Flag::made(Op::unequal, a, a); }
    friend Value select(Flag test, Value yes, Value no) { return made(Op::select, test, yes, no); }
    friend Value<float> to_float(Value a) { return Value<float>::made(Op::convert, a); }
    friend Int to_int(Value a) { return Int::made(Op::convert, a); }

    // A shortcut only skips work, so the long way is right for every cell.
    friend bool any(Value /*test*/) { return true; }
    friend bool all(Value /*test*/) { return false; }
    /// Each cell's own; `Kernel::raise` then finds the largest.
    friend Value<double> largest(Value a) { return a; }

private:
    static std::uint64_t bits_of(T number) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, &number, sizeof(T));
        return bits;
    }

    Id id_ = no_node;
};

inline Int given(Index number) {
    return Int(Varying(static_cast<double>(number)));
}
inline Int row_index() {
    return Int::made(Op::row);
}
inline Int column_index() {
    return Int::made(Op::column);
}
/// In a launch over a list, which has no rows and columns.
inline Int item_index() {
    return column_index();
}
inline Int tile_index() {
    return Int::made(Op::tile);
}
inline Flag is_in(Span span, Int index) {
    return given(span.begin) <= index && index < given(span.end);
}

/// A double, seen as two lanes of T.
template <class T>
struct Halves {
    explicit Halves(T both) : low(both), high(both) {}
    Halves(Value<T> lower, Value<T> upper) : low(lower), high(upper) {}

    using Word = Value<std::uint32_t>;
    using Long = Value<std::uint64_t>;
    static Halves from_bits(Long bits) {
        return {Value<T>::from_bits(Word(bits)), Value<T>::from_bits(Word(bits >> 32))};
    }
    [[nodiscard]] Long bits() const { return (Long(high.bits()) << 32) | Long(low.bits()); }

    friend Halves operator*(Halves a, Halves b) { return {a.low * b.low, a.high * b.high}; }
    friend Halves operator-(Halves a, Halves b) { return {a.low - b.low, a.high - b.high}; }
    friend Halves<float> to_float(Halves a) { return {to_float(a.low), to_float(a.high)}; }
    friend Halves<std::int32_t> to_int(Halves a) { return {to_int(a.low), to_int(a.high)}; }

    Value<T> low;
    Value<T> high;
};

}  // namespace thalweg::device

template <class T>
struct thalweg::NumbersBeside<thalweg::device::Value<T>> {
    using Wide = device::Value<double>;
    using Single = device::Value<float>;
    using Given = device::Varying;
    using Blocks = device::Flag;
};

template <class T, class Real>
struct thalweg::simd::Retyped<T, thalweg::device::Value<Real>> {
    using type = std::conditional_t<sizeof(T) == sizeof(Real), device::Value<T>, device::Halves<T>>;
};
