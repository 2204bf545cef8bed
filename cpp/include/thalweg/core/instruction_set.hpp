#pragma once

#include <string>
#include <vector>

namespace thalweg {

/// The instruction sets that this build has kernels for and this processor runs, fastest first.
std::vector<std::string> instruction_sets();

/// `name`, or the fastest set if it is empty. Throws std::invalid_argument if it cannot run here.
std::string choose_instruction_set(const std::string& name);

}  // namespace thalweg
