#include "core/water.hpp"

#include <type_traits>

#include "thalweg/core/model.hpp"

namespace thalweg {

template <class Real>
bool Water<Real>::set_depth(CellValues depth, double dry) {
    bool changed = false;
    h.assign(depth, [&](Index j, Index i, double value) {
        const Real given = in_domain(j, i) && value > 0 ? static_cast<Real>(value) : 0;
        changed = changed || given != h(j, i);
        if (given != h(j, i) && !carry.empty()) {
            carry(j, i) = 0;
        }
        if ((u(j, i) != 0 || v(j, i) != 0) && !(given > static_cast<Real>(dry))) {
            u(j, i) = v(j, i) = 0;
        }
        return given;
    });
    return changed;
}

template <class Real>
bool Water<Real>::set_velocity(CellValues east, CellValues north, double dry) {
    bool changed = false;
    for (Plane<Real>* plane : {&u, &v}) {
        plane->assign(plane == &u ? east : north, [&](Index j, Index i, double value) {
            // −0 becomes 0, as in a step, so that it makes no difference if still water is skipped.
            const Real given = h(j, i) > static_cast<Real>(dry) ? static_cast<Real>(value) + 0 : 0;
            changed = changed || given != (*plane)(j, i);
            return given;
        });
    }
    return changed;
}

template <class Real>
void Water<Real>::add_velocity(Index j, Index i, double east, double north) {
    u(j, i) += static_cast<Real>(east);
    v(j, i) += static_cast<Real>(north);
    if (face_u.empty()) {
        return;
    }
    // Each face has half of the cell's water in its own volume.
    const auto add = [&](Real& face, Index other_j, Index other_i, double gain) {
        if (in_domain(other_j, other_i)) {
            face += static_cast<Real>(gain * h(j, i) / (h(j, i) + h(other_j, other_i)));
        }
    };
    for (const Index side : {-1, 1}) {
        const Index row = strip.wraps_y ? wrapped(j + side, strip.rows()) : j + side;
        const Index column = strip.wraps_x ? wrapped(i + side, strip.columns()) : i + side;
        add(face_u(j, side < 0 ? i : column), j, column, east);
        add(face_v(side < 0 ? j : row, i), row, i, north);
    }
}

template <class Real>
Plane<double> Water<Real>::rise_to(CellValues elevations) const {
    Plane<double> rise(strip.rows(), strip.columns());
    rise.assign(elevations, [&](Index j, Index i, double z) {
        if (std::isnan(z) == in_domain(j, i)) {
            throw std::invalid_argument("a new bed must have the same cells outside the domain");
        }
        return std::isnan(z) ? 0 : z - elevation(j, i);
    });
    return rise;
}

template <class Real>
void Water<Real>::set_bed(CellValues elevations, Communicator& communicator) {
    // Heights about the middle of their range round least; float64 has no need of that.
    if constexpr (std::is_same_v<Real, float>) {
        double lowest = never;
        double highest = -never;
        for (const double z : elevations) {
            lowest = z < lowest ? z : lowest;
            highest = z > highest ? z : highest;
        }
        datum = (communicator.max(highest) - communicator.max(-lowest)) / 2;
    }
    bed.assign(elevations, [&](Index, Index, double z) { return z - datum; });
    if (!unloaded_bed.empty()) {
        unloaded_bed = bed;
    }
}

template <class Real>
void Water<Real>::set_manning(CellValues manning, double gravity, Communicator& communicator) {
    const bool any = std::ranges::any_of(manning, [](double n) { return n > 0; });
    Plane<Real> given;
    if (communicator.max(any ? 1 : 0) > 0) {
        given = manning.size() == 1 ? Plane<Real>(1, strip.columns()) : Plane<Real>(strip);
        given.assign(manning, [&](Index, Index, double n) { return n > 0 ? gravity * n * n : 0; });
        given.exchange(communicator, strip.wraps_y);
    }
    drag = std::move(given);
    drag_is_uniform = manning.size() == 1;
}

template <class Real>
void Water<Real>::set_wrapping(bool along_x, bool along_y) {
    strip.wraps_x = along_x;
    strip.wraps_y = along_y && strip.grid.dimensions == 2;
    for (Plane<Real>* plane : {&h, &u, &v, &bed, &unloaded_bed}) {
        plane->clear_halos();
    }
}

template <class Real>
void Water<Real>::make_carry() {
    if (carry.empty()) {
        carry = Plane<Real>(strip.rows(), strip.columns());
    }
}

template <class Real>
void Water<Real>::unload_bed(bool again) {
    if (!unloaded_bed.empty()) {
        bed = std::exchange(unloaded_bed, {});
    }
    if (again) {
        unloaded_bed = bed;
    }
}

template <class Real>
void Water<Real>::exchange(Communicator& communicator) {
    for (Plane<Real>* plane : {&h, &u, &v}) {
        plane->exchange(communicator, strip.wraps_y);
    }
    if (!unloaded_bed.empty()) {
        bed.exchange(communicator, strip.wraps_y);
    }
}

template <class Real>
void Water<Real>::exchange_ground(Communicator& communicator) {
    for (Plane<Real>* plane : {&bed, &unloaded_bed, &drag}) {
        plane->exchange(communicator, strip.wraps_y);
    }
}

template <class Real>
double Water<Real>::largest_drop() const {
    double drop = 0;
    strip.each_cell([&](Index j, Index i) {
        // std::max keeps its first argument when the second is NaN.
        drop = std::max(drop, std::abs(elevation(j, i + 1) - elevation(j, i)));
        if (strip.halo > 0) {
            drop = std::max(drop, std::abs(elevation(j + 1, i) - elevation(j, i)));
        }
    });
    return drop;
}

template <class Real>
void Water<Real>::declare(State& state) {
    for (const auto& [name, plane] :
         {std::pair("depth", &h), {"u", &u}, {"v", &v}, {"displaced", &displaced}}) {
        if (!plane->empty()) {
            state.add(name, *plane);
            offer(state, {name}, *plane);
        }
    }
    state.add_derived(bed, unloaded_bed, drag);
    if (state.brings("carry")) {
        make_carry();
    }
    state.add_if_there("carry", carry);
}

template <class Real>
void Water<Real>::offer(State& state, const FieldInfo& info, const Plane<Real>& plane) const {
    state.offer(info, [&](std::span<double> out) { read(plane, out); });
}

template <class Real>
void Water<Real>::read(const Plane<Real>& plane, std::span<double> out) const {
    if (out.size() != strip.cells()) {
        throw std::invalid_argument("that field does not fit the array");
    }
    plane.fetch();
    auto next = out.begin();
    strip.each_cell(
        [&](Index j, Index i) { *next++ = in_domain(j, i) ? plane(j, i) : outside_domain<Real>; });
}

template <class Real>
void Water<Real>::sample(const std::vector<const Plane<Real>*>& planes, Index stride,
                         std::span<float> out) const {
    const auto kept = [=](Index count) { return ((count - 1) / stride) + 1; };
    if (stride < 1 ||
        std::ssize(out) != std::ssize(planes) * kept(strip.rows()) * kept(strip.columns())) {
        throw std::invalid_argument("that sample does not fit the array");
    }
    auto next = out.begin();
    for (const Plane<Real>* plane : planes) {
        plane->fetch();
        const bool adds_bodies = plane == &h && !displaced.empty();
        for (Index j = 0; j < strip.rows(); j += stride) {
            for (Index i = 0; i < strip.columns(); i += stride) {
                *next++ = static_cast<float>((*plane)(j, i) + (adds_bodies ? displaced(j, i) : 0));
            }
        }
    }
}

template struct Water<float>;
template struct Water<double>;

}  // namespace thalweg
