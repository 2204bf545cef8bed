#pragma once

#include <memory>

namespace thalweg {

/// A plane's values on a device, which may be newer than the plane's own.
class Twin {
public:
    virtual ~Twin() = default;

    [[nodiscard]] virtual std::unique_ptr<Twin> clone() const = 0;
    /// Brings the plane whose first cell is at `origin` up to date.
    virtual void fetch(void* origin) = 0;
};

/// A copy of a plane gets a copy of its twin.
struct HeldTwin : std::unique_ptr<Twin> {
    HeldTwin() = default;
    HeldTwin(const HeldTwin& other) : unique_ptr(other ? other->clone() : nullptr) {}
    HeldTwin(HeldTwin&&) = default;
    HeldTwin& operator=(const HeldTwin& other) { return *this = HeldTwin(other); }
    HeldTwin& operator=(HeldTwin&&) = default;
    ~HeldTwin() = default;
};

}  // namespace thalweg
