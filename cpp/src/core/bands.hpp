#pragma once

#include <span>
#include <vector>

#include "thalweg/core/grid.hpp"

namespace thalweg {

/// Splits rows into at most `limit` bands of about equal `work`, each with at least `least_rows`
/// rows and about `least_work` to do.
std::vector<Span> split_into_bands(std::span<const Index> work, int limit, Index least_rows,
                                   Index least_work);

}  // namespace thalweg
