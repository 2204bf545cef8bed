#pragma once

#include <span>
#include <vector>

#include "core/water.hpp"
#include "thalweg/shallow_water/shallow_water.hpp"

namespace thalweg {

/// One face of a section, with the depth of water that left its cell through it in this step.
struct SectionFace {
    Face face;
    std::size_t section = 0;
    int sign = 1;
    double passed = 0;
    /// Its place in the recorder's table of sums by row and section.
    std::size_t share = 0;
};

/// Samples the gauges after every step. A section adds up the solver's own fluxes, so its
/// discharge, the mean over the step, agrees with the budget.
template <class Real>
class GaugeRecorder {
public:
    GaugeRecorder() = default;
    /// `communicator` must outlive this. Every rank gets the whole table.
    GaugeRecorder(Gauges gauges, const Strip& strip, Communicator& communicator);

    [[nodiscard]] std::span<SectionFace> on_row(Axis axis, Index row);

    /// Starts the record again. With no step yet, sections take the discharge of their cells.
    void begin(double time, const Water<Real>& water);
    void sample(double time, double dt, const Water<Real>& water);
    [[nodiscard]] const std::vector<double>& table() const { return table_; }

    void save(Checkpoint& state) const;
    void restore(const Checkpoint& state);

private:
    [[nodiscard]] std::size_t width() const { return 1 + (4 * points_.size()) + sections_; }

    void sample_points(const Water<Real>& water);
    void sample_sections(double dt, const Strip& strip);
    void append_sums(std::size_t columns);

    Communicator* communicator_ = nullptr;
    std::vector<Gauges::Cell> points_;
    std::size_t sections_ = 0;
    std::vector<SectionFace> faces_;
    std::size_t face_rows_ = 0;
    /// This strip's part of a sample. Sections are summed by row, so any split gives the same bits.
    std::vector<double> shares_;
    std::vector<double> table_;
};

}  // namespace thalweg
