#include "deck/run_settings.h"

#include <numeric>

namespace tessera::deck {
namespace {

std::optional<std::uint64_t> read_seed(const Mdp& mdp, std::string_view name) {
    const std::int64_t seed = mdp.long_integer(name);
    return seed == -1 ? std::nullopt : std::optional<std::uint64_t>(seed);
}

void read_run_control(const Mdp& mdp, Settings& settings) {
    using enum Integrator;
    settings.integrator = mdp.choose<Integrator>("integrator", {{"md", leap_frog},
                                                                {"md-vv", velocity_verlet},
                                                                {"sd", langevin},
                                                                {"steep", steepest_descent},
                                                                {"cg", conjugate_gradient}});
    settings.time_step = mdp.number("dt", settings.minimises() ? Range{} : positive);
    settings.time_at_step_zero = mdp.number("tinit");
    settings.first_step = mdp.long_integer("init-step", not_negative);
    settings.steps = mdp.long_integer("nsteps", from_minus_one);
    if (settings.steps > std::numeric_limits<std::int64_t>::max() - settings.first_step) {
        mdp.reject("nsteps", "the last step's number is too large");
    }
    settings.continuation = mdp.flag("continuation");
    settings.periodic_molecules = mdp.flag("periodic-molecules");
    settings.seed = read_seed(mdp, "ld-seed");
    if (settings.minimises()) {
        settings.minimiser = {mdp.number("emtol", not_negative), mdp.number("emstep", positive),
                              mdp.integer("nstcgsteep", not_negative)};
    } else if (mdp.flag("gen-vel")) {
        settings.generate_velocities = {mdp.number("gen-temp", not_negative),
                                        read_seed(mdp, "gen-seed")};
    }
}

void read_motion_removal(const Mdp& mdp, Settings& settings) {
    using enum MotionRemoval;
    const int interval = settings.minimises() ? 0 : mdp.integer("nstcomm", not_negative);
    settings.motion_removal =
        interval == 0
            ? none
            : mdp.choose<MotionRemoval>("comm-mode",
                                        {{"linear", linear}, {"angular", angular}, {"none", none}});
    settings.motion_removal_interval = settings.motion_removal == none ? 0 : interval;
}

ConstraintSettings read_constraints(const Mdp& mdp) {
    ConstraintSettings constraints;
    if (mdp.keyword("constraint-algorithm") == "SHAKE") {
        constraints.shake_tolerance = mdp.number("shake-tol", positive);
        mdp.problems().note(mdp.place("constraint-algorithm"),
                            "LINCS stands in for SHAKE, and is iterated to shake-tol = {}",
                            *constraints.shake_tolerance);
        return constraints;
    }
    constraints.lincs_order = mdp.integer("lincs-order", positive);
    constraints.lincs_iterations = mdp.integer("lincs-iter", not_negative);
    return constraints;
}

void raise_to_multiple(const Mdp& mdp, std::string_view name, int measure, int& interval) {
    if (measure == 0 || interval % measure == 0) return;
    const int shortfall = measure - interval % measure;
    if (interval > std::numeric_limits<int>::max() - shortfall) {
        return mdp.reject(name, "it must be a multiple of nstcalcenergy");
    }
    interval += shortfall;
    mdp.problems().note(mdp.place(name), "{} is raised to {}, a multiple of nstcalcenergy", name,
                        interval);
}

/// As in grompp, nstenergy and nstdhdl must be multiples of nstcalcenergy.
void align_energy_intervals(const Mdp& mdp, Settings& settings) {
    const int list_interval = settings.pair_list.interval;
    int& measure = settings.output.measure_interval;
    int& write = settings.output.energy_interval;
    int& dhdl = settings.free_energy.dhdl_interval;
    if (measure < 0) {
        measure =
            write > 0 && write < list_interval ? std::gcd(write, list_interval) : list_interval;
    } else {
        for (const int interval : {write, dhdl}) {
            if (interval > 0 && (measure > interval || measure == 0)) measure = interval;
        }
    }
    raise_to_multiple(mdp, "nstenergy", measure, write);
    raise_to_multiple(mdp, "nstdhdl", measure, dhdl);
}

OutputSettings read_output(const Mdp& mdp, const Settings& settings) {
    OutputSettings output;
    output.log_interval = mdp.integer("nstlog", not_negative);
    output.measure_interval = settings.minimises() ? 1 : mdp.integer("nstcalcenergy");
    output.energy_interval = mdp.integer("nstenergy", not_negative);
    output.position_interval = mdp.integer("nstxout", not_negative);
    output.velocity_interval = mdp.integer("nstvout", not_negative);
    output.force_interval = mdp.integer("nstfout", not_negative);
    output.compressed_interval = mdp.integer("nstxout-compressed", not_negative);
    if (output.compressed_interval > 0) {
        output.compressed_precision = mdp.number("compressed-x-precision", positive);
    }
    output.prints_chains = mdp.flag("print-nose-hoover-chain-variables");
    return output;
}

}  // namespace

Settings read_settings(const Mdp& mdp) {
    Settings settings;
    read_run_control(mdp, settings);
    read_motion_removal(mdp, settings);
    read_nonbonded(mdp, settings);
    read_coupling(mdp, settings);
    read_driving(mdp, settings);
    settings.constraints = read_constraints(mdp);
    settings.output = read_output(mdp, settings);
    settings.free_energy = read_free_energy(mdp);
    align_energy_intervals(mdp, settings);
    return settings;
}

}  // namespace tessera::deck
