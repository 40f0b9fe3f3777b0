#include "run/make_simulation.h"

#include <utility>

#include "check/self_check.h"
#include "engine/device_simulation.h"
#include "model/compact_mesh.h"
#include "mpi/placement.h"
#include "reference/bias.h"
#include "reference/simulation.h"
#include "support/errors.h"
#include "tuning/store.h"

namespace tessera::run {
namespace {

/// Owns its device, which as the first base is made first and destroyed last.
class PlacedSimulation final : private mpi::Placement, public engine::DeviceSimulation {
public:
    PlacedSimulation(mpi::Placement placement, const System& system, const Settings& settings,
                     const State& start, const engine::SimulationOptions& options,
                     const mpi::Communicator& ranks, std::string tuning_remark)
        : Placement(std::move(placement)),
          engine::DeviceSimulation(*device, system, settings, start, options, ranks),
          tuning_remark_(std::move(tuning_remark)) {}

    Description describe() const override {
        Description description = engine::DeviceSimulation::describe();
        description.choices.emplace_back("Tuning", tuning_remark_);
        if (setup().has_several_ranks()) description.choices.emplace_back("Ranks", map);
        if (!advice.empty()) description.choices.emplace_back("Advice", advice);
        return description;
    }

private:
    std::string tuning_remark_;
};

tuning::Stored find_tuning(const gpu::DeviceInfo& device, const System& system,
                           const Settings& settings, const engine::SimulationOptions& options,
                           int ranks) {
    const std::string reason = why_untuned(options, ranks);
    if (!reason.empty()) return {{}, "the defaults, " + reason};
    return tuning::Store().load(tuning::key_of(device, system, settings));
}

}  // namespace

std::string why_untuned(const engine::SimulationOptions& options, int ranks) {
    if (options.untuned) return "as asked";
    if (options.deterministic) return "since the run is deterministic";
    return ranks > 1 ? "since tunings are for one rank" : "";
}

std::unique_ptr<Simulation> make_simulation(const System& system, const Settings& settings,
                                            State state, const engine::SimulationOptions& options,
                                            const mpi::Communicator& ranks) {
    return make_simulation(place_on_checked_device(options, ranks), system, settings,
                           std::move(state), options, ranks);
}

mpi::Placement place_on_checked_device(const engine::SimulationOptions& options,
                                       const mpi::Communicator& ranks) {
    return check::place_checked(
        [&](const gpu::DeviceOptions& device) { return mpi::place(device, ranks); }, options.device,
        ranks);
}

std::unique_ptr<Simulation> make_simulation(mpi::Placement placement, const System& system,
                                            const Settings& settings, State state,
                                            const engine::SimulationOptions& options,
                                            const mpi::Communicator& ranks) {
    if (placement.device) {
        const tuning::Stored stored =
            find_tuning(placement.device->info(), system, settings, options, ranks.size());
        engine::SimulationOptions tuned = options;
        tuned.tuning = stored.tuning;
        return std::make_unique<PlacedSimulation>(std::move(placement), system, settings, state,
                                                  tuned, ranks, stored.remark);
    }
    if (ranks.size() > 1)
        throw InputError(
            "the reference backend runs on one rank: start it without mpirun, or use an OpenCL or "
            "CUDA device");
    if (!options.extra_forces.empty())
        throw InputError("the reference backend cannot compute a force that is made for devices");
    Settings chosen = settings;
    if (options.mesh == engine::MeshKind::compact)
        chosen.mesh = required_compact_mesh(system, settings, state.box);
    reference::Forces extra;
    if (options.bias)
        extra = {std::make_shared<reference::BiasForce>(system, settings, options.bias)};
    return reference::make_simulation(system, chosen, std::move(state), extra);
}

}  // namespace tessera::run
