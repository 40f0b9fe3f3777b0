#include "model/validation_of_coupling.h"

#include <algorithm>

#include "model/coupling_rules.h"
#include "model/units.h"
#include "support/format.h"

namespace tessera {
namespace {

struct CouplingPace {
    const char* time_option;
    const char* interval_option;
    double coupling_time;
    int interval;
    bool interval_is_open;
    CouplingsPerTime needed;
};

void check_pace(const CouplingPace& pace, double time_step, Findings& found) {
    const double interval = pace.interval * time_step;
    if (couples_often_enough(pace.coupling_time, interval, pace.needed.advised)) return;
    const bool spoils = !couples_often_enough(pace.coupling_time, interval, pace.needed.tolerable);
    const std::string verdict =
        spoils ? format("fewer than {} give a wrong ensemble", pace.needed.tolerable)
               : format("GROMACS 2026 asks for {}", pace.needed.advised);
    found.push_back(
        {spoils ? Severity::warning : Severity::note,
         pace.interval_is_open ? pace.time_option : pace.interval_option,
         format("{} = {} holds only {:.3g} couplings with {} = {}, and {}; raise {} or lower {}",
                pace.time_option, pace.coupling_time, pace.coupling_time / interval,
                pace.interval_option, pace.interval, verdict, pace.time_option,
                pace.interval > 1 ? pace.interval_option : "dt")});
}

double longest_coupling_time(const ThermostatSettings& thermostat) {
    double longest = 0;
    for (const HeatBath& bath : thermostat.baths) longest = std::max(longest, bath.coupling_time);
    return longest;
}

/// A thermostat of first order takes out the pair list's drift only by running warm.
void check_drift_against_baths(const Settings& settings, Findings& found) {
    constexpr double noticeable = 0.002;
    constexpr double degrees_per_atom = 2;  // as in rigid water
    const ThermostatSettings& thermostat = settings.thermostat;
    if (thermostat.method == Thermostat::nose_hoover) return;
    double hottest = 0;
    for (const HeatBath& bath : thermostat.baths) hottest = std::max(hottest, bath.temperature);
    if (hottest == 0) return;
    const double excess = longest_coupling_time(thermostat) * settings.pair_list.drift_tolerance /
                          (2 * degrees_per_atom * units::boltzmann * hottest);
    if (excess <= noticeable) return;
    found.push_back({Severity::note, "verlet-buffer-tolerance",
                     format("the drift that verlet-buffer-tolerance allows could raise the "
                            "temperature by {:.2g}%; lower it, or tau-t",
                            100 * excess)});
}

void check_thermostat(const Settings& settings, Findings& found) {
    const ThermostatSettings& thermostat = settings.thermostat;
    if (thermostat.method == Thermostat::none) return;
    check_pace({"tau-t", "nsttcouple", shortest_coupling_time(thermostat), thermostat.interval,
                thermostat.interval_is_open, couplings_needed(thermostat.method)},
               settings.time_step, found);
    check_drift_against_baths(settings, found);
    if (thermostat.method == Thermostat::berendsen) {
        found.push_back({Severity::note, "tcoupl",
                         "Berendsen's thermostat damps the fluctuations of the kinetic energy; "
                         "v-rescale samples them rightly"});
    }
    const auto is_at_zero = [](const HeatBath& bath) {
        return bath.coupling_time > 0 && bath.temperature == 0 && bath.annealing == Annealing::none;
    };
    if (thermostat.method == Thermostat::nose_hoover &&
        std::ranges::any_of(thermostat.baths, is_at_zero)) {
        found.push_back({Severity::note, "ref-t", "Nose-Hoover leaves a group at 0 K uncoupled"});
    }
}

void check_c_rescale(const Settings& settings, Findings& found) {
    const ThermostatSettings& thermostat = settings.thermostat;
    const BarostatSettings& barostat = settings.barostat;
    const std::string remedy = "ensemble-temperature-setting = constant and ensemble-temperature";
    if (barostat.coupling == BoxCoupling::anisotropic) {
        found.push_back({Severity::error, "pcoupltype",
                         "C-rescale is isotropic, semiisotropic or for surface-tension"});
    }
    if (barostat.temperature_source == EnsembleTemperature::constant) {
        if (thermostat.baths.empty() || !baths_agree(thermostat) ||
            is_ensemble_bath_at(thermostat, barostat.constant_temperature))
            return;
        found.push_back({Severity::warning, "ensemble-temperature",
                         format("ensemble-temperature = {} is not the temperature of the heat "
                                "baths, so the volume fluctuates wrongly",
                                barostat.constant_temperature)});
    } else if (thermostat.method == Thermostat::none &&
               settings.integrator != Integrator::langevin) {
        found.push_back(
            {Severity::error, "pcoupl",
             "it needs a temperature: from a thermostat, from integrator = sd, or from " + remedy});
    } else if (barostat.temperature_source == EnsembleTemperature::of_all_baths &&
               !baths_agree(thermostat)) {
        found.push_back({Severity::error, "pcoupl",
                         "it needs one temperature, but the coupled groups differ in ref-t or "
                         "annealing; give it one with " +
                             remedy});
    }
}

void check_parrinello_rahman(const Settings& settings, Findings& found) {
    constexpr double resonant_ratio = 1.9;  // as in grompp, a little short of the advice
    const double bath_time = longest_coupling_time(settings.thermostat);
    if (settings.thermostat.method == Thermostat::nose_hoover &&
        settings.barostat.coupling_time < resonant_ratio * bath_time) {
        found.push_back({Severity::warning, "tau-p",
                         format("Parrinello-Rahman with tau-p = {} can resonate with Nose-Hoover "
                                "at tau-t = {}; make tau-p at least twice tau-t",
                                settings.barostat.coupling_time, bath_time)});
    }
    if (settings.barostat.coupling == BoxCoupling::surface_tension) {
        found.push_back({Severity::note, "pcoupltype",
                         "the surface tension is reached in a box of any shape; GROMACS's "
                         "Parrinello-Rahman reaches it only in a cube"});
    }
    if (settings.generate_velocities) {
        found.push_back({Severity::note, "pcoupl",
                         "Parrinello-Rahman swings widely far from equilibrium, as after gen-vel; "
                         "C-rescale equilibrates more gently"});
    }
}

void check_barostat(const Settings& settings, Findings& found) {
    const BarostatSettings& barostat = settings.barostat;
    if (barostat.method == Barostat::none) return;
    check_pace({"tau-p", "nstpcouple", barostat.coupling_time, barostat.interval,
                barostat.interval_is_open, couplings_needed(barostat.method)},
               settings.time_step, found);
    if (barostat.compressibility == Matrix3{}) {
        found.push_back({Severity::warning, "compressibility",
                         "no compressibility is above zero, so the barostat cannot move the box"});
    }
    if (barostat.method == Barostat::c_rescale) check_c_rescale(settings, found);
    if (barostat.method == Barostat::parrinello_rahman) check_parrinello_rahman(settings, found);
    if (barostat.method == Barostat::berendsen) {
        found.push_back({Severity::note, "pcoupl",
                         "Berendsen's barostat damps the fluctuations of the volume; C-rescale "
                         "and Parrinello-Rahman sample them rightly"});
    }
}

void check_motion_removal(const System& system, const Settings& settings, Findings& found) {
    if (settings.motion_removal == MotionRemoval::angular) {
        found.push_back(
            settings.periodic_molecules
                ? Finding{Severity::error, "comm-mode",
                          "periodic molecules have no rotation to remove"}
                : Finding{Severity::note, "comm-mode",
                          "removing rotation suits only a cluster that stays clear of the box's "
                          "faces"});
    }
    const bool has_thermostat = settings.thermostat.method != Thermostat::none;
    if (settings.motion_removal == MotionRemoval::none && has_thermostat &&
        system.restraint_positions.empty()) {
        found.push_back({Severity::note, "comm-mode",
                         "without motion removal, the thermostat can feed a drift of the whole "
                         "system"});
    }
}

bool is_restraint_box(const System& system, const Box& box) {
    constexpr double rounding = 1e-4;  // nm
    const Matrix3& vectors = system.restraint_box;
    return length(vectors[0] - box.a) + length(vectors[1] - box.b) + length(vectors[2] - box.c) <
           rounding;
}

void check_restraint_scaling(const System& system, const BarostatSettings& barostat,
                             const std::optional<Box>& box, Findings& found) {
    if (system.restraint_positions.empty()) return;
    const bool box_moves = barostat.method != Barostat::none;
    if (box_moves && barostat.restraint_scaling == RestraintScaling::none) {
        found.push_back({Severity::note, "pcoupl",
                         "the restraint positions do not follow the box; "
                         "refcoord-scaling = com would make them"});
    }
    if (barostat.restraint_scaling != RestraintScaling::centre_of_mass) return;
    if (box && !is_restraint_box(system, *box)) {
        found.push_back({Severity::note, "refcoord-scaling",
                         "refcoord-scaling = com scales from the box of -r, as GROMACS did up to "
                         "2024; since 2025 it scales from the starting box, which differs here"});
    }
    if (box_moves && system.motion_groups.count() > 1) {
        found.push_back({Severity::note, "refcoord-scaling",
                         "refcoord-scaling = com scales one centre of all restraints, as GROMACS "
                         "did up to 2024; since 2025 it scales one for each of comm-grps"});
    }
}

}  // namespace

void validate_coupling(const System& system, const Settings& settings,
                       const std::optional<Box>& box, Findings& found) {
    check_thermostat(settings, found);
    check_barostat(settings, found);
    check_motion_removal(system, settings, found);
    check_restraint_scaling(system, settings.barostat, box, found);
}

}  // namespace tessera
