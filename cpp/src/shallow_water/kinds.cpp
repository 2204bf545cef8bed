#include "shallow_water/split/split_scheme.hpp"
#include "shallow_water/staggered/staggered_scheme.hpp"

namespace thalweg {

template <class Real>
std::unique_ptr<FlowScheme<Real>> make_scheme(const std::string& name,
                                              const ShallowWaterSettings& settings) {
    if (name == "muscl" || name == "cir") {
        return std::make_unique<SplitScheme<Real>>(name == "cir", settings);
    }
    if (name == "staggered") {
        return std::make_unique<StaggeredScheme<Real>>(settings);
    }
    throw std::invalid_argument("no scheme is named '" + name + "'");
}

template std::unique_ptr<FlowScheme<float>> make_scheme(const std::string&,
                                                        const ShallowWaterSettings&);
template std::unique_ptr<FlowScheme<double>> make_scheme(const std::string&,
                                                         const ShallowWaterSettings&);

}  // namespace thalweg
