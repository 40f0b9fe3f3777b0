#include "output/targets.h"

#include <algorithm>

#include "model/thermodynamics.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::output {
namespace {

Target target_of(const HeatBath& bath) {
    if (bath.annealing == Annealing::none || bath.annealing_times.empty())
        return {{bath.temperature}};
    return {bath.annealing_temperatures, bath.annealing_times,
            bath.annealing == Annealing::periodic};
}

void add_temperatures(Targets& targets, const System& system, const Settings& settings) {
    const std::vector<HeatBath>& baths = settings.thermostat.baths;
    const std::vector<std::string>& names = system.thermostat_groups.names;
    std::vector<Target> coupled;
    for (int group = 0; group < size_of(baths); ++group) {
        if (baths[group].coupling_time < 0) continue;
        coupled.push_back(target_of(baths[group]));
        targets["T-" + (names.empty() ? "rest" : names.at(group))] = coupled.back();
    }
    if (!coupled.empty() && std::ranges::count(coupled, coupled[0]) == std::ssize(baths))
        targets["Temperature"] = coupled[0];
}

/// An axis that cannot be compressed has no target.
void add_pressures(Targets& targets, const BarostatSettings& barostat) {
    const bool holds_tension = barostat.coupling == BoxCoupling::surface_tension;
    if (holds_tension && barostat.compressibility[0].x != 0)
        targets["#Surf*SurfTen"] = {{barostat.pressure[0].x}};
    int free_axes = 0;
    double sum = 0;
    for (int axis = holds_tension ? 2 : 0; axis < 3; ++axis) {
        if (barostat.compressibility[axis][axis] == 0) continue;
        ++free_axes;
        sum += barostat.pressure[axis][axis];
        if (barostat.coupling != BoxCoupling::isotropic)
            targets[format("Pres-{0}{0}", "XYZ"[axis])] = {{barostat.pressure[axis][axis]}};
    }
    if (free_axes == 3) targets["Pressure"] = {{sum / 3}};
}

}  // namespace

double Target::at(double time) const {
    return bath_temperature({.temperature = values.at(0),
                             .annealing = is_periodic ? Annealing::periodic : Annealing::single,
                             .annealing_times = times,
                             .annealing_temperatures = values},
                            time);
}

Targets targets_of(const System& system, const Settings& settings) {
    Targets targets;
    if (settings.minimises()) return targets;
    add_temperatures(targets, system, settings);
    if (settings.barostat.method != Barostat::none) add_pressures(targets, settings.barostat);
    return targets;
}

}  // namespace tessera::output
