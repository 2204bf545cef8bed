// Ranks on threads stand in for MPI: a grid in strips must step exactly as a whole one does.
#include <gtest/gtest.h>

#include <barrier>
#include <thread>

#include "tracer_scene.hpp"

namespace thalweg::testing {
namespace {

struct Meeting {
    explicit Meeting(int count) : ranks(count), barrier(count), posts(std::size_t(count)) {}

    int ranks;
    std::barrier<> barrier;
    std::vector<const void*> posts;
};

class ThreadRank final : public Communicator {
public:
    ThreadRank(Meeting& meeting, int rank) : meeting_(meeting), rank_(rank) {}

    Span own_rows(Index total) const override {
        return {total * rank_ / meeting_.ranks, total * (rank_ + 1) / meeting_.ranks};
    }

    void exchange(HaloRows strip, bool wraps) override {
        const auto bytes = strip.halo * strip.row_bytes;
        meet(strip, [&](int rank, const HaloRows& other) {
            const auto lies_at = [&](int offset) {
                return rank == (wraps ? wrapped(rank_ + offset, meeting_.ranks) : rank_ + offset);
            };
            if (lies_at(-1)) {
                std::copy_n(other.row(other.rows - strip.halo), bytes, strip.row(-strip.halo));
            }
            if (lies_at(1)) {
                std::copy_n(other.row(0), bytes, strip.row(strip.rows));
            }
        });
    }

    double max(double value) override {
        double most = value;
        meet(value, [&](int, double other) { most = std::max(most, other); });
        return most;
    }

    Map sum_rows(std::span<const double> table, std::size_t width) override {
        Map whole;
        meet(table, [&](int, auto rows) { whole.insert(whole.end(), rows.begin(), rows.end()); });
        return Communicator::sum_rows(whole, width);
    }

private:
    /// Shows `mine` to every rank, and calls `visit` on each of theirs in order.
    template <class T, class Visit>
    void meet(const T& mine, Visit visit) {
        meeting_.posts[std::size_t(rank_)] = &mine;
        meeting_.barrier.arrive_and_wait();
        for (int rank = 0; rank < meeting_.ranks; ++rank) {
            visit(rank, *static_cast<const T*>(meeting_.posts[std::size_t(rank)]));
        }
        meeting_.barrier.arrive_and_wait();
    }

    Meeting& meeting_;
    int rank_;
};

std::vector<Checkpoint> run_in_strips(int ranks, bool single_precision, bool periodic,
                                      const std::string& scheme) {
    Meeting meeting(ranks);
    std::vector<Checkpoint> strips(static_cast<std::size_t>(ranks));
    std::vector<std::thread> threads;
    for (int rank = 0; rank < ranks; ++rank) {
        threads.emplace_back([&, rank] {
            const auto communicator = std::make_shared<ThreadRank>(meeting, rank);
            auto model =
                busy_scene({.single_precision = single_precision}, periodic, communicator, scheme);
            add_busy_tracers(*model, communicator->own_rows(busy_grid.rows));
            model->advance({.until = 4});
            strips[std::size_t(rank)] = model->checkpoint();
        });
    }
    for (auto& thread : threads) {
        thread.join();
    }
    return strips;
}

class Strips : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Schemes, Strips, ::testing::Values("staggered", "muscl"));

TEST_P(Strips, GiveTheSameBitsAsOneRank) {
    for (const bool single_precision : {false, true}) {
        for (const bool periodic : {false, true}) {
            auto whole = busy_scene({.single_precision = single_precision}, periodic,
                                    std::make_shared<Communicator>(), GetParam());
            add_busy_tracers(*whole, {0, busy_grid.rows});
            whole->advance({.until = 4});
            const Checkpoint expected = whole->checkpoint();
            for (const int ranks : {2, 3, static_cast<int>(busy_grid.rows / 3)}) {
                const auto strips = run_in_strips(ranks, single_precision, periodic, GetParam());
                for (const auto* name :
                     {"depth", "u", "v", "soaked", "tracer_0", "tracer_1", "tracer_1_residue"}) {
                    Map joined;
                    for (const Checkpoint& strip : strips) {
                        joined.insert(joined.end(), strip.at(name).begin(), strip.at(name).end());
                    }
                    EXPECT_TRUE(joined == expected.at(name)) << name << " on " << ranks;
                }
                for (const auto* name : {"clock", "budget", "tracer_0_budget", "tracer_1_budget"}) {
                    EXPECT_EQ(strips.back().at(name), expected.at(name)) << name;
                }
            }
        }
    }
}

}  // namespace
}  // namespace thalweg::testing
