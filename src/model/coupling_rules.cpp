#include "model/coupling_rules.h"

#include <algorithm>
#include <limits>

namespace tessera {
namespace {

bool is_coupled(const HeatBath& bath) {
    return bath.coupling_time >= 0;
}

bool have_same_temperature(const HeatBath& first, const HeatBath& second) {
    if (first.annealing != second.annealing) return false;
    if (first.annealing == Annealing::none) return first.temperature == second.temperature;
    return first.annealing_times == second.annealing_times &&
           first.annealing_temperatures == second.annealing_temperatures;
}

}  // namespace

CouplingsPerTime couplings_needed(Thermostat method) {
    if (method == Thermostat::berendsen) return {5, 5};
    if (method == Thermostat::nose_hoover) return {20, 20};
    return {};
}

CouplingsPerTime couplings_needed(Barostat method) {
    if (method == Barostat::none) return {};
    if (method == Barostat::parrinello_rahman) return {20, 200};
    return {10, 25};
}

double shortest_coupling_time(const ThermostatSettings& thermostat) {
    double shortest = std::numeric_limits<double>::infinity();
    for (const HeatBath& bath : thermostat.baths) {
        if (bath.coupling_time > 0) shortest = std::min(shortest, bath.coupling_time);
    }
    return shortest;
}

bool couples_often_enough(double coupling_time, double interval, int couplings) {
    constexpr double rounding = 1e-6;
    return couplings * interval <= coupling_time * (1 + rounding);
}

int choose_coupling_interval(double coupling_time, double time_step, CouplingsPerTime needed) {
    for (const int steps : {10, 5, 4, 2}) {  // GROMACS takes divisors of 100
        if (couples_often_enough(coupling_time, steps * time_step, needed.advised)) return steps;
    }
    return 1;
}

int ensemble_bath(const ThermostatSettings& thermostat) {
    const std::vector<HeatBath>& baths = thermostat.baths;
    const auto first = std::ranges::find_if(baths, is_coupled);
    return first == baths.end() ? 0 : static_cast<int>(first - baths.begin());
}

bool baths_agree(const ThermostatSettings& thermostat) {
    const int first = ensemble_bath(thermostat);
    return std::ranges::all_of(thermostat.baths, [&](const HeatBath& bath) {
        return !is_coupled(bath) || have_same_temperature(bath, thermostat.baths[first]);
    });
}

bool is_ensemble_bath_at(const ThermostatSettings& thermostat, double temperature) {
    return !thermostat.baths.empty() &&
           have_same_temperature(thermostat.baths[ensemble_bath(thermostat)], {temperature});
}

}  // namespace tessera
