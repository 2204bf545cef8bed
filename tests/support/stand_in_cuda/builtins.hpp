// As much of CUDA C++ as the prelude uses, for the host's compiler. No system header is included,
// as under NVRTC.
#pragma once

#include "kernel.hpp"

extern "C" Kernel kernel;

#define __global__
#define __launch_bounds__(lanes)
#define __shared__ static
#define __syncthreads() kernel.barrier()
#define blockIdx kernel.group
#define threadIdx kernel.lane

inline float __uint_as_float(unsigned bits) {
    return __builtin_bit_cast(float, bits);
}
inline unsigned __float_as_uint(float value) {
    return __builtin_bit_cast(unsigned, value);
}
inline double __longlong_as_double(long long bits) {
    return __builtin_bit_cast(double, bits);
}
inline long long __double_as_longlong(double value) {
    return __builtin_bit_cast(long long, value);
}

// A card gives the other operand for a NaN, and takes -0 to be less than 0.
template <class Real>
Real fmin(Real a, Real b) {
    return b != b || a < b || (a == b && __builtin_signbit(a)) ? a : b;
}
template <class Real>
Real fmax(Real a, Real b) {
    return b != b || a > b || (a == b && !__builtin_signbit(a)) ? a : b;
}
inline float fabs(float a) {
    return __builtin_fabsf(a);
}
inline double fabs(double a) {
    return __builtin_fabs(a);
}
inline float sqrt(float a) {
    return __builtin_sqrtf(a);
}
inline double sqrt(double a) {
    return __builtin_sqrt(a);
}

inline void atomicMax(unsigned long long* place, unsigned long long value) {
    if (*place < value) *place = value;
}
inline int atomicAdd(int* place, int value) {
    return (*place += value) - value;
}

template <auto function, class... Arguments>
Kernel describe(void (*)(Arguments...), bool has_barrier) {
    static const unsigned sizes[] = {sizeof(Arguments)..., 0};
    struct Call {
        explicit Call(Arguments... values) { function(values...); }
    };
    // Braces take their arguments in order.
    return {[](void** next) { Call{*static_cast<Arguments*>(*next++)...}; }, sizes, has_barrier};
}
