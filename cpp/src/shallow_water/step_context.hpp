#pragma once

#include "boundaries/open_faces.hpp"
#include "observers/gauge_recorder.hpp"
#include "observers/maxima.hpp"
#include "processes/process_list.hpp"
#include "shallow_water/tracers/tracers.hpp"

namespace thalweg {

/// The y sweep keeps this many rows of each stage.
inline constexpr Index rows_in_flight = 4;

/// Where the y sweep keeps a row's intermediate values. The x sweep has the last slot.
inline Index slot_of(Index row) {
    return row & (rows_in_flight - 1);
}

/// What the threads of one step share.
template <class Real>
struct StepContext {
    Water<Real>& water;
    Tracers<Real>& tracers;
    const BlockMask& active;
    const OpenFaces<Real>& boundaries;
    const AppliedForcing<Real>& forcing;
    GaugeRecorder<Real>& gauges;
    Maxima<Real>& maxima;
    Ledger& ledger;
    const SweepKernels<Real>& kernels;
    Scheme scheme;
    double gravity;
    double dt;
    double dither;
};

}  // namespace thalweg
