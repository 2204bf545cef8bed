#pragma once

#include <algorithm>
#include <vector>

#include "thalweg/core/grid.hpp"

namespace thalweg {

/// A sum of values that each cover a window of the grid, such as the rates of many springs.
class StackedWindows {
public:
    void add(Span rows, Span columns, double value) {
        if (value > 0) {
            layers_.push_back({rows, columns, value});
        }
    }

    /// The sum in the cell where it is greatest, which is on some window's first row.
    [[nodiscard]] double peak() {
        if (layers_.size() < 2) {
            return layers_.empty() ? 0 : layers_[0].value;
        }
        std::ranges::stable_sort(layers_, {}, [](const Layer& layer) { return layer.rows.begin; });
        std::vector<const Layer*> open;
        std::vector<double> sums;
        double peak = 0;
        for (auto next = layers_.begin(); next != layers_.end();) {
            const Index row = next->rows.begin;
            std::erase_if(open, [=](const Layer* layer) { return layer->rows.end <= row; });
            for (; next != layers_.end() && next->rows.begin == row; ++next) {
                open.push_back(&*next);
                sums.resize(std::max(sums.size(), static_cast<std::size_t>(next->columns.end)));
            }
            std::ranges::fill(sums, 0.0);
            for (const Layer* layer : open) {
                std::for_each_n(sums.begin() + layer->columns.begin, layer->columns.size(),
                                [=](double& sum) { sum += layer->value; });
            }
            peak = std::max(peak, std::ranges::max(sums));
        }
        return peak;
    }

private:
    struct Layer {
        Span rows;
        Span columns;
        double value;
    };

    std::vector<Layer> layers_;
};

}  // namespace thalweg
