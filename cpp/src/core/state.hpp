#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "core/plane.hpp"
#include "thalweg/core/field_info.hpp"

namespace thalweg {

/// One pass over what a model keeps and shows. Each part lists its own in a `declare(State&)`, and
/// the pass describes, saves or restores them, or reads one field.
class State {
public:
    using Values = std::vector<double>;

    ModelDescription description;
    Checkpoint* saving = nullptr;
    const Checkpoint* restoring = nullptr;
    /// Whether the pass takes the planes back from a device.
    bool recalling = false;
    /// The entry not to save, or the field to read into `out`.
    std::string_view chosen;
    std::span<double> out;

    /// Whether an entry that a checkpoint may lack is about to be restored.
    [[nodiscard]] bool brings(const std::string& key) const {
        return restoring != nullptr && restoring->contains(key);
    }

    /// save() gives the entry's values, and load(values) takes them back: rows of `width`.
    template <class Save, class Load>
    void add(const std::string& key, EntryLayout layout, std::size_t width, Save save, Load load) {
        description.entries[key] = layout;
        if (saving != nullptr && key != chosen) {
            (*saving)[key] = save();
        } else if (restoring != nullptr) {
            load(checkpoint_table(*restoring, key, width));
        }
    }

    void add(const std::string& key, const std::vector<double*>& numbers) {
        description.entries[key] = EntryLayout::replicated;
        if (saving != nullptr) {
            Values& saved = (*saving)[key];
            std::ranges::transform(numbers, std::back_inserter(saved), [](auto* x) { return *x; });
        } else if (restoring != nullptr) {
            auto next = checkpoint_entry(*restoring, key, numbers.size()).begin();
            std::ranges::for_each(numbers, [&](double* x) { *x = *next++; });
        }
    }

    /// Planes that no checkpoint has.
    template <class... Planes>
    void add_derived(const Planes&... planes) const {
        if (recalling) {
            (planes.recall(), ...);
        }
    }

    /// An empty plane is left out.
    template <class T>
    void add(const std::string& key, Plane<T>& plane) {
        add_derived(plane);
        if (!plane.empty()) {
            const auto load = [&](const Values&) {
                plane.assign(checkpoint_entry(*restoring, key, plane.cells()),
                             [](Index, Index, double value) { return value; });
            };
            add(key, EntryLayout::cells, 1, [&] { return plane.values(); }, load);
        }
    }

    /// The same for a plane that a checkpoint may lack.
    template <class T>
    void add_if_there(const std::string& key, Plane<T>& plane) {
        if (restoring == nullptr || brings(key)) {
            add(key, plane);
        }
    }

    /// read(out) fills the strip's cells, row after row.
    template <class Read>
    void offer(FieldInfo info, Read read) {
        if (!out.empty() && info.name == chosen) {
            read(std::exchange(out, {}));
        }
        description.fields.push_back(std::move(info));
    }
};

}  // namespace thalweg
