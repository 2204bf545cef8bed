// The classic rule for water alone, written the plain way: one loop over every voxel, with no
// chunks, vectors, pressure or splashes. It is the yardstick of voxels.py.
#include <algorithm>
#include <cstdint>

extern "C" void tick(const std::uint8_t* solid, std::uint8_t* fill, std::uint8_t* flow, int layers,
                     int rows, int columns, int count) {
    constexpr int east[] = {1, 0, -1, 0};
    constexpr int north[] = {0, 1, 0, -1};
    const int layer = rows * columns;
    std::uint64_t random = count;
    for (int z = 0, i = 0; z < layers; ++z) {
        for (int y = 0; y < rows; ++y) {
            for (int x = 0; x < columns; ++x, ++i) {
                int held = fill[i];
                if (held == 0) {
                    continue;
                }
                held -= held < 4;
                if (z > 0 && !solid[i - layer]) {
                    const int fallen = std::min(held, 255 - fill[i - layer]);
                    fill[i - layer] += fallen;
                    held -= fallen;
                }
                for (const int turn : {0, 1, 3, 2}) {
                    if (held < 2) {
                        break;
                    }
                    const int way = (flow[i] + turn) % 4;
                    const int to_x = x + east[way];
                    const int to_y = y + north[way];
                    const int to = i + east[way] + (north[way] * columns);
                    if (to_x < 0 || to_x >= columns || to_y < 0 || to_y >= rows || solid[to] ||
                        held - fill[to] < 2) {
                        continue;
                    }
                    random = (random * 6364136223846793005U) + 1442695040888963407U;
                    const int share = 17 + static_cast<int>(random >> 60);
                    const int given = (((held - fill[to]) / 2 * share) + 31) / 32;
                    fill[to] += given;
                    flow[to] = way;
                    held -= given;
                }
                fill[i] = held;
                flow[i] = 0;
            }
        }
    }
}
