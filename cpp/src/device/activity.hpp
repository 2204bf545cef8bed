#pragma once

#include "device/kernel.hpp"

namespace thalweg::device {

/// Which tiles a step must visit: those within a tile of water. A tile stays awake for a step after
/// the water has gone, so that what its neighbours read of it as it sleeps is dry ground.
///
/// Marks are step numbers, so none is ever cleared.
class Activity {
public:
    explicit Activity(Site& site);

    /// Water may come to the `fed` cells in this step, and to the `inlets`, which are those of an
    /// `edition`. Anything may happen in the `watched`.
    void expect(Site& site, std::vector<Area> fed, const std::vector<Area>& watched,
                const std::vector<Area>& inlets = {}, std::size_t edition = 0);
    [[nodiscard]] Flag awake() const;
    /// Whether the processor would have the cell's block active. Its losses act only there.
    [[nodiscard]] Flag is_active() const;

    /// Has a kernel note its cells' waves, and whether they have water or motion. It may be done
    /// more than once in a step.
    void survey(Kernel& kernel, Value<double> wave, Flag stirred) const;
    [[nodiscard]] double fastest(Site& site) const { return site.queue->read_first(fastest_); }
    /// Ends the step, and returns the fastest wave.
    double end_step(Site& site);

private:
    [[nodiscard]] Int block() const;
    [[nodiscard]] std::size_t parity(Index later) const {
        return static_cast<std::size_t>((now_ + later) % 2);
    }

    Index blocks_across_;
    Index tiles_across_;
    /// Step 0 only surveys, and no tile sleeps until step 2.
    Index now_ = 0;
    std::array<Buffer<std::int32_t>, 2> wet_blocks_;
    std::array<Buffer<std::int32_t>, 2> wet_tiles_;
    std::vector<Area> fed_;
    std::size_t edition_ = 0;
    Buffer<std::uint8_t> fed_blocks_;
    Buffer<std::uint8_t> pinned_tiles_;
    Buffer<double> fastest_;
};

}  // namespace thalweg::device
