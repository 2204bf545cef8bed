#include "device/queue.hpp"

namespace thalweg::device {

namespace {

Frame frame_of(auto... numbers) {
    return {static_cast<std::int32_t>(numbers)...};
}

}  // namespace

void Queue::launch(Program& program, const Layout& layout, const Area& cells) {
    if (cells.rows.empty() || cells.columns.empty()) {
        return;
    }
    program.tile_width = layout.tile_width;
    const auto [rows, columns] = layout.tiles_over(cells);
    launch(program,
           frame_of(((rows.begin - 1) * layout.tile_height) - layout.margin,
                    (columns.begin - 2) * layout.tile_width, cells.rows.begin, cells.rows.end,
                    cells.columns.begin, cells.columns.end, layout.stride, layout.origin,
                    (rows.begin * layout.tiles_across) + columns.begin, layout.tiles_across),
           {columns.size(), rows.size()});
}

void Queue::launch(Program& program, const Layout& layout, std::size_t items) {
    if (items > 0) {
        program.tile_width = lanes_in_tile;
        launch(program, frame_of(0, 0, 0, 1, 0, items, layout.stride, 0, 0, 0),
               {((static_cast<Index>(items) - 1) / lanes_in_tile) + 1, 1});
    }
}

void Queue::launch(const Program& program, const Frame& frame, std::array<Index, 2> groups) {
    if (program.effects.empty()) {
        return;
    }
    const Tape& tape = Tape::current();
    const std::uint64_t hash = program.hash(tape);
    if (!known_.contains(hash)) {
        Printed printed = print(tape, program);
        Handle kernel = driver_->compile(program.name, std::exchange(printed.text, {}));
        known_[hash] = {std::move(kernel), std::move(printed)};
    }
    const auto& [kernel, printed] = known_.at(hash);
    std::vector<Handle> buffers(printed.buffers.size());
    std::ranges::transform(printed.buffers, buffers.begin(),
                           [&](std::size_t place) { return tape.buffer_at(place); });
    std::vector<std::byte> numbers;
    const auto append = [&](const auto& number, std::size_t size) {
        std::ranges::copy(std::as_bytes(std::span(&number, 1)).first(size),
                          std::back_inserter(numbers));
    };
    append(frame, sizeof(frame));
    for (const auto& [place, size] : printed.numbers) {
        append(tape.number_at(place), size);
    }
    numbers.resize((numbers.size() + 7) / 8 * 8);
    driver_->launch(kernel, groups, {program.tile_width, lanes_in_tile / program.tile_width},
                    buffers, numbers);
}

}  // namespace thalweg::device
