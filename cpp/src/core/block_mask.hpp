#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "core/block.hpp"

namespace thalweg {

/// Stretches of a row, in columns: whole blocks, in order, with a gap between any two.
using Runs = std::vector<Span>;

/// One bit for each block of each row; a clear bit lets the solver skip the block.
class BlockMask {
public:
    using Word = std::uint64_t;
    static constexpr Index word_bits = 64;

    BlockMask() = default;
    BlockMask(Index rows, Index columns, Index halo = 0);

    [[nodiscard]] Word* row(Index j) { return words_.data() + ((j + halo_) * width_); }
    [[nodiscard]] const Word* row(Index j) const { return words_.data() + ((j + halo_) * width_); }

    void clear(Index j);
    void mark(Index j, Span columns);
    void unmark(Index j, Span columns);
    void copy_row(Index j, const BlockMask& other);
    /// Also marks the blocks either side of each marked one.
    void widen(Index j);
    /// Unmarks each block that, with those either side of it, is marked in all `rows` of `other`.
    void unmark_interior(Index j, const BlockMask& other, Span rows);

    template <class Visit>
    void each_block(Index j, Visit visit) const {
        for (Index w = 0; w < width_; ++w) {
            for (Word word = row(j)[w]; word != 0; word &= word - 1) {
                visit((w * word_bits) + std::countr_zero(word));
            }
        }
    }

    /// The stretches that are marked in any of `rows`.
    void find_runs(Span rows, Runs& runs) const;

private:
    Index blocks_ = 0;
    Index width_ = 0;
    Index halo_ = 0;
    std::vector<Word> words_;
};

bool covers(const Runs& runs, Index column);

}  // namespace thalweg
