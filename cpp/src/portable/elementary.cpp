#include "thalweg/portable/elementary.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>

namespace thalweg::portable {

namespace {

using std::numbers::pi;

// Constants in parts, of which all but the last are short enough that their multiples are exact.
// NOLINTNEXTLINE(modernize-use-std-numbers)
constexpr std::array ln2{0x1.62e42feep-1, 0x1.a39ef35793c76p-33};
constexpr std::array half_pi{0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};

/// 1 / n!
constexpr auto taylor = [] {
    std::array<double, 19> terms{1};
    double factorial = 1;
    for (std::size_t n = 1; n < terms.size(); ++n) {
        factorial *= static_cast<double>(n);
        terms[n] = 1 / factorial;
    }
    return terms;
}();

/// The sum of xᵏ / (first + k step)!, up to the factorial of `last`.
template <std::size_t first, std::size_t step, std::size_t last>
double factorial_series(double x) {
    double sum = taylor[last];
    for (std::size_t n = last; n > first; n -= step) {
        sum = taylor[n - step] + (x * sum);
    }
    return sum;
}

/// x + x s/3 + x s²/5 + …, for |s| < 0.04: atanh x if s = x², and atan x if s = −x².
double odd_series(double x, double s) {
    double sum = 0;
    for (int n = 23; n > 1; n -= 2) {
        sum = s * ((1.0 / n) + sum);
    }
    return x + (x * sum);
}

/// eˣ = 2^doublings (1 + excess)
struct Exponential {
    int doublings;
    double excess;
};

Exponential exponential(double x) {
    if (std::isnan(x)) {
        return {0, x};
    }
    x = std::clamp(x, -800.0, 800.0);
    const double doublings = std::round(x * std::numbers::log2e);
    const double rest = (x - (doublings * ln2[0])) - (doublings * ln2[1]);
    return {static_cast<int>(doublings), rest + (rest * rest * factorial_series<2, 1, 14>(rest))};
}

/// The sine of an angle of 0 or more, plus some quarter turns.
double turned_sine(double angle, unsigned quarters) {
    if (!std::isfinite(angle)) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    double rest = angle < 0x1p20 ? angle : std::fmod(angle, 2 * pi);
    const double taken = std::round(rest * (2 / pi));
    for (const double part : half_pi) {
        rest -= taken * part;
    }
    quarters += static_cast<unsigned>(taken);
    const double s = -rest * rest;
    const double size = quarters % 2 == 0 ? rest + (rest * s * factorial_series<3, 2, 17>(s))
                                          : factorial_series<0, 2, 18>(s);
    return quarters % 4 < 2 ? size : -size;
}

}  // namespace

double exp(double x) {
    const auto [doublings, excess] = exponential(x);
    return std::ldexp(1 + excess, doublings);
}

double expm1(double x) {
    const auto [doublings, excess] = exponential(x);
    return doublings > 60 ? exp(x)
                          : std::ldexp(excess, doublings) + (std::ldexp(1.0, doublings) - 1);
}

double log(double x) {
    if (x <= 0 || !std::isfinite(x)) {
        return std::log(x);  // an infinity, or not a number
    }
    int doublings = 0;
    double rest = std::frexp(x, &doublings);
    if (rest < std::numbers::sqrt2 / 2) {
        rest *= 2;
        --doublings;
    }
    const double ratio = (rest - 1) / (rest + 1);
    return (doublings * ln2[0]) + ((2 * odd_series(ratio, ratio * ratio)) + (doublings * ln2[1]));
}

double pow(double base, double exponent) {
    return exponent == 0 ? 1 : exp(exponent * log(base));
}

double cbrt(double x) {
    if (x == 0 || !std::isfinite(x)) {
        return x;
    }
    const double guess = std::copysign(exp(log(std::abs(x)) / 3), x);
    return guess + (((x / (guess * guess)) - guess) / 3);  // Newton's step
}

double tanh(double x) {
    const double excess = expm1(-2 * std::abs(x));
    return std::copysign(excess / (2 + excess), x);
}

double hypot(double x, double y) {
    return std::sqrt((x * x) + (y * y));
}

double sin(double angle) {
    return turned_sine(std::abs(angle), std::signbit(angle) ? 2 : 0);
}

double cos(double angle) {
    return turned_sine(std::abs(angle), 1);
}

double tan(double angle) {
    return sin(angle) / cos(angle);
}

double atan2(double y, double x) {
    const double rise = std::abs(y);
    const double run = std::abs(x);
    double angle = rise == 0 ? 0 : pi / 4;
    if (rise != run) {
        double slope = rise > run ? run / rise : rise / run;
        for (int halvings = 0; halvings < 2; ++halvings) {
            slope /= 1 + hypot(1, slope);
        }
        angle = 4 * odd_series(slope, -slope * slope);
        angle = rise > run ? (pi / 2) - angle : angle;
    }
    return std::copysign(std::signbit(x) ? pi - angle : angle, y);
}

}  // namespace thalweg::portable
