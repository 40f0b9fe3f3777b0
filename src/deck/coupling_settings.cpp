#include <algorithm>

#include "deck/run_settings.h"
#include "model/coupling_rules.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

/// Empty if the deck leaves it open.
std::optional<int> read_interval(const Mdp& mdp, std::string_view name) {
    const int interval = mdp.integer(name, from_minus_one);
    if (interval == 0) mdp.reject(name, "it must be positive, or -1 to have it chosen");
    return interval > 0 ? std::optional(interval) : std::nullopt;
}

bool has_one_for_each_group(const Mdp& mdp, std::string_view name) {
    const std::size_t groups = mdp.words("tc-grps").size();
    if (mdp.words(name).size() == groups) return true;
    mdp.reject(name, format("it needs one value for each of the {} groups in tc-grps", groups));
    return false;
}

void read_annealing_points(const Mdp& mdp, std::vector<HeatBath>& baths) {
    const std::vector<double> counts = mdp.numbers("annealing-npoints", not_negative);
    const std::vector<double> times = mdp.numbers("annealing-time");
    const std::vector<double> temperatures = mdp.numbers("annealing-temp", not_negative);
    double total = 0;
    for (std::size_t group = 0; group < baths.size(); ++group) {
        const bool anneals = baths[group].annealing != Annealing::none;
        if (counts[group] != std::rint(counts[group]) || (anneals && counts[group] < 2)) {
            return mdp.reject("annealing-npoints", "an annealed group needs two points or more");
        }
        total += counts[group];
    }
    for (const char* name : {"annealing-time", "annealing-temp"}) {
        if (size_of(mdp.words(name)) != total) {
            return mdp.reject(name, format("annealing-npoints asks for {} values", total));
        }
    }
    for (int group = 0, first = 0; group < size_of(baths); ++group) {
        HeatBath& bath = baths[group];
        const int last = first + static_cast<int>(counts[group]);
        if (bath.annealing != Annealing::none) {
            bath.annealing_times.assign(times.begin() + first, times.begin() + last);
            bath.annealing_temperatures.assign(temperatures.begin() + first,
                                               temperatures.begin() + last);
            if (!std::ranges::is_sorted(bath.annealing_times)) {
                mdp.reject("annealing-time", "a group's times must not decrease");
            } else if (times[first] > mdp.number("tinit")) {
                mdp.reject("annealing-time", "a group's first time must not be after tinit");
            } else if (bath.annealing == Annealing::periodic && times[last - 1] <= 0) {
                mdp.reject("annealing-time", "the period must be positive");
            }
        }
        first = last;
    }
}

void read_annealing(const Mdp& mdp, std::vector<HeatBath>& baths) {
    const Words kinds = mdp.words("annealing");
    const auto is_off = [](std::string_view kind) { return folded(kind) == "no"; };
    if (std::ranges::all_of(kinds, is_off) || !has_one_for_each_group(mdp, "annealing")) return;
    for (std::size_t group = 0; group < baths.size(); ++group) {
        if (folded(kinds[group]) == "single") {
            baths[group].annealing = Annealing::single;
        } else if (folded(kinds[group]) == "periodic") {
            baths[group].annealing = Annealing::periodic;
        } else if (!is_off(kinds[group])) {
            return mdp.reject("annealing", "the choices are no, single, periodic");
        }
    }
    if (has_one_for_each_group(mdp, "annealing-npoints")) read_annealing_points(mdp, baths);
}

std::vector<HeatBath> read_baths(const Mdp& mdp, Thermostat method) {
    if (!mdp.has("tc-grps")) {
        mdp.reject(method == Thermostat::none ? "integrator" : "tcoupl",
                   "it needs tc-grps, tau-t and ref-t");
        return {};
    }
    const std::vector<double> times = mdp.numbers("tau-t");
    const std::vector<double> temperatures = mdp.numbers("ref-t", not_negative);
    const bool has_times = has_one_for_each_group(mdp, "tau-t");
    if (!has_one_for_each_group(mdp, "ref-t") || !has_times) return {};
    std::vector<HeatBath> baths;
    for (std::size_t group = 0; group < times.size(); ++group) {
        // Only v-rescale allows tau-t = 0; elsewhere zero is an old spelling of "not coupled".
        const bool coupled =
            times[group] > 0 || (times[group] == 0 && method == Thermostat::v_rescale);
        baths.push_back({temperatures[group], coupled ? times[group] : -1});
    }
    read_annealing(mdp, baths);
    return baths;
}

ThermostatSettings read_thermostat(const Mdp& mdp, const Settings& settings) {
    using enum Thermostat;
    ThermostatSettings thermostat;
    if (settings.integrator == Integrator::langevin) {
        thermostat.baths = read_baths(mdp, none);
        return thermostat;
    }
    thermostat.method = mdp.choose<Thermostat>("tcoupl", {{"no", none},
                                                          {"Berendsen", berendsen},
                                                          {"yes", berendsen},
                                                          {"v-rescale", v_rescale},
                                                          {"Nose-Hoover", nose_hoover}});
    if (thermostat.method == none) return thermostat;
    thermostat.baths = read_baths(mdp, thermostat.method);
    const std::optional<int> interval = read_interval(mdp, "nsttcouple");
    thermostat.interval_is_open = !interval;
    thermostat.interval = interval.value_or(
        choose_coupling_interval(shortest_coupling_time(thermostat), settings.time_step,
                                 couplings_needed(thermostat.method)));
    if (thermostat.method == nose_hoover && settings.integrator == Integrator::velocity_verlet) {
        thermostat.chain_length = mdp.integer("nh-chain-length", positive);
    }
    return thermostat;
}

/// As in GROMACS, values beyond those that pcoupltype needs are ignored.
Matrix3 read_tensor(const Mdp& mdp, std::string_view name, BoxCoupling coupling, Range range) {
    const std::vector<double> v = mdp.numbers(name, range);
    const int needed = coupling == BoxCoupling::isotropic     ? 1
                       : coupling == BoxCoupling::anisotropic ? 6
                                                              : 2;
    if (size_of(v) < needed) {
        mdp.reject(name, format("{} pressure coupling needs {} value{}", mdp.keyword("pcoupltype"),
                                needed, needed == 1 ? "" : "s"));
        return {};
    }
    if (needed == 6) return {{{v[0], v[3], v[4]}, {v[3], v[1], v[5]}, {v[4], v[5], v[2]}}};
    return {{{v[0], 0, 0}, {0, v[0], 0}, {0, 0, v[needed - 1]}}};
}

void read_ensemble_temperature(const Mdp& mdp, BarostatSettings& barostat) {
    using enum EnsembleTemperature;
    constexpr std::string_view setting = "ensemble-temperature-setting";
    barostat.temperature_source = mdp.choose<EnsembleTemperature>(
        setting, {{"auto", of_all_baths}, {"variable", of_first_bath}, {"constant", constant}});
    if (mdp.keyword(setting) == "not-available")
        mdp.reject(setting, "C-rescale needs a temperature");
    if (barostat.temperature_source == constant) {
        barostat.constant_temperature = mdp.number("ensemble-temperature", not_negative);
    } else if (mdp.number("ensemble-temperature") >= 0) {
        mdp.problems().note(mdp.place("ensemble-temperature"),
                            "ensemble-temperature counts only with {} = constant", setting);
    }
}

BarostatSettings read_barostat(const Mdp& mdp, double time_step) {
    using enum Barostat;
    BarostatSettings barostat;
    barostat.method = mdp.choose<Barostat>("pcoupl", {{"no", none},
                                                      {"Berendsen", berendsen},
                                                      {"isotropic", berendsen},
                                                      {"C-rescale", c_rescale},
                                                      {"Parrinello-Rahman", parrinello_rahman}});
    if (barostat.method == none) return barostat;
    using enum BoxCoupling;
    barostat.coupling =
        mdp.choose<BoxCoupling>("pcoupltype", {{"isotropic", isotropic},
                                               {"semiisotropic", semi_isotropic},
                                               {"anisotropic", anisotropic},
                                               {"surface-tension", surface_tension}});
    barostat.coupling_time = mdp.number("tau-p", positive);
    if (!mdp.has("tau-p")) {
        mdp.problems().note(mdp.place("pcoupl"),
                            "tau-p is not set, so it is 1 ps; GROMACS takes 5 ps since 2024");
    }
    barostat.pressure = read_tensor(mdp, "ref-p", barostat.coupling, {});
    barostat.compressibility = read_tensor(mdp, "compressibility", barostat.coupling, not_negative);
    const std::optional<int> interval = read_interval(mdp, "nstpcouple");
    barostat.interval_is_open = !interval;
    barostat.interval = interval.value_or(choose_coupling_interval(
        barostat.coupling_time, time_step, couplings_needed(barostat.method)));
    if (barostat.method == c_rescale) read_ensemble_temperature(mdp, barostat);
    return barostat;
}

}  // namespace

void read_coupling(const Mdp& mdp, Settings& settings) {
    if (!settings.minimises()) {
        settings.thermostat = read_thermostat(mdp, settings);
        settings.barostat = read_barostat(mdp, settings.time_step);
    }
    using enum RestraintScaling;
    settings.barostat.restraint_scaling = mdp.choose<RestraintScaling>(
        "refcoord-scaling", {{"no", none}, {"all", all}, {"com", centre_of_mass}});
}

}  // namespace tessera::deck
