// What a pass does at structures. A line shuts its faces, which only keep the velocity of the flow
// over it, and a bridge slows its own. The structures' water moves after the pass; so that the flow
// does not answer a level that is about to be undone, each stage sees that of the last step go by.
#pragma once

#include "shallow_water/staggered/rows.hpp"
#include "shallow_water/structures/structures_in_water.hpp"

namespace thalweg::staggered {

template <class Real>
class StructurePass {
public:
    using Row = const RowArrays<Real>*;
    using Step = StepContext<Real>;

    /// It remembers so many rows, from `after_moving` until `hide_gains`.
    explicit StructurePass(Index rows = 2) : foretold_(static_cast<std::size_t>(rows)) {}

    /// Calls visit(row, column) for each cell that the other functions may read for row `j`.
    template <class Visit>
    static void each_cell(const Step& step, Index j, Visit visit) {
        const Strip& strip = step.water.strip;
        const structures::Network& network = step.structures->list.network();
        const Span faces = network.faces_in(strip.grid_row(j));
        for (Index k = faces.begin; k < faces.end; ++k) {
            const auto& crossing = network.faces[static_cast<std::size_t>(k)].crossing;
            const Index north = crossing.axis == Axis::y ? 1 : 0;
            each_copy(strip, crossing.cell.column, [&](Index i) {
                visit(j, i);
                visit(j - north, i - (1 - north));
            });
        }
        const Span ends = network.ends_in(strip.grid_row(j));
        for (Index k = ends.begin; k < ends.end; ++k) {
            each_copy(strip, network.ends[static_cast<std::size_t>(k)].column,
                      [&](Index i) { visit(j, i); });
        }
    }

    static void after_old_fluxes(const Step& step, Row row, Index j) {
        each_face(step, row, j, [&](const At& at) {
            if (at.face.channel == nullptr) {
                at(Along::old_mass) = 0;
                at(Along::regime) = static_cast<Real>(at.flow == 0 ? Regime::wall : Regime::step);
            }
        });
    }

    static void after_foretelling(const Step& step, Row row, Index j) {
        each_end(step, row, j, [&](Index i, double gain) {
            Real& rise = row[0][Cell::rise][i];
            rise = std::max(rise + static_cast<Real>(gain / 2), -row[0][Cell::h][i] / 2);
        });
    }

    static void after_predicting(const Step& step, Row row, Index j) {
        each_face(step, row, j, [&](const At& at) {
            if (at.face.channel == nullptr) {
                at(Along::mass) = 0;
                at(Along::half_u) = at.flow == 0 ? 0 : velocity_over(step, at);
            } else if (at(Along::mass) != 0) {
                const Real kept = slowing(step, at, Cell::h, at(Along::half_u), step.dt / 2);
                at(Along::mass) *= kept;
                at(Along::half_u) *= kept;
            }
        });
    }

    void after_moving(const Step& step, Row row, Index j) {
        std::vector<Foretold>& cells = foretold(j);
        cells.clear();
        each_end(step, row, j, [&](Index i, double gain) {
            Real& h = row[0][Cell::new_h][i];
            cells.push_back({i, h, row[0][Cell::h][i]});
            h = std::max(h + static_cast<Real>(gain), Real{0});
        });
    }

    static void after_correcting(const Step& step, Row row, Index j) {
        each_face(step, row, j, [&](const At& at) {
            if (at.face.channel == nullptr) {
                at(Along::new_u) = at(Along::half_u);
                at(Along::new_discharge) = static_cast<Real>(at.flow / at.length(step));
            } else if (at(Along::new_u) != 0) {
                const Real kept = slowing(step, at, Cell::new_h, at(Along::new_u), step.dt);
                at(Along::new_u) *= kept;
                at(Along::new_discharge) *= kept;
            }
        });
    }

    /// Between the foretold depths and the true ones.
    void swap_depths(Row row, Index j) {
        for (Foretold& cell : foretold(j)) {
            std::swap(cell.other, row[0][Cell::new_h][cell.column]);
        }
    }

    /// Once the row's fluxes have moved all that they will. Gauges get the last step's flow.
    static void report_fluxes(const Step& step, Row row, Index j, const Runs& runs) {
        const Strip& strip = step.water.strip;
        const double per_flow = step.dt / strip.grid.cell_area();
        each_face(step, row, j, [&](const At& at) {
            if (at.face.channel == nullptr) {
                at(Along::mass) = static_cast<Real>(at.flow * per_flow);
            } else if (at.column == at.face.crossing.cell.column && covers(runs, at.column)) {
                step.structures->carried[at.index] = at(Along::mass) / per_flow;
            }
        });
    }

    /// Observers see no more in a cell than it had, until the structures have had their turn.
    template <class Observe>
    void hide_gains(const Step& step, Index j, Observe observe) {
        Real* h = step.water.h.row(j);
        const Span columns{0, step.water.strip.columns()};
        for (Foretold& cell : foretold(j)) {
            if (columns.contains(cell.column)) {
                cell.other = std::exchange(h[cell.column], std::min(h[cell.column], cell.old));
            }
        }
        observe();
        for (const Foretold& cell : foretold(j)) {
            if (columns.contains(cell.column)) {
                h[cell.column] = cell.other;
            }
        }
    }

private:
    struct Foretold {
        Index column;
        Real other;
        Real old;
    };

    struct At {
        Row row;
        Index column;
        const structures::InnerFace& face;
        std::size_t index;
        /// In m³/s, in the last step.
        double flow;

        Real& operator()(Along what) const { return row->of(face.crossing.axis, what)[column]; }
        [[nodiscard]] double high(Cell what) const { return row[0][what][column]; }
        [[nodiscard]] double low(Cell what) const {
            return face.crossing.axis == Axis::x ? row[0][what][column - 1] : row[-1][what][column];
        }
        [[nodiscard]] double length(const Step& step) const {
            return step.water.strip.grid.face_length(face.crossing.axis);
        }
    };

    /// On a wrapped row, a column near one end is also among the ghost cells at the other.
    template <class Visit>
    static void each_copy(const Strip& strip, Index column, Visit visit) {
        const Index columns = strip.columns();
        if (!strip.wraps_x) {
            visit(column);
            return;
        }
        for (Index i = ((column + reach) % columns) - reach; i < columns + reach; i += columns) {
            visit(i);
        }
    }

    template <class Visit>
    static void each_face(const Step& step, Row row, Index j, Visit visit) {
        if (step.structures == nullptr) {
            return;
        }
        const structures::StructureList& list = step.structures->list;
        const Span own = list.network().faces_in(step.water.strip.grid_row(j));
        for (auto k = static_cast<std::size_t>(own.begin); std::cmp_less(k, own.end); ++k) {
            const structures::InnerFace& face = list.network().faces[k];
            each_copy(step.water.strip, face.crossing.cell.column,
                      [&](Index i) { visit(At{row, i, face, k, list.face_flows()[k]}); });
        }
    }

    /// Calls visit(column, gain) for the wet cells that gained or lost in the last step.
    template <class Visit>
    static void each_end(const Step& step, Row row, Index j, Visit visit) {
        if (step.structures == nullptr || step.structures->list.touched().empty()) {
            return;
        }
        const structures::StructureList& list = step.structures->list;
        const Strip& strip = step.water.strip;
        const Span own = list.network().ends_in(strip.grid_row(j));
        for (auto k = static_cast<std::size_t>(own.begin); std::cmp_less(k, own.end); ++k) {
            if (const double inflow = list.inflows()[k]; inflow != 0) {
                each_copy(strip, list.network().ends[k].column, [&](Index i) {
                    if (row[0][Cell::h][i] > 0) {
                        visit(i, inflow * step.dt / strip.grid.cell_area());
                    }
                });
            }
        }
    }

    /// That of the deeper side, and no more than critical: a river keeps its pace past a drowned
    /// weir, and a fall adds none.
    static Real velocity_over(const Step& step, const At& at) {
        const double h = std::max(at.low(Cell::h), at.high(Cell::h));
        const double critical = std::sqrt(step.gravity * h);
        return static_cast<Real>(
            std::clamp(at.flow / (at.length(step) * std::max(h, dry_depth)), -critical, critical));
    }

    /// The share of a velocity that is left: u' (1 + K dt |u'| / 2 dx) = u, across the line.
    static Real slowing(const Step& step, const At& at, Cell h, double u, double dt) {
        const double datum = step.water.datum - step.structures->list.rise_of_face(at.index);
        const double low = datum + at.low(Cell::bed) + at.low(h);
        const double high = datum + at.high(Cell::bed) + at.high(h);
        const double ground = datum + std::max(at.low(Cell::bed), at.high(Cell::bed));
        const structures::Heads heads{std::max(low, high), std::min(low, high)};
        if (!(heads.high > ground) || u == 0) {
            return 1;
        }
        const double share = at.face.crossing.share;
        const double speed = std::abs(u) / share;
        const double drag = at.face.channel->velocity_heads(heads, ground) * dt * speed /
                            (2 * share * step.water.strip.grid.spacing(at.face.crossing.axis));
        const double approach = std::abs(at(Along::u)) / share;
        return static_cast<Real>(
            std::min(1 / (0.5 + std::sqrt(0.25 + drag)),
                     at.face.channel->fastest(heads.high - ground, approach) / speed));
    }

    std::vector<Foretold>& foretold(Index j) {
        return foretold_[static_cast<std::size_t>(wrapped(j, std::ssize(foretold_)))];
    }

    std::vector<std::vector<Foretold>> foretold_;
};

}  // namespace thalweg::staggered
