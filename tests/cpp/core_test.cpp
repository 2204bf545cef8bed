#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "core/bands.hpp"
#include "core/block_mask.hpp"
#include "core/simd.hpp"
#include "core/team.hpp"
#include "thalweg/core/budget.hpp"
#include "thalweg/core/instruction_set.hpp"

namespace thalweg {
namespace {

using Pairs = std::vector<std::pair<Index, Index>>;

Pairs as_pairs(const std::vector<Span>& spans) {
    Pairs pairs;
    for (const Span span : spans) {
        pairs.emplace_back(span.begin, span.end);
    }
    return pairs;
}

TEST(BlockMask, JoinsRunsAcrossWordsAndRows) {
    BlockMask mask(2, 2100);
    mask.mark(0, {1000, 1024});
    mask.mark(1, {1024, 1030});
    mask.mark(1, {2099, 2100});
    Runs runs;
    mask.find_runs({0, 2}, runs);
    EXPECT_EQ(as_pairs(runs), (Pairs{{992, 1040}, {2096, 2112}}));
}

TEST(BlockMask, WideningCrossesWordsButNotTheEnds) {
    BlockMask mask(1, 2048);
    for (const Index column : {0, 1023, 2047}) {
        mask.mark(0, {column, column + 1});
    }
    mask.widen(0);
    Runs runs;
    mask.find_runs({0, 1}, runs);
    EXPECT_EQ(as_pairs(runs), (Pairs{{0, 32}, {992, 1040}, {2016, 2048}}));
}

TEST(Bands, BalanceTheWorkNotTheRows) {
    std::vector<Index> work(100);
    std::fill(work.begin() + 80, work.end(), 10);
    EXPECT_EQ(as_pairs(split_into_bands(work, 2, 3, 10)), (Pairs{{0, 90}, {90, 100}}));
    EXPECT_EQ(as_pairs(split_into_bands(work, 2, 3, 150)), (Pairs{{0, 100}}));
}

TEST(Bands, KeepTheirLeastRows) {
    const std::vector<Index> work{0, 0, 0, 0, 0, 0, 0, 0, 0, 900};
    EXPECT_EQ(as_pairs(split_into_bands(work, 8, 3, 1)), (Pairs{{0, 4}, {4, 7}, {7, 10}}));
}

TEST(Team, RunsEachMemberOnceInEveryRound) {
    Team team(4);
    std::array<int, 4> calls{};
    for (int round = 0; round < 400; ++round) {
        team.run(1 + (round % 4), [&](int member) { ++calls[static_cast<std::size_t>(member)]; });
    }
    EXPECT_EQ(calls, (std::array{400, 300, 200, 100}));
}

TEST(Team, PassesOnAWorkersException) {
    Team team(2);
    const auto fail = [](int member) {
        if (member == 1) {
            throw std::length_error("worker");
        }
    };
    EXPECT_THROW(team.run(2, fail), std::length_error);
}

TEST(Team, FlushesDenormalsOnlyWhileItWorks) {
    volatile double smallest = std::numeric_limits<double>::min();
    volatile double inside = 1;
    Team(1).run(1, [&](int) { inside = smallest / 4; });
    EXPECT_EQ(inside, 0);
    EXPECT_GT(smallest / 4, 0);
}

TEST(Sum, KeepsTermsBelowItsResolution) {
    Sum sum;
    sum.add(1e20);
    for (int k = 0; k < 1000; ++k) {
        sum.add(1);
    }
    sum.add(-1e20);
    EXPECT_EQ(sum.value(), 1000);
}

template <class Real>
void expect_roots() {
    for (double x = 1e-9; x < 1e5; x *= 1.0137) {
        const auto root = simd::rough_inverse_cube_root(simd::constant<xsimd::batch<Real>>(x));
        const auto square_root = simd::rough_sqrt(simd::constant<xsimd::batch<Real>>(x));
        ASSERT_NEAR(simd::largest(square_root) / std::sqrt(x), 1, 0.04) << x;
        ASSERT_NEAR(simd::largest(root) * std::cbrt(x), 1, 2e-5) << x;
    }
}

TEST(Simd, RoughRootsMatchTheLibrarys) {
    expect_roots<float>();
    expect_roots<double>();
}

TEST(InstructionSet, IsTheFastestUnlessNamed) {
    EXPECT_EQ(choose_instruction_set(""), instruction_sets().front());
    EXPECT_EQ(choose_instruction_set(instruction_sets().back()), instruction_sets().back());
    EXPECT_THROW(choose_instruction_set("mmx"), std::invalid_argument);
}

}  // namespace
}  // namespace thalweg
