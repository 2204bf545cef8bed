#include "processes/kinds.hpp"

namespace thalweg {

template std::span<const Process<float>> process_kinds();
template std::span<const Process<double>> process_kinds();

}  // namespace thalweg
