#pragma once

// xtensor 0.26 moved its headers into folders.
#if __has_include(<xtensor/containers/xtensor.hpp>)
#include <xtensor/containers/xtensor.hpp>
#else
#include <xtensor/xtensor.hpp>
#endif

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace thalweg {

/// An immutable array that copies of a model share.
template <std::size_t Rank>
using SharedArray = std::shared_ptr<const xt::xtensor<double, Rank>>;

/// A value for each of a strip's cells, row after row, or a single value for all of them.
using CellValues = std::span<const double>;

/// What a model needs, beside its scene, to go on with the same bits.
using Checkpoint = std::map<std::string, std::vector<double>>;

/// The entry `name`; throws std::invalid_argument unless its size is a multiple of `width`.
const std::vector<double>& checkpoint_table(const Checkpoint& state, const std::string& name,
                                            std::size_t width);

/// The entry `name`; throws std::invalid_argument unless it holds `size` values.
const std::vector<double>& checkpoint_entry(const Checkpoint& state, const std::string& name,
                                            std::size_t size);

}  // namespace thalweg
