#include "thalweg/core/array.hpp"

#include <stdexcept>

namespace thalweg {

namespace {

[[noreturn]] void reject(const std::string& name) {
    throw std::invalid_argument("the checkpoint's '" + name + "' is missing or has the wrong size");
}

}  // namespace

const std::vector<double>& checkpoint_table(const Checkpoint& state, const std::string& name,
                                            std::size_t width) {
    const auto found = state.find(name);
    if (found == state.end() || found->second.size() % width != 0) {
        reject(name);
    }
    return found->second;
}

const std::vector<double>& checkpoint_entry(const Checkpoint& state, const std::string& name,
                                            std::size_t size) {
    const auto& entry = checkpoint_table(state, name, 1);
    if (entry.size() != size) {
        reject(name);
    }
    return entry;
}

}  // namespace thalweg
