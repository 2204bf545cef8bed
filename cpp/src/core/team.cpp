#include "core/team.hpp"

#include <chrono>
#include <utility>

#include "core/float_mode.hpp"

namespace thalweg {

Team::~Team() {
    job_ = nullptr;
    ++round_;
    wake_all();
    for (auto& worker : workers_) {
        worker.join();
    }
}

template <class Condition>
void Team::await(Condition ready) {
    // Most waits are shorter than a sleeping thread takes to wake.
    const auto patience = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
    while (std::chrono::steady_clock::now() < patience) {
        if (ready()) {
            return;
        }
        std::this_thread::yield();
    }
    std::unique_lock lock(mutex_);
    changed_.wait(lock, ready);
}

void Team::run(int members, const Job& job) {
    if (members == 1) {
        const FlushDenormals flush;
        job(0);
        return;
    }
    while (std::cmp_less(workers_.size() + 1, members)) {
        workers_.emplace_back(&Team::serve, this, static_cast<int>(workers_.size() + 1),
                              round_.load());
    }
    job_ = &job;
    members_ = members;
    busy_ = workers_.size();
    ++round_;
    wake_all();
    work(0);
    await([this] { return busy_ == 0; });
    if (failure_) {
        std::rethrow_exception(std::exchange(failure_, nullptr));
    }
}

void Team::serve(int member, unsigned seen) {
    for (;; ++seen) {
        await([&] { return round_ != seen; });
        if (job_ == nullptr) {
            return;
        }
        if (member < members_) {
            work(member);
        }
        if (--busy_ == 0) {
            wake_all();
        }
    }
}

void Team::work(int member) noexcept {
    try {
        const FlushDenormals flush;
        (*job_)(member);
    } catch (...) {
        const std::scoped_lock lock(mutex_);
        failure_ = std::current_exception();
    }
}

void Team::wake_all() {
    // Holding the lock keeps the call from landing between a sleeper's check and its sleep.
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
}

}  // namespace thalweg
