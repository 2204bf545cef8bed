#pragma once

#include <vector>

#include "shallow_water/staggered/old_rows.hpp"

namespace thalweg::staggered {

/// Fills `ghosts` columns beyond each end of a row from its other end.
template <class Real>
void wrap_ends(Real* row, Index columns, Index ghosts) {
    for (Index k = 0; k < ghosts; ++k) {
        row[-1 - k] = row[wrapped(-1 - k, columns)];
        row[columns + k] = row[wrapped(k, columns)];
    }
}

/// The few rows of a band that are in work. Each array keeps only as many as later stages read, so
/// that they stay in cache.
template <class Real>
class Window {
public:
    /// No array is kept for longer than this.
    static constexpr Index depth = 8;

    explicit Window(const Strip& strip) : strip_(strip), table_(3 * period) {
        const auto each_array = [&](auto visit) {
            for (const Cell what : {Cell::rise, Cell::pressure, Cell::new_h}) {
                visit(what == Cell::new_h ? 2 : 4, false,
                      [=](RowArrays<Real>& row) -> Real*& { return row[what]; });
            }
            for (Index k = 0; k < strip.grid.dimensions * axis_arrays; ++k) {
                const auto what = static_cast<Along>(k % axis_arrays);
                const Axis axis = k < axis_arrays ? Axis::x : Axis::y;
                visit(rows_kept(what), what == Along::regime,
                      [=](RowArrays<Real>& row) -> Real*& { return row.of(axis, what); });
            }
        };
        const auto kept = [&](Index rows) { return strip.halo > 0 ? rows : 1; };
        Index total = 0;
        each_array([&](Index rows, bool, auto) { total += kept(rows); });
        values_ = Plane<Real>(total, strip.columns());
        Index first = 0;
        each_array([&](Index rows, bool is_regime, auto start) {
            for (Index k = 0; k < std::ssize(table_); ++k) {
                start(table_[static_cast<std::size_t>(k)]) = values_.row(first + (k % kept(rows)));
            }
            // The columns that no kernel writes hold what it would have written.
            if (is_regime) {
                std::fill(values_.row(first) - block_size,
                          values_.row(first + kept(rows)) - block_size,
                          static_cast<Real>(Regime::outside));
            }
            first += kept(rows);
        });
    }

    [[nodiscard]] bool suits(const Strip& strip) const { return strip.wraps_x == strip_.wraps_x; }

    /// Copies the rows around the band, which other threads are about to overwrite.
    void copy_margins(OldRows<Real>& old, Span band) {
        band_ = band;
        if (inputs_ != old.inputs()) {
            inputs_ = old.inputs();
            margins_ = Plane<Real>(strip_.halo > 0 ? 2 * reach * inputs_ : 0, strip_.columns());
            wrapped_ =
                Plane<Real>(strip_.wraps_x ? depth * (Input::tracers + 1) : 0, strip_.columns());
        }
        const Index width = (blocks_in(strip_.columns()) + 2) * block_size;
        for (Index k = 0; k < reach && strip_.halo > 0; ++k) {
            for (const Index j : {band.begin - 1 - k, band.end + k}) {
                for (Index input = 0; input < inputs_; ++input) {
                    Real* from = old.row(input, j);
                    std::copy_n(from - block_size, width, margin(input, j) - block_size);
                }
            }
        }
    }

    /// A row of the band or its margins, as it was before the flow.
    [[nodiscard]] Real* old_row(OldRows<Real>& old, Index input, Index j) {
        return band_.contains(j) ? old.row(input, j) : margin(input, j);
    }

    /// Brings a row into the window.
    void admit(OldRows<Real>& old, Water<Real>& water, Index j) {
        const auto with_ghosts = [&](Index input, Real* row) {
            if (!strip_.wraps_x) {
                return row;
            }
            Real* copy = wrapped_.row((input * depth) + wrapped(j, depth));
            std::copy_n(row, strip_.columns(), copy);
            wrap_ends(copy, strip_.columns(), reach + 2);
            return copy;
        };
        const auto input = [&](Index which) { return with_ghosts(which, old_row(old, which, j)); };
        // Friction matters only within a halo.
        const Index near = std::clamp(j, -strip_.halo, strip_.rows() + strip_.halo - 1);
        Real* drag =
            water.drag.empty()
                ? nullptr
                : with_ghosts(Input::tracers, water.drag.row(water.drag_is_uniform ? 0 : near));
        RowArrays<Real>& row = (*this)[j];
        row[Cell::h] = input(Input::h);
        row[Cell::bed] = input(Input::bed);
        row[Cell::fresh] = input(Input::fresh);
        row[Cell::drag] = drag;
        row.of(Axis::x, Along::u) = input(Input::u);
        row.of(Axis::y, Along::u) = input(Input::v);
        *(&row - period) = *(&row + period) = row;
    }

    /// Its neighbours in memory are the neighbouring rows'.
    RowArrays<Real>& operator[](Index j) {
        return table_[static_cast<std::size_t>(period + wrapped(j, period))];
    }

private:
    /// A multiple of every array's rows.
    static constexpr Index period = 12;

    static Index rows_kept(Along what) {
        switch (what) {
            case Along::u:
            case Along::centred_u:
                return 1;  // they are the state's own
            case Along::push:
            case Along::half_push:
            case Along::bed_slope:
            case Along::brought:
            case Along::taken:
            case Along::centring:
            case Along::new_u:
            case Along::new_discharge:
                return 2;
            case Along::to_low:
            case Along::to_high:
            case Along::sill:
            case Along::regime:
                return 6;
            default:
                return 4;
        }
    }

    Real* margin(Index input, Index j) {
        const Index k = j < band_.begin ? j - band_.begin + reach : j - band_.end + reach;
        return margins_.row((input * 2 * reach) + k);
    }

    Strip strip_;
    Span band_;
    Index inputs_ = 0;
    std::vector<RowArrays<Real>> table_;
    Plane<Real> values_;
    Plane<Real> margins_;
    Plane<Real> wrapped_;
};

}  // namespace thalweg::staggered
