#pragma once

#include "model/settings.h"

// GROMACS's rules for how often to couple, and for the temperature that a barostat takes.
namespace tessera {

/// How many couplings must fall into one coupling time. Zero for a method that is exact.
struct CouplingsPerTime {
    int tolerable = 0;  // with fewer the result is spoilt; GROMACS 2022's limit
    int advised = 0;    // GROMACS 2026's limit
};

CouplingsPerTime couplings_needed(Thermostat method);
CouplingsPerTime couplings_needed(Barostat method);

/// Of the baths that act gradually. Infinite if there is none.
double shortest_coupling_time(const ThermostatSettings& thermostat);

/// Whether at least `couplings` intervals, each `interval` ps long, fit into the coupling time.
bool couples_often_enough(double coupling_time, double interval, int couplings);

/// For a deck that leaves it open: 10 steps, or fewer if that many would not meet the advice.
int choose_coupling_interval(double coupling_time, double time_step, CouplingsPerTime needed);

/// The bath whose temperature C-rescale takes, unless it has a constant one: the first that is
/// coupled, or else the first.
int ensemble_bath(const ThermostatSettings& thermostat);

/// Whether all coupled baths have the same temperature at all times.
bool baths_agree(const ThermostatSettings& thermostat);

/// Whether there is an ensemble bath, and it stays at this temperature.
bool is_ensemble_bath_at(const ThermostatSettings& thermostat, double temperature);

}  // namespace tessera
