#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

namespace thalweg {

/// Memory that starts as zeros, on a cache line. A large block takes no pages until it is written,
/// so the maps that set a model up need not lie beside all of its state.
template <class T>
struct ZeroedAllocator {
    using value_type = T;
    static constexpr std::size_t alignment = 64;

    ZeroedAllocator() = default;
    template <class Other>
    explicit ZeroedAllocator(const ZeroedAllocator<Other>& /*other*/) {}

    // NOLINTBEGIN(*-no-malloc, *-owning-memory): only calloc knows when its pages are fresh.
    /// What calloc gave is kept just before the aligned block.
    static T* allocate(std::size_t count) {
        std::size_t room = (count * sizeof(T)) + alignment;
        void* whole = std::calloc(room + sizeof(void*), 1);
        if (whole == nullptr) {
            throw std::bad_alloc();
        }
        void* first = static_cast<void*>(static_cast<void**>(whole) + 1);
        std::align(alignment, count * sizeof(T), first, room);
        static_cast<void**>(first)[-1] = whole;
        return static_cast<T*>(first);
    }

    static void deallocate(T* first, std::size_t /*count*/) {
        std::free(reinterpret_cast<void**>(first)[-1]);
    }
    // NOLINTEND(*-no-malloc, *-owning-memory)

    bool operator==(const ZeroedAllocator&) const = default;
};

}  // namespace thalweg
