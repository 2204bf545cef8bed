// A dam breaks halfway along a dry flume. Ritter's solution leaves 4/9 of the depth at the dam.
#include <algorithm>
#include <iostream>
#include <thalweg/shallow_water/shallow_water.hpp>
#include <vector>

int main() {
    constexpr thalweg::Index cells = 1000;
    const thalweg::Grid grid{.dimensions = 1, .columns = cells, .dx = 0.1};
    const std::vector<double> bed(cells, 0.0);
    const auto flume = thalweg::ShallowWater::create(grid, bed);

    std::vector<double> depth(cells, 0.0);
    std::fill_n(depth.begin(), cells / 2, 1.0);
    flume->set_depth(depth);
    flume->open_budget();

    flume->advance({.until = 5.0});

    flume->read(thalweg::Field::depth, depth);
    const double at_dam = (depth[(cells / 2) - 1] + depth[cells / 2]) / 2;
    std::cout << "steps: " << flume->clock().steps << '\n'
              << "depth at the dam, m: " << at_dam << '\n'
              << "water per metre of width, m2: " << flume->budget().stored << '\n';
}
