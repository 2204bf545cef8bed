#include "thalweg/core/communicator.hpp"

#include "bindings.hpp"

namespace thalweg::bindings {

namespace {

/// Hands each message to a Python object, so that the core needs no MPI to build.
class PythonCommunicator final : public Communicator {
public:
    explicit PythonCommunicator(py::object ranks) : ranks_(std::move(ranks)) {}

    [[nodiscard]] Span own_rows(Index total) const override {
        const py::gil_scoped_acquire locked;
        const py::object rows = ranks_.attr("rows")(total);
        return {rows.attr("start").cast<Index>(), rows.attr("stop").cast<Index>()};
    }

    void exchange(HaloRows strip, bool wraps) override {
        const py::gil_scoped_acquire locked;
        const auto from = [&](Index row) {
            return py::memoryview::from_memory(strip.row(row), strip.halo * strip.row_bytes);
        };
        ranks_.attr("exchange")(from(0), from(strip.rows - strip.halo), from(-strip.halo),
                                from(strip.rows), wraps);
    }

    [[nodiscard]] double max(double value) override {
        const py::gil_scoped_acquire locked;
        return ranks_.attr("max")(value).cast<double>();
    }

    [[nodiscard]] std::vector<double> sum_rows(std::span<const double> table,
                                               std::size_t width) override {
        // Zeros add nothing, so rows of them need not travel, and may pad what does.
        std::vector<double> booked;
        for (std::size_t k = 0; k < table.size(); k += width) {
            const auto row = table.subspan(k, width);
            if (std::ranges::any_of(row, [](double value) { return value != 0; })) {
                booked.insert(booked.end(), row.begin(), row.end());
            }
        }
        const py::gil_scoped_acquire locked;
        const Doubles whole = ranks_.attr("join_padded")(release(std::move(booked)));
        return Communicator::sum_rows(view(whole), width);
    }

private:
    py::object ranks_;
};

}  // namespace

void bind_communicator(const py::module_& module) {
    py::class_<Communicator, std::shared_ptr<Communicator>>(module, "Communicator")
        .def(py::init<>())
        .def(py::init([](py::object ranks) -> std::shared_ptr<Communicator> {
            return std::make_shared<PythonCommunicator>(std::move(ranks));
        }));
}

}  // namespace thalweg::bindings
