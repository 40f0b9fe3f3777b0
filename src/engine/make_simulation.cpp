#include "engine/make_simulation.h"

#include <utility>

#include "domain/placement.h"
#include "engine/device_simulation.h"
#include "engine/self_check.h"
#include "reference/simulation.h"
#include "support/errors.h"
#include "tuning/store.h"

namespace tessera::engine {
namespace {

/// Owns its device, which as the first base is made first and destroyed last.
class PlacedSimulation final : private domain::Placement, public DeviceSimulation {
public:
    PlacedSimulation(domain::Placement placement, const System& system, const Settings& settings,
                     const State& start, const SimulationOptions& options,
                     const domain::Communicator& ranks, std::string tuning_remark)
        : Placement(std::move(placement)),
          DeviceSimulation(*device, system, settings, start, options, ranks),
          tuning_remark_(std::move(tuning_remark)) {}

    Description describe() const override {
        Description description = DeviceSimulation::describe();
        description.choices.emplace_back("Tuning", tuning_remark_);
        if (blueprint().has_several_ranks()) description.choices.emplace_back("Ranks", map);
        if (!advice.empty()) description.choices.emplace_back("Advice", advice);
        return description;
    }

private:
    std::string tuning_remark_;
};

tuning::Stored find_tuning(const gpu::DeviceInfo& device, const System& system,
                           const Settings& settings, const SimulationOptions& options, int ranks) {
    const std::string reason = why_untuned(options, ranks);
    if (!reason.empty()) return {{}, "the defaults, " + reason};
    return tuning::Store().load(tuning::key_of(device, system, settings));
}

}  // namespace

std::string why_untuned(const SimulationOptions& options, int ranks) {
    if (options.untuned) return "as asked";
    if (options.deterministic) return "since the run is deterministic";
    return ranks > 1 ? "since tunings are for one rank" : "";
}

std::unique_ptr<Simulation> make_simulation(const System& system, const Settings& settings,
                                            State state, const SimulationOptions& options,
                                            const domain::Communicator& ranks) {
    domain::Placement placement = place_checked(
        [&](const gpu::DeviceOptions& device) { return domain::place(device, ranks); },
        options.device, ranks);
    if (placement.device) {
        const tuning::Stored stored =
            find_tuning(placement.device->info(), system, settings, options, ranks.size());
        SimulationOptions tuned = options;
        tuned.tuning = stored.tuning;
        return std::make_unique<PlacedSimulation>(std::move(placement), system, settings, state,
                                                  tuned, ranks, stored.remark);
    }
    if (ranks.size() > 1)
        throw InputError(
            "the reference backend runs on one rank: start it without mpirun, or use an OpenCL or "
            "CUDA device");
    return reference::make_simulation(system, settings, std::move(state));
}

}  // namespace tessera::engine
