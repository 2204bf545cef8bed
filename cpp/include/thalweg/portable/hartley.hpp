// A spectrum that has the same bits on every processor, which an FFT library's has not.
#pragma once

#include <cstddef>
#include <span>

namespace thalweg::portable {

/// The discrete Hartley transform, Hₖ = Σ xₙ (cos + sin)(2π n k / N), of every row and then every
/// column, in place. Done twice, it multiplies the values by their count.
void hartley(std::span<double> values, std::size_t columns);

}  // namespace thalweg::portable
