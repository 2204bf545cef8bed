#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace thalweg {

/// A map that `Model::read_field` can give. One with a label is a result, which a run file stores
/// at its end; the rest are what frames and other fields are made from.
struct FieldInfo {
    std::string name;
    std::string label;
    std::string units;     ///< in CF's notation
    std::string colormap;  ///< empty for the default
};

/// How ranks share an entry of a checkpoint.
enum class EntryLayout : std::uint8_t {
    cells,       ///< each has its strip's rows
    face_table,  ///< each saves the rows for its own faces, and restores from them all
    replicated,  ///< each has all of it
};

struct ModelDescription {
    std::vector<FieldInfo> fields;
    std::map<std::string, EntryLayout> entries;
};

}  // namespace thalweg
