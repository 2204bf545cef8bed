// Where solids touch the ground, the walls and each other, or will within a `margin`.
#pragma once

#include <vector>

#include "bodies/ground.hpp"
#include "bodies/hull.hpp"

namespace thalweg {

struct ContactPoint {
    /// From the solid's centre.
    Vec3 point;
    /// The way in which the solid is pushed.
    Vec3 normal;
    /// Negative where they overlap.
    double gap = 0;
};

/// Each adds to `touches`.
void touch_ground(const Hull& hull, Vec3 centre, const Ground& ground, double margin, bool walls,
                  std::vector<ContactPoint>& touches);
/// `offset` is from the centre of `hull` to that of `other`.
void touch_other(const Hull& hull, const Hull& other, Vec3 offset, double margin,
                 std::vector<ContactPoint>& touches);

}  // namespace thalweg
