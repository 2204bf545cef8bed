#include "device/activity.hpp"

namespace thalweg::device {

Activity::Activity(Site& site)
    : blocks_across_(blocks_in(site.strip.columns()) + 3),
      tiles_across_(site.layout.tiles_across),
      fastest_(site.queue->zeros<double>(1)) {
    const auto blocks = static_cast<std::size_t>((site.strip.rows() + 1) * blocks_across_);
    const auto tiles = static_cast<std::size_t>(site.layout.tiles);
    for (const std::size_t k : {0, 1}) {
        wet_blocks_[k] = site.queue->zeros<std::int32_t>(blocks);
        wet_tiles_[k] = site.queue->zeros<std::int32_t>(tiles);
    }
    fed_blocks_ = site.queue->zeros<std::uint8_t>(blocks);
    pinned_tiles_ = site.queue->zeros<std::uint8_t>(tiles);
}

void Activity::expect(Site& site, std::vector<Area> fed, const std::vector<Area>& watched,
                      const std::vector<Area>& inlets, std::size_t edition) {
    const auto same = [](const Area& a, const Area& b) {
        return a.rows.begin == b.rows.begin && a.rows.end == b.rows.end &&
               a.columns.begin == b.columns.begin && a.columns.end == b.columns.end;
    };
    if (now_ > 1 && edition == edition_ && std::ranges::equal(fed, fed_, same)) {
        return;
    }
    fed_ = fed;
    edition_ = edition;
    fed.insert(fed.end(), inlets.begin(), inlets.end());
    const Strip& strip = site.strip;
    std::vector<std::uint8_t> blocks(fed_blocks_.size);
    std::vector<std::uint8_t> tiles(pinned_tiles_.size);
    const auto feed = [&](const Area& cells, Index widening) {
        const Span columns{(cells.columns.begin / block_size) - widening,
                           blocks_in(cells.columns.end) + widening};
        Area{cells.rows, columns}.each([&](Place at) {
            blocks[static_cast<std::size_t>((at.row * blocks_across_) + at.column + 1)] = 1;
        });
    };
    const auto pin = [&](const Area& cells) {
        const Area all{{0, site.layout.tiles / tiles_across_}, {0, tiles_across_}};
        site.layout.tiles_over(cells).widened(1, all).each(
            [&](Place at) { tiles[all.index(at)] = 1; });
    };
    for (const Area& cells : fed) {
        feed(cells, 1);
        pin(cells);
    }
    std::ranges::for_each(watched, pin);
    // Nothing says where the ghost cells are wet.
    const auto [rows, columns] = site.layout.whole();
    if (strip.wraps_x) {
        for (const Index edge : {Index{0}, strip.columns() - 1}) {
            feed({{0, strip.rows()}, {edge, edge + 1}}, 0);
            pin({rows, {edge, edge + 1}});
        }
    }
    for (const Index edge : {Index{-1}, strip.rows()}) {
        if (strip.halo > 0 && strip.on_grid(edge)) {
            pin({{edge, edge + 1}, columns});
        }
    }
    site.queue->write(fed_blocks_, 0, blocks);
    site.queue->write(pinned_tiles_, 0, tiles);
}

Flag Activity::awake() const {
    const Int now = given(now_);
    const Int across = given(tiles_across_);
    Flag awake = now < 2 || Int(pinned_tiles_[tile_index()]) != 0;
    for (const Int row : {tile_index() - across, tile_index(), tile_index() + across}) {
        for (const int east : {-1, 0, 1}) {
            awake = awake || wet_tiles_[parity(0)][row + east] == now;
        }
    }
    return awake;
}

Int Activity::block() const {
    static_assert(block_size == 1 << 4);
    return (row_index() * given(blocks_across_)) + (column_index() >> 4) + 1;
}

Flag Activity::is_active() const {
    const Int own = block();
    const Int now = given(now_);
    const Buffer<std::int32_t>& wet = wet_blocks_[parity(0)];
    return Int(fed_blocks_[own]) != 0 || wet[own - 1] == now || wet[own] == now ||
           wet[own + 1] == now;
}

void Activity::survey(Kernel& kernel, Value<double> wave, Flag stirred) const {
    const Int next = given(now_ + 1);
    kernel.raise(fastest_, wave);
    kernel.put_if(stirred, wet_blocks_[parity(1)], block(), next);
    kernel.put_if(
        stirred || wet_blocks_[parity(0)][block()] == given(now_) || Int(fed_blocks_[block()]) != 0,
        wet_tiles_[parity(1)], tile_index(), next);
}

double Activity::end_step(Site& site) {
    ++now_;
    const double wave = fastest(site);
    site.queue->write(fastest_, 0, std::array{0.0});
    return wave;
}

}  // namespace thalweg::device
