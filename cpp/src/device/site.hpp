#pragma once

#include <map>

#include "device/twins.hpp"

namespace thalweg::device {

/// A strip's place on a device, from one edit to the next.
class Site {
public:
    Site(std::shared_ptr<Queue> way, const Strip& own)
        : queue(std::move(way)), strip(own), layout(own) {}

    /// A plane's twin, which is made for these `cells` if it has none.
    template <class T>
    PlaneTwin<T>& twin(const Plane<T>& plane, const Area& cells) {
        if (!plane.twin()) {
            plane.twin().reset(new PlaneTwin<T>(queue, layout, plane, cells));
        }
        return static_cast<PlaneTwin<T>&>(*plane.twin());
    }
    template <class T>
    const Buffer<T>& reading(const Plane<T>& plane) {
        return twin(plane, layout.own).buffer;
    }
    template <class T>
    const Buffer<T>& writing(const Plane<T>& plane) {
        twin(plane, layout.own).is_newer = true;
        return reading(plane);
    }

    /// A plane that the host never sees. It starts as zeros.
    template <class T>
    Buffer<T> scratch(const std::string& name) {
        return list<T>(name, static_cast<std::size_t>(layout.size));
    }
    /// The same of any size, which must not change.
    template <class T>
    Buffer<T> list(const std::string& name, std::size_t size) {
        Handle& memory = scratch_[name];
        memory = memory ? memory : queue->zeros<T>(size).memory;
        return {memory, size};
    }

    /// What make() gives, for the `address` of something that `owner` keeps as it is. It stays on
    /// the device for as long as each step asks for it.
    template <class T, class Make>
    Buffer<T> constant(std::shared_ptr<const void> owner, const void* address,
                       std::array<Index, 3> part, Make make) {
        Constant& kept = constants_[{address, part}];
        if (!kept.memory) {
            kept = {queue->upload<T>(make()).memory, std::move(owner)};
        }
        kept.is_used = true;
        return {kept.memory};
    }
    void drop_unused() {
        std::erase_if(constants_, [](const auto& entry) { return !entry.second.is_used; });
        for (auto& entry : constants_) {
            entry.second.is_used = false;
        }
    }
    /// For a side copy, which may read the same constants.
    [[nodiscard]] Site without_scratch() const {
        Site copy = *this;
        copy.scratch_.clear();
        return copy;
    }

    std::shared_ptr<Queue> queue;
    Strip strip;
    Layout layout;

private:
    struct Constant {
        Handle memory;
        std::shared_ptr<const void> owner;
        bool is_used = false;
    };

    std::map<std::string, Handle> scratch_;
    std::map<std::pair<const void*, std::array<Index, 3>>, Constant> constants_;
};

}  // namespace thalweg::device
