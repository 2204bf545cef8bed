// The solver's methods that only read. solver_state.cpp includes and instantiates them.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "shallow_water/solver.hpp"

namespace thalweg {

template <class Real>
template <class Value>
double Solver<Real>::integral(Value value) const {
    std::vector<Sum> sums(row_rates_.size());
    water_.strip.each_cell(
        [&](Index j, Index i) { sums[static_cast<std::size_t>(j)].add(value(j, i)); });
    std::vector<double> rows(sums.size());
    std::ranges::transform(sums, rows.begin(), &Sum::value);
    return communicator().sum_rows(rows, 1)[0] * water_.strip.grid.cell_area();
}

template <class Real>
double Solver<Real>::volume() const {
    return integral([&](Index j, Index i) { return water_.h(j, i) + forcing_.carried(j, i); });
}

template <class Real>
Budget Solver<Real>::budget() const {
    return ledger_.budget(volume());
}

template <class Real>
void Solver<Real>::read(Field field, std::span<double> out) const {
    const std::array state{&water_.h, &water_.u, &water_.v, &water_.displaced};
    const auto index = static_cast<std::size_t>(field);
    if (index < state.size() ? state[index]->empty() : maxima_.empty()) {
        throw std::invalid_argument("that field is not recorded");
    }
    read_plane(index < state.size() ? *state[index] : maxima_.plane(field), out);
}

template <class Real>
void Solver<Real>::read_plane(const Plane<Real>& plane, std::span<double> out) const {
    if (out.size() != water_.strip.cells()) {
        throw std::invalid_argument("that field does not fit the array");
    }
    auto next = out.begin();
    water_.strip.each_cell([&](Index j, Index i) {
        *next++ = water_.in_domain(j, i) ? plane(j, i) : outside_domain<Real>;
    });
}

template <class Real>
void Solver<Real>::sample(Index stride, std::span<float> out) const {
    const Index rows = water_.strip.rows();
    const Index columns = water_.strip.columns();
    std::vector planes{&water_.h, &water_.u, &water_.v};
    for (std::size_t k = 0; k < tracers_.size(); ++k) {
        planes.push_back(&tracers_.concentration(k));
    }
    if (stride < 1 || std::ssize(out) != std::ssize(planes) * (((rows - 1) / stride) + 1) *
                                             (((columns - 1) / stride) + 1)) {
        throw std::invalid_argument("that sample does not fit the array");
    }
    auto next = out.begin();
    for (const Plane<Real>* plane : planes) {
        const bool adds_bodies = plane == &water_.h && !water_.displaced.empty();
        for (Index j = 0; j < rows; j += stride) {
            for (Index i = 0; i < columns; i += stride) {
                *next++ =
                    static_cast<float>((*plane)(j, i) + (adds_bodies ? water_.displaced(j, i) : 0));
            }
        }
    }
}

}  // namespace thalweg
