#include "engine/make_simulation.h"

#include <utility>

#include "engine/device_simulation.h"
#include "reference/simulation.h"
#include "support/errors.h"

namespace tessera::engine {

Settings settings_as_run(const System&, const Settings& settings, const Box&,
                         const SimulationOptions&) {
    return settings;
}

std::unique_ptr<Simulation> make_simulation(const System& system, const Settings& settings,
                                            State state, const SimulationOptions& options,
                                            const domain::Communicator& ranks) {
    domain::Placement placement = domain::place(options.device, ranks);
    if (placement.device)
        return std::make_unique<DeviceSimulation>(std::move(placement), system, settings, state,
                                                  options, ranks);
    if (ranks.size() > 1)
        throw InputError(
            "the reference backend runs on one rank: start it without mpirun, or use an OpenCL or "
            "CUDA device");
    return reference::make_simulation(system, settings, std::move(state));
}

}  // namespace tessera::engine
