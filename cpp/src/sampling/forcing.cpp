// The installed kinds of forcing and boundary, by the names that specs give them.
#include "thalweg/forcing/forcing.hpp"

#include <array>
#include <stdexcept>
#include <utility>

#include "thalweg/forcing/boundary.hpp"

namespace thalweg {

namespace {

struct NamedKind {
    const char* name;
    std::size_t components = 1;
    std::size_t weighted = 1;
};

const NamedKind& kind_of(ForcingKind kind) {
    static constexpr std::array<NamedKind, 8> kinds{{{"rain"},
                                                     {"source"},
                                                     {"loss"},
                                                     {"green_ampt", 2},
                                                     {"force", 2, 2},
                                                     {"pressure"},
                                                     {"wind", 3, 2},
                                                     {"coriolis"}}};
    return kinds.at(static_cast<std::size_t>(kind));
}

}  // namespace

Forcing::Forcing(ForcingKind kind, const Grid& grid, Schedule schedule, SharedArray<4> values,
                 Pattern where, const std::shared_ptr<Communicator>& communicator)
    : Sampler(grid, std::move(schedule), std::move(values), std::move(where),
              kind_of(kind).weighted, *communicator),
      kind_(kind) {
    if (components() != kind_of(kind).components) {
        throw std::invalid_argument("a forcing has the wrong number of components");
    }
}

std::vector<Spec> specs_of(const std::vector<Forcing>& forcing) {
    std::vector<Spec> specs;
    specs.reserve(forcing.size());
    for (const Forcing& one : forcing) {
        specs.push_back({kind_of(one.kind()).name, std::make_shared<Sampler>(one)});
    }
    return specs;
}

std::vector<Spec> specs_of(const Grid& grid, const std::vector<BoundaryRule>& rules) {
    constexpr std::array names{"wall", "absorbing", "outflow", "level", "wave", "discharge"};
    std::vector<Spec> specs;
    Communicator alone;
    for (const auto& [kind, sides, schedule, values, where] : rules) {
        const auto [knots, rows, columns] = values->shape();
        const auto map =
            std::make_shared<xt::xtensor<double, 4>>(std::array{knots, 1UL, rows, columns});
        std::copy_n(values->data(), values->size(), map->data());
        specs.push_back(
            {.kind = names.at(static_cast<std::size_t>(kind)),
             .strength = std::make_shared<Sampler>(grid, schedule, map, where, 0, alone),
             .sides = sides});
    }
    return specs;
}

void check_rules(const Grid& grid, const Boundaries& boundaries) {
    specs_of(grid, boundaries.rules);
}

}  // namespace thalweg
