#include "engine/make_simulation.h"

#include <utility>

#include "domain/placement.h"
#include "engine/device_simulation.h"
#include "reference/simulation.h"
#include "support/errors.h"

namespace tessera::engine {
namespace {

/// Owns its device, which as the first base is made first and destroyed last.
class PlacedSimulation final : private domain::Placement, public DeviceSimulation {
public:
    PlacedSimulation(domain::Placement placement, const System& system, const Settings& settings,
                     const State& start, const SimulationOptions& options,
                     const domain::Communicator& ranks)
        : Placement(std::move(placement)),
          DeviceSimulation(*device, system, settings, start, options, ranks) {}

    Description describe() const override {
        Description description = DeviceSimulation::describe();
        if (blueprint().has_several_ranks()) description.choices.emplace_back("Ranks", map);
        if (!advice.empty()) description.choices.emplace_back("Advice", advice);
        return description;
    }
};

}  // namespace

Settings settings_as_run(const System&, const Settings& settings, const Box&,
                         const SimulationOptions&) {
    return settings;
}

std::unique_ptr<Simulation> make_simulation(const System& system, const Settings& settings,
                                            State state, const SimulationOptions& options,
                                            const domain::Communicator& ranks) {
    domain::Placement placement = domain::place(options.device, ranks);
    if (placement.device)
        return std::make_unique<PlacedSimulation>(std::move(placement), system, settings, state,
                                                  options, ranks);
    if (ranks.size() > 1)
        throw InputError(
            "the reference backend runs on one rank: start it without mpirun, or use an OpenCL or "
            "CUDA device");
    return reference::make_simulation(system, settings, std::move(state));
}

}  // namespace tessera::engine
