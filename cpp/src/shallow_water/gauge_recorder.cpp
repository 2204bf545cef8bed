#include "shallow_water/gauge_recorder.hpp"

#include <stdexcept>
#include <utility>

#include "shallow_water/face_index.hpp"

namespace thalweg {

template <class Real>
GaugeRecorder<Real>::GaugeRecorder(Gauges gauges, const Strip& strip)
    : points_(std::move(gauges.points)), sections_(gauges.sections.size()) {
    const auto localise = [&](Index& row, Index column) {
        row -= strip.owned.begin;
        if (!strip.owns(row) || !Span{0, strip.columns()}.contains(column)) {
            throw std::invalid_argument("a gauge lies outside this strip of the grid");
        }
    };
    for (auto& point : points_) {
        localise(point.row, point.column);
    }
    for (std::size_t section = 0; section < sections_; ++section) {
        for (auto [face, sign] : gauges.sections[section]) {
            localise(face.row, face.column);
            faces_.push_back({.face = face, .section = section, .sign = sign});
        }
    }
    sort_by_face(faces_);
}

template <class Real>
std::span<SectionFace> GaugeRecorder<Real>::on_row(Axis axis, Index row) {
    return faces_on_row(faces_, axis, row);
}

template <class Real>
void GaugeRecorder<Real>::begin(double time, const Water<Real>& water) {
    for (SectionFace& at : faces_) {
        const FaceState state = water.seen_from(at.face);
        at.passed = state.h * state.u / water.strip.grid.spacing(at.face.axis);
    }
    table_.clear();
    sample(time, 1, water);
}

template <class Real>
void GaugeRecorder<Real>::sample(double time, double dt, const Water<Real>& water) {
    if (width() == 1) {
        return;
    }
    table_.push_back(time);
    for (const auto [j, i] : points_) {
        table_.insert(table_.end(),
                      {water.h(j, i), water.u(j, i), water.v(j, i), water.level(j, i)});
    }
    const std::size_t first = table_.size();
    table_.resize(first + sections_);
    for (SectionFace& at : faces_) {
        table_[first + at.section] +=
            at.sign * std::exchange(at.passed, 0) * water.strip.grid.cell_area() / dt;
    }
}

template <class Real>
void GaugeRecorder<Real>::save(Checkpoint& state) const {
    if (width() > 1) {
        state["gauges"] = table_;
    }
}

template <class Real>
void GaugeRecorder<Real>::restore(const Checkpoint& state) {
    if (width() > 1) {
        table_ = checkpoint_table(state, "gauges", width());
    }
}

template class GaugeRecorder<float>;
template class GaugeRecorder<double>;

}  // namespace thalweg
