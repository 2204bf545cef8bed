#include "observers/gauge_recorder.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

#include "core/face_index.hpp"

namespace thalweg {

template <class Real>
GaugeRecorder<Real>::GaugeRecorder(Gauges gauges, const Strip& strip, Communicator& communicator)
    : communicator_(&communicator),
      points_(std::move(gauges.points)),
      sections_(gauges.sections.size()),
      table_(4 * points_.size(), sections_, gauges.every) {
    const auto localise = [&](Index& row, Index column) {
        if (!Span{0, strip.grid.rows}.contains(row) || !Span{0, strip.columns()}.contains(column)) {
            throw std::invalid_argument("a gauge lies outside the grid");
        }
        row -= strip.owned.begin;
    };
    for (auto& point : points_) {
        localise(point.row, point.column);
    }
    std::set<Index> rows;
    for (std::size_t section = 0; section < sections_; ++section) {
        for (auto [face, sign] : gauges.sections[section]) {
            localise(face.row, face.column);
            if (strip.owns(face.row)) {
                faces_.push_back({.face = face, .section = section, .sign = sign});
                rows.insert(face.row);
            }
        }
    }
    sort_by_face(faces_);
    face_rows_ = rows.size();
    const std::vector<Index> ordered(rows.begin(), rows.end());
    for (SectionFace& at : faces_) {
        const auto place = std::ranges::lower_bound(ordered, at.face.row) - ordered.begin();
        at.share = (static_cast<std::size_t>(place) * sections_) + at.section;
    }
}

template <class Real>
void GaugeRecorder<Real>::list_cells(std::vector<Face>& cells, std::vector<Face>& faces) const {
    for (const auto [row, column] : points_) {
        cells.push_back({row, column});
    }
    for (const SectionFace& at : faces_) {
        faces.push_back(at.face);
    }
}

template <class Real>
void GaugeRecorder<Real>::on_fluxes(Axis axis, Index row, Span run, const Real* low,
                                    const Real* high) {
    for (SectionFace& at : faces_on_row(faces_, axis, row)) {
        if (const Index i = at.face.column; run.contains(i)) {
            at.passed = at.face.outward > 0 ? high[i] : -low[i];
        }
    }
}

template <class Real>
void GaugeRecorder<Real>::begin(const Water<Real>& water, double time) {
    for (SectionFace& at : faces_) {
        const FaceState state = water.seen_from(at.face);
        at.passed = state.h * state.u / water.strip.grid.spacing(at.face.axis);
    }
    table_.clear();
    end_step(water, time, 1);
}

template <class Real>
void GaugeRecorder<Real>::end_step(const Water<Real>& water, double time, double dt) {
    if (!table_.has_columns()) {
        return;
    }
    row_ = {time};
    if (!points_.empty()) {
        sample_points(water);
    }
    if (sections_ > 0) {
        sample_sections(dt, water.strip);
    }
    table_.add(row_);
}

template <class Real>
void GaugeRecorder<Real>::sample_points(const Water<Real>& water) {
    shares_.clear();
    for (const auto [j, i] : points_) {
        if (water.strip.owns(j)) {
            shares_.insert(shares_.end(),
                           {water.h(j, i), water.u(j, i), water.v(j, i), water.level(j, i)});
        } else {
            shares_.insert(shares_.end(), 4, 0.0);
        }
    }
    append_sums(shares_.size());
}

template <class Real>
void GaugeRecorder<Real>::sample_sections(double dt, const Strip& strip) {
    shares_.assign(face_rows_ * sections_, 0.0);
    for (SectionFace& at : faces_) {
        shares_[at.share] += at.sign * std::exchange(at.passed, 0) * strip.grid.cell_area() / dt;
    }
    append_sums(sections_);
}

template <class Real>
void GaugeRecorder<Real>::append_sums(std::size_t columns) {
    const auto sums = communicator_->sum_rows(shares_, columns);
    row_.insert(row_.end(), sums.begin(), sums.end());
}

template <class Real>
void GaugeRecorder<Real>::declare(State& state, const Water<Real>& /*water*/) {
    table_.declare(state, "gauges");
}

template class GaugeRecorder<float>;
template class GaugeRecorder<double>;

}  // namespace thalweg
