// Each struct of settings is taken apart by a structured binding, which stops compiling when the
// struct gains a field. Name the new field there, and list it as fixed or as free to change.
#include "output/settings_list.h"

#include "deck/text.h"
#include "model/coupling_rules.h"
#include "output/digest.h"
#include "support/format.h"

namespace tessera::output {
namespace {

std::string numbers(const std::vector<double>& values) {
    std::string text;
    for (const double value : values)
        text += format("{}{:.9g}", text.empty() ? "" : " ", value + 0.0);
    return text;
}

template <class... Numbers>
std::string number(Numbers... values) {
    return numbers({static_cast<double>(values)...});
}

/// In the order of the mdp: xx yy zz xy xz yz.
std::string tensor(const Matrix3& m) {
    return number(m[0].x, m[1].y, m[2].z, m[0].y, m[0].z, m[1].z);
}

template <class Enumeration>
std::string keyword(Enumeration value, const std::vector<const char*>& names) {
    return names.at(static_cast<int>(value));
}

std::string keyword(Modifier modifier) {
    return keyword(modifier, {"none", "potential-shift", "potential-switch", "force-switch"});
}

std::string yes_or_no(bool value) {
    return value ? "yes" : "no";
}

std::string seed_text(const std::optional<std::uint64_t>& seed) {
    return seed ? std::to_string(*seed) : "-1";
}

struct List {
    void fixed(const std::string& name, const std::string& value) { fixed_if(true, name, value); }
    void free(const std::string& name, const std::string& value) { fixed_if(false, name, value); }

    /// For a setting that only some runs use.
    void fixed_if(bool matters, const std::string& name, const std::string& value) {
        settings.push_back({name, value, matters ? OnResume::fixed : OnResume::may_change});
    }

    std::vector<ListedSetting> settings;
};

void add(List& list, const std::optional<VelocityGeneration>& generation) {
    list.free("gen-vel", yes_or_no(generation.has_value()));
    if (!generation) return;
    const auto& [temperature, seed] = *generation;
    list.free("gen-temp", number(temperature));
    list.free("gen-seed", seed_text(seed));
}

void add(List& list, const CoulombSettings& coulomb) {
    const auto& [method, modifier, cutoff, epsilon_r, epsilon_rf, ewald_tolerance] = coulomb;
    list.fixed("coulombtype", keyword(method, {"cut-off", "reaction-field", "PME"}));
    list.fixed("coulomb-modifier", keyword(modifier));
    list.fixed("rcoulomb", number(cutoff));
    list.fixed("epsilon-r", number(epsilon_r));
    list.fixed("epsilon-rf", number(epsilon_rf));
    list.fixed("ewald-rtol", number(ewald_tolerance));
}

void add(List& list, const VanDerWaalsSettings& van_der_waals) {
    const auto& [pme, modifier, cutoff, switch_start, ewald_tolerance, correction] = van_der_waals;
    list.fixed("vdwtype", pme ? "PME" : "cut-off");
    list.fixed("vdw-modifier", keyword(modifier));
    list.fixed("rvdw", number(cutoff));
    list.fixed("rvdw-switch", number(switch_start));
    list.fixed("ewald-rtol-lj", number(ewald_tolerance));
    list.fixed("DispCorr",
               keyword(correction, {"no", "Ener", "EnerPres", "AllEner", "AllEnerPres"}));
}

void add(List& list, const MeshSettings& mesh) {
    const auto& [grid, order, splitting_bandwidth, window_bandwidth] = mesh;  // zeros in a deck
    list.fixed("the PME grid", number(grid[0], grid[1], grid[2]));
    list.fixed("pme-order", number(order));
}

void add(List& list, const SlabSettings& slab) {
    const auto& [has_walls, potential, densities, linear_below, mesh_stretch, corrects_dipole] =
        slab;
    if (corrects_dipole) list.fixed("ewald-geometry", "3dc");
    if (!has_walls) return;
    list.fixed("pbc", "xy");
    list.fixed("nwall", "2");
    list.fixed("wall-type", keyword(potential, {"9-3", "10-4", "12-6"}));
    list.fixed("wall-density", number(densities[0], densities[1]));
    list.fixed("wall-r-linpot", number(linear_below));
    list.fixed("wall-ewald-zfac", number(mesh_stretch));
}

void add(List& list, const std::array<ElectricField, 3>& fields) {
    for (int axis = 0; axis < 3; ++axis) {
        const auto& [amplitude, frequency, peak_time, width] = fields[axis];
        list.fixed(format("electric-field-{}", "xyz"[axis]),
                   number(amplitude, frequency, peak_time, width));
    }
}

void add(List& list, const PairListSettings& pair_list) {
    const auto& [drift_tolerance, pressure_tolerance, radius, interval] = pair_list;
    const bool engine_chooses = drift_tolerance >= 0;
    list.fixed("verlet-buffer-tolerance", number(drift_tolerance));
    list.fixed_if(engine_chooses, "verlet-buffer-pressure-tolerance", number(pressure_tolerance));
    list.fixed_if(!engine_chooses, "rlist", number(radius));
    list.fixed_if(!engine_chooses, "nstlist", number(interval));
}

void add(List& list, const ConstraintSettings& constraints) {
    const auto& [order, iterations, warning_angle, shake_tolerance] = constraints;
    list.fixed("lincs-order", number(order));
    list.fixed("lincs-iter", number(iterations));
    list.free("lincs-warnangle", number(warning_angle));  // can stop a run, but moves no atom
    list.fixed("shake-tol", number(shake_tolerance.value_or(0)));
}

void add(List& list, const ThermostatSettings& thermostat) {
    const auto& [method, interval, chain_length, baths, interval_is_open] = thermostat;
    std::vector<double> temperatures, coupling_times;
    Digest schedules;
    for (const auto& [temperature, coupling_time, annealing, times, targets] : baths) {
        temperatures.push_back(temperature);
        coupling_times.push_back(coupling_time);
        schedules.add(keyword(annealing, {"no", "single", "periodic"}), times, targets);
    }
    list.fixed("tcoupl", keyword(method, {"no", "Berendsen", "v-rescale", "Nose-Hoover"}));
    list.fixed("nsttcouple", number(interval));
    list.fixed("nh-chain-length", number(chain_length));
    list.fixed("ref-t", numbers(temperatures));
    list.fixed("tau-t", numbers(coupling_times));
    list.fixed("annealing", schedules.text());
}

void add(List& list, const BarostatSettings& barostat, const ThermostatSettings& thermostat) {
    const auto& [method, coupling, interval, coupling_time, pressure, compressibility,
                 restraint_scaling, temperature_source, constant_temperature, interval_is_open] =
        barostat;
    list.fixed("pcoupl", keyword(method, {"no", "Berendsen", "C-rescale", "Parrinello-Rahman"}));
    list.fixed("pcoupltype",
               keyword(coupling, {"isotropic", "semiisotropic", "anisotropic", "surface-tension"}));
    list.fixed("nstpcouple", number(interval));
    list.fixed("tau-p", number(coupling_time));
    list.fixed("ref-p", tensor(pressure));
    list.fixed("compressibility", tensor(compressibility));
    list.fixed("refcoord-scaling", keyword(restraint_scaling, {"no", "all", "com"}));
    if (method != Barostat::c_rescale) return;

    // A temperature that follows from the baths is fixed by their settings.
    list.free("ensemble-temperature-setting",
              keyword(temperature_source, {"auto", "variable", "constant"}));
    if (temperature_source != EnsembleTemperature::constant) return;
    list.fixed_if(!is_ensemble_bath_at(thermostat, constant_temperature), "ensemble-temperature",
                  number(constant_temperature));
}

void add(List& list, const DrivingSettings& driving) {
    const auto& [accelerations, cosine_acceleration, rates, starts_flow, scales_atoms] = driving;
    std::vector<double> components;
    for (const Vec3& vector : accelerations)
        components.insert(components.end(), {vector.x, vector.y, vector.z});
    if (!components.empty()) list.fixed("accelerate", numbers(components));
    if (cosine_acceleration != 0) list.fixed("cos-acceleration", number(cosine_acceleration));
    if (!driving.deforms()) return;
    list.fixed("deform",
               number(rates[0].x, rates[1].y, rates[2].z, rates[1].x, rates[2].x, rates[2].y));
    list.free("deform-init-flow", yes_or_no(starts_flow));
    list.fixed("what deform does to atoms", scales_atoms ? "scaling" : "flow");
}

void add(List& list, const MinimiserSettings& minimiser, bool minimises) {
    const auto& [force_tolerance, first_step, steepest_interval] = minimiser;
    list.fixed_if(minimises, "emtol", number(force_tolerance));
    list.fixed_if(minimises, "emstep", number(first_step));
    list.fixed_if(minimises, "nstcgsteep", number(steepest_interval));
}

void add(List& list, const OutputSettings& intervals) {
    const auto& [log, measure, energy, positions, velocities, forces, compressed, precision,
                 prints_chains] = intervals;
    list.free("nstlog", number(log));
    list.fixed("nstcalcenergy", number(measure));
    list.fixed("nstenergy", number(energy));
    list.fixed("nstxout", number(positions));
    list.fixed("nstvout", number(velocities));
    list.fixed("nstfout", number(forces));
    list.fixed("nstxout-compressed", number(compressed));
    list.fixed("compressed-x-precision", number(precision));
    list.free("print-nose-hoover-chain-variables", yes_or_no(prints_chains));
}

// A coordinate's `start` follows from the first positions, and the operations from the expressions.
void add(List& list, const PullCoordinate& coordinate, const std::string& name) {
    const auto& [type, geometry, groups, axes, origin, direction, reference, rate, k, k_in_state_b,
                 adds_start, start, expression] = coordinate;
    list.fixed(name + "-type", std::string(deck::split(pull_type_keywords).at(type)));
    list.fixed(name + "-geometry", std::string(deck::split(pull_geometry_keywords).at(geometry)));
    if (geometry == PULL_TRANSFORMATION) {
        list.fixed(name + "-expression", expression);
    } else {
        list.fixed(name + "-groups", numbers({groups.begin(), groups.end()}));
    }
    list.fixed(name + "-dim", number(axes.x, axes.y, axes.z));
    list.fixed(name + "-origin", number(origin.x, origin.y, origin.z));
    list.fixed(name + "-vec", number(direction.x, direction.y, direction.z));
    list.fixed(name + "-start", yes_or_no(adds_start));
    list.fixed(name + "-init", number(reference * coordinate.user_units()));
    list.fixed(name + "-rate", number(rate * coordinate.user_units()));
    list.fixed(name + "-k", number(k));
    if (k_in_state_b) list.fixed(name + "-kB", number(*k_in_state_b));
}

void add(List& list, const PullSettings& pull) {
    const auto& [groups, coordinates, operations, cylinder_radius, follows_centres, files,
                 tolerance] = pull;
    for (std::size_t index = 0; index < groups.size(); ++index) {
        const auto& [atoms, weights, reference_atom, names_reference_atom, has_cosine_weights] =
            groups[index];
        list.fixed(format("pull-group{}", index + 1), digest_of(atoms, weights, reference_atom));
        if (has_cosine_weights) list.fixed(format("pull-group{}-pbcatom", index + 1), "-1");
    }
    for (std::size_t index = 0; index < coordinates.size(); ++index)
        add(list, coordinates[index], format("pull-coord{}", index + 1));
    if (pull.has_constraints()) list.fixed("pull-constr-tol", number(tolerance));
    list.fixed("pull-cylinder-r", number(cylinder_radius));
    list.fixed("pull-pbc-ref-prev-step-com", yes_or_no(follows_centres));
    const auto& [values, forces, averages_values, averages_forces, centres, reference, components] =
        files;
    list.fixed("pull-nstxout", number(values));
    list.fixed("pull-nstfout", number(forces));
    list.fixed("pull-xout-average", yes_or_no(averages_values));
    list.fixed("pull-fout-average", yes_or_no(averages_forces));
    list.fixed("pull-print-com", yes_or_no(centres));
    list.fixed("pull-print-ref-value", yes_or_no(reference));
    list.fixed("pull-print-components", yes_or_no(components));
}

void add(List& list, const SoftCore& core) {
    const auto& [form, coulomb, sigma, least_sigma, alpha, power, lj_scale, coulomb_scale] = core;
    list.fixed("sc-function", keyword(form, {"none", "beutler", "gapsys"}));
    if (form == SoftCore::Form::beutler) {  // the least sigma follows from these
        list.fixed("sc-alpha", number(alpha));
        list.fixed("sc-power", number(power));
        list.fixed("sc-sigma", number(sigma));
        list.fixed("sc-coul", yes_or_no(coulomb));
    } else if (form == SoftCore::Form::gapsys) {
        list.fixed("sc-gapsys-scale-linpoint-lj", number(lj_scale));
        list.fixed("sc-gapsys-scale-linpoint-q", number(coulomb_scale));
        list.fixed("sc-gapsys-sigma-lj", number(sigma));
    }
}

// Histograms are refused.
void add(List& list, const FreeEnergySettings& free_energy) {
    const auto& [is_on, states, is_separate, state, lambda, lambda_per_step, soft_core, interval,
                 neighbours, writes_derivatives, has_dhdl_file, printed_energy, histogram_bins,
                 histogram_spacing] = free_energy;
    list.fixed("free-energy", yes_or_no(is_on));
    if (state) list.fixed("init-lambda-state", number(*state));
    if (lambda) list.fixed("init-lambda", number(*lambda));
    list.fixed("delta-lambda", number(lambda_per_step));
    for (int part = 0; part < lambda_part_count; ++part) {
        if (!is_separate[part] || states.empty()) continue;
        std::vector<double> values;
        for (const Lambdas& lambdas : states) values.push_back(lambdas.values[part]);
        list.fixed(format("{}-lambdas", lambda_part_names[part]), numbers(values));
    }
    add(list, soft_core);
    list.fixed("nstdhdl", number(interval));
    list.fixed("calc-lambda-neighbors", number(neighbours));
    list.fixed("dhdl-derivatives", yes_or_no(writes_derivatives));
    list.fixed("separate-dhdl-file", yes_or_no(has_dhdl_file));
    list.fixed("dhdl-print-energy", keyword(printed_energy, {"no", "total", "potential"}));
}

}  // namespace

std::vector<ListedSetting> list_settings(const Settings& settings) {
    const auto& [integrator, time_step, time_at_step_zero, first_step, steps, continuation,
                 periodic_molecules, reduced_units, seed, generate_velocities, coulomb,
                 van_der_waals, mesh, slab, electric_field, pair_list, constraints, thermostat,
                 barostat, driving, motion_removal, motion_removal_interval, minimiser, output,
                 pull, free_energy] = settings;
    List list;
    list.fixed("integrator", keyword(integrator, {"md", "md-vv", "sd", "steep", "cg"}));
    list.fixed("dt", number(time_step));
    list.fixed("tinit", number(time_at_step_zero));
    list.fixed("init-step", std::to_string(first_step));
    list.free("nsteps", std::to_string(steps));
    list.fixed("periodic-molecules", yes_or_no(periodic_molecules));
    list.free("reduced units", yes_or_no(reduced_units));  // changes only what is printed

    // These shape the start of a run; a resumed one has its state and seed from the checkpoint.
    list.free("continuation", yes_or_no(continuation));
    list.free("ld-seed", seed_text(seed));
    add(list, generate_velocities);

    add(list, coulomb);
    add(list, van_der_waals);
    add(list, mesh);
    add(list, slab);
    add(list, electric_field);
    add(list, pair_list);
    add(list, constraints);
    add(list, thermostat);
    add(list, barostat, thermostat);
    add(list, driving);
    list.fixed("comm-mode", keyword(motion_removal, {"none", "linear", "angular"}));
    list.fixed("nstcomm", number(motion_removal_interval));
    add(list, minimiser, settings.minimises());
    add(list, output);
    if (pull.is_on()) add(list, pull);
    if (free_energy.is_on) add(list, free_energy);
    return list.settings;
}

}  // namespace tessera::output
