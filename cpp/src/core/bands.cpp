#include "core/bands.hpp"

#include <algorithm>
#include <numeric>

namespace thalweg {

std::vector<Span> split_into_bands(std::span<const Index> work, int limit, Index least_rows,
                                   Index least_work) {
    const Index rows = std::ssize(work);
    const Index total = std::reduce(work.begin(), work.end());
    const Index count = std::min({Index{limit}, rows / least_rows, total / least_work});
    std::vector<Span> bands;
    Index begin = 0;
    Index done = 0;
    for (Index band = 1; band < count; ++band) {
        const Index latest = rows - ((count - band) * least_rows);
        Index end = begin;
        while (end < latest && (end < begin + least_rows || done * count < total * band)) {
            done += work[static_cast<std::size_t>(end++)];
        }
        bands.push_back({begin, end});
        begin = end;
    }
    bands.push_back({begin, rows});
    return bands;
}

}  // namespace thalweg
