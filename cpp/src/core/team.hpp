#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace thalweg {

/// Threads that start when first needed and end with the object. A team lives for one call to
/// `Model::advance`, so a later fork finds no pool to inherit.
class Team {
public:
    using Job = std::function<void(int member)>;

    explicit Team(int limit) : limit_(limit) {}
    Team(const Team&) = delete;
    Team& operator=(const Team&) = delete;
    ~Team();

    [[nodiscard]] int limit() const { return limit_; }

    /// Calls job(0) to job(members - 1) at once, with denormals flushed, and waits for them all.
    void run(int members, const Job& job);

private:
    void serve(int member, unsigned seen);
    void work(int member) noexcept;
    void wake_all();
    template <class Condition>
    void await(Condition ready);

    int limit_;
    int members_ = 0;
    const Job* job_ = nullptr;
    std::exception_ptr failure_;
    std::atomic<unsigned> round_ = 0;
    std::atomic<std::size_t> busy_ = 0;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<std::thread> workers_;
};

}  // namespace thalweg
