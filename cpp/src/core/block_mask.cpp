#include "core/block_mask.hpp"

#include <algorithm>
#include <bit>

namespace thalweg {

namespace {

/// Calls change(word, bits) with the bits of each word that cover `columns`.
template <class Change>
void each_word(BlockMask::Word* words, Span columns, Change change) {
    constexpr Index bits = BlockMask::word_bits;
    const Index end = blocks_in(columns.end);
    for (Index block = columns.begin / block_size; block < end;) {
        const Index count = std::min(end - block, bits - (block % bits));
        change(words[block / bits], (~BlockMask::Word{0} >> (bits - count)) << (block % bits));
        block += count;
    }
}

/// `word` with the bits either side of each set one, which may lie in its neighbours.
BlockMask::Word spread(BlockMask::Word previous, BlockMask::Word word, BlockMask::Word next) {
    constexpr Index last = BlockMask::word_bits - 1;
    return word | (word << 1) | (word >> 1) | (previous >> last) | (next << last);
}

}  // namespace

BlockMask::BlockMask(Index rows, Index columns, Index halo)
    : blocks_(blocks_in(columns)),
      width_((blocks_ / word_bits) + 1),
      halo_(halo),
      words_(static_cast<std::size_t>((rows + (2 * halo)) * width_)) {}

void BlockMask::clear(Index j) {
    std::fill_n(row(j), width_, Word{0});
}

void BlockMask::mark(Index j, Span columns) {
    each_word(row(j), columns, [](Word& word, Word bits) { word |= bits; });
}

void BlockMask::unmark(Index j, Span columns) {
    each_word(row(j), columns, [](Word& word, Word bits) { word &= ~bits; });
}

void BlockMask::copy_row(Index j, const BlockMask& other) {
    std::copy_n(other.row(j), width_, row(j));
}

void BlockMask::widen(Index j) {
    Word* words = row(j);
    Word previous = 0;
    for (Index w = 0; w < width_; ++w) {
        const Word word = words[w];
        const Word next = w + 1 < width_ ? words[w + 1] : 0;
        words[w] = spread(previous, word, next);
        previous = word;
    }
    words[width_ - 1] &= (Word{1} << (blocks_ % word_bits)) - 1;
}

void BlockMask::unmark_interior(Index j, const BlockMask& other, Span rows) {
    const auto gaps = [&](Index w) {
        Word all = ~Word{0};
        for (Index k = rows.begin; k < rows.end && w < width_; ++k) {
            all &= other.row(k)[w];
        }
        return w == width_ - 1 ? ~all & ((Word{1} << (blocks_ % word_bits)) - 1) : ~all;
    };
    Word previous = 0;
    Word word = gaps(0);
    for (Index w = 0; w < width_; ++w) {
        const Word next = gaps(w + 1);
        row(j)[w] &= spread(previous, word, next);
        previous = word;
        word = next;
    }
}

void BlockMask::find_runs(Span rows, Runs& runs) const {
    runs.clear();
    for (Index w = 0; w < width_; ++w) {
        Word word = 0;
        for (Index j = rows.begin; j < rows.end; ++j) {
            word |= row(j)[w];
        }
        while (word != 0) {
            const int first = std::countr_zero(word);
            const Index begin = ((w * word_bits) + first) * block_size;
            const Index end = begin + (std::countr_one(word >> first) * block_size);
            if (!runs.empty() && runs.back().end == begin) {
                runs.back().end = end;
            } else {
                runs.push_back({begin, end});
            }
            word &= word + (Word{1} << first);  // the carry clears the lowest run of ones
        }
    }
}

bool covers(const Runs& runs, Index column) {
    return std::ranges::any_of(runs, [=](Span run) { return run.contains(column); });
}

}  // namespace thalweg
