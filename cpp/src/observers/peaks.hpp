#pragma once

#include "core/views.hpp"

namespace thalweg {

template <class Real>
struct Peaks {
    Real* depth;
    Real* level_above_bed;
    Real* speed;
    Real* depth_speed;
    Real* arrival_time;
    Real* arrival_depth;
};

template <class Real>
struct MaximaKernels {
    void (*update)(const Cells<Real>&, const Peaks<Real>&, double time, Span);
};

}  // namespace thalweg
