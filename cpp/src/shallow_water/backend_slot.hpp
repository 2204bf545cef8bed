#pragma once

#include <memory>

#include "thalweg/core/model.hpp"

namespace thalweg {

/// A model that can step through a back end.
template <class Kind>
class Hosted {
public:
    virtual ~Hosted() = default;

    virtual void step_through(std::unique_ptr<Kind> backend) = 0;
};

/// A model's back end, if it has one.
template <class Kind>
class BackendSlot {
public:
    BackendSlot() = default;
    explicit BackendSlot(std::unique_ptr<Kind> backend) : backend_(std::move(backend)) {}
    BackendSlot(const BackendSlot& other) : backend_(other ? other->clone() : nullptr) {}
    BackendSlot& operator=(BackendSlot&&) = default;
    ~BackendSlot() = default;

    explicit operator bool() const { return backend_ != nullptr; }
    Kind* operator->() const { return backend_.get(); }

    /// A step that throws between these leaves a state that is neither old nor new.
    void begin_step() { is_torn_ = backend_ != nullptr; }
    void end_step() { is_torn_ = false; }
    void require_whole() const {
        if (is_torn_) {
            throw SimulationError(
                "the device failed in the middle of a step, and the model's state is lost; "
                "tw.load its run file to go on from the last checkpoint");
        }
    }

private:
    std::unique_ptr<Kind> backend_;
    bool is_torn_ = false;
};

}  // namespace thalweg
