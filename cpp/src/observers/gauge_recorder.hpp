#pragma once

#include <vector>

#include "core/gauge_table.hpp"
#include "observers/observer.hpp"
#include "thalweg/observers/gauges.hpp"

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
class GaugeRecorder final : public Observer<Real> {
public:
    /// `communicator` must outlive this. Every rank gets the whole table.
    GaugeRecorder(Gauges gauges, const Strip& strip, Communicator& communicator);

    void declare(State& state, const Water<Real>& water) override;
    /// With no step yet, sections take the discharge of their cells.
    void begin(const Water<Real>& water, double time) override;
    void list_cells(std::vector<Face>& cells, std::vector<Face>& faces) const override;
    void on_fluxes(Axis axis, Index row, Span run, const Real* low, const Real* high) override;
    void end_step(const Water<Real>& water, double time, double dt) override;
    [[nodiscard]] const std::vector<double>& table() const { return table_.rows(); }

private:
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
    std::vector<double> row_;
    GaugeTable table_;
};

}  // namespace thalweg
