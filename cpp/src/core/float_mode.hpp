#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace thalweg {

/// Treats denormal numbers as zero on this thread, then restores the caller's mode.
/// The far tail of a wave decays into them, and they can be a hundred times slower.
class FlushDenormals {
public:
    FlushDenormals() : saved_(read()) { write(saved_ | flush_bits); }
    FlushDenormals(const FlushDenormals&) = delete;
    FlushDenormals& operator=(const FlushDenormals&) = delete;
    ~FlushDenormals() { write(saved_); }

private:
#ifdef __x86_64__
    using Mode = unsigned;
    static constexpr Mode flush_bits = 0x8040;  // MXCSR's FTZ and DAZ
    static Mode read() { return _mm_getcsr(); }
    static void write(Mode mode) { _mm_setcsr(mode); }
#else
    using Mode = std::uint64_t;
    static constexpr Mode flush_bits = Mode{1} << 24;  // FPCR's FZ
    static Mode read() {
        Mode mode = 0;
        asm volatile("mrs %0, fpcr" : "=r"(mode));
        return mode;
    }
    static void write(Mode mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#endif
    Mode saved_;
};

/// A step's factor for `simd::add_dithered`: 1/2r, where r runs evenly over (0, 1) by the golden
/// ratio. It is 0 where it could change no sum.
inline double dither_at(std::int64_t step) {
    const std::uint64_t turn = static_cast<std::uint64_t>(step + 1) * 0x9E3779B97F4A7C15;
    return turn >> 63 == 0 ? 0x1p63 / static_cast<double>(turn) : 0;
}

}  // namespace thalweg
