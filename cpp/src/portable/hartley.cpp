#include "thalweg/portable/hartley.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <numbers>
#include <utility>
#include <vector>

#include "thalweg/portable/elementary.hpp"

namespace thalweg::portable {

namespace {

using std::size_t;
using Complex = std::complex<double>;
using Line = std::vector<Complex>;

/// Written out, since the compiler's own product may be fused.
Complex times(Complex a, Complex b) {
    return {(a.real() * b.real()) - (a.imag() * b.imag()),
            (a.real() * b.imag()) + (a.imag() * b.real())};
}

/// exp(−2πi k / n)
Complex root_of_unity(size_t k, size_t n) {
    const double angle =
        2 * std::numbers::pi * (static_cast<double>(k % n) / static_cast<double>(n));
    return {cos(angle), -sin(angle)};
}

/// Stockham's passes. Each doubles the length of the Fourier transforms that a line interleaves.
class Doubling {
public:
    explicit Doubling(size_t size) : roots_(size / 2), spare_(size) {
        for (size_t k = 0; k < roots_.size(); ++k) {
            roots_[k] = root_of_unity(k, size);
        }
    }

    /// Joins `count` transforms, a power of 2, into one.
    void join(Line& line, size_t count) {
        const size_t half = roots_.size();
        for (size_t left = count / 2; left > 0; left /= 2) {
            for (size_t k = 0; k < half; k += left) {
                for (size_t i = 0; i < left; ++i) {
                    const Complex even = line[(2 * k) + i];
                    const Complex odd = times(roots_[k], line[(2 * k) + left + i]);
                    spare_[k + i] = even + odd;
                    spare_[half + k + i] = even - odd;
                }
            }
            std::swap(line, spare_);
        }
    }

private:
    Line roots_;
    Line spare_;
};

/// Bluestein's Fourier transform of any length, as a convolution with a chirp.
class Chirp {
public:
    explicit Chirp(size_t size)
        : chirp_(size),
          filter_(std::bit_ceil((2 * size) - 1)),
          work_(filter_.size()),
          doubling_(filter_.size()) {
        const size_t padded = filter_.size();
        for (size_t k = 0; k < size; ++k) {
            chirp_[k] = root_of_unity(k * k, 2 * size);
            filter_[k] = filter_[(padded - k) % padded] =
                std::conj(chirp_[k]) / static_cast<double>(padded);
        }
        doubling_.join(filter_, padded);
    }

    void transform(Complex* first, size_t stride) {
        std::ranges::fill(work_, Complex{});
        for (size_t k = 0; k < chirp_.size(); ++k) {
            work_[k] = times(first[k * stride], chirp_[k]);
        }
        doubling_.join(work_, work_.size());
        for (size_t k = 0; k < work_.size(); ++k) {
            work_[k] = std::conj(times(work_[k], filter_[k]));
        }
        doubling_.join(work_, work_.size());
        for (size_t k = 0; k < chirp_.size(); ++k) {
            first[k * stride] = times(std::conj(work_[k]), chirp_[k]);
        }
    }

private:
    Line chirp_;
    Line filter_;
    Line work_;
    Doubling doubling_;
};

/// Transforms lines of `size` values, `along` apart, whose starts are `across` apart.
void transform_lines(std::span<double> values, size_t size, size_t along, size_t across) {
    const size_t lines = values.size() / size;
    const size_t parts = size_t{1} << std::countr_zero(size);
    Chirp chirp(size / parts);
    Doubling doubling(size);
    Line line(size);
    // Two real lines make one complex line. An odd one out is paired with itself.
    for (size_t pair = 0; pair < lines; pair += 2) {
        double* const a = &values[pair * across];
        double* const b = &values[std::min(pair + 1, lines - 1) * across];
        for (size_t k = 0; k < size; ++k) {
            line[k] = {a[k * along], b[k * along]};
        }
        for (size_t part = 0; part < parts; ++part) {
            chirp.transform(&line[part], parts);
        }
        doubling.join(line, parts);
        for (size_t k = 0; k < size; ++k) {
            const Complex mirrored = line[k == 0 ? 0 : size - k];
            const Complex sum = line[k] + mirrored;
            const Complex difference = line[k] - mirrored;
            a[k * along] = (sum.real() - difference.imag()) / 2;
            b[k * along] = (sum.imag() + difference.real()) / 2;
        }
    }
}

}  // namespace

void hartley(std::span<double> values, std::size_t columns) {
    if (values.empty()) {
        return;
    }
    transform_lines(values, columns, 1, columns);
    if (values.size() > columns) {
        transform_lines(values, values.size() / columns, columns, 1);
    }
}

}  // namespace thalweg::portable
