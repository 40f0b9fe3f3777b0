#include <algorithm>

#include "deck/limits.h"
#include "deck/run_settings.h"
#include "deck/slab_settings.h"

namespace tessera::deck {
namespace {

Modifier read_modifier(const Mdp& mdp, std::string_view name) {
    using enum Modifier;
    return mdp.choose<Modifier>(name, {{"potential-shift", potential_shift},
                                       {"none", none},
                                       {"potential-switch", potential_switch},
                                       {"force-switch", force_switch}});
}

double read_ewald_tolerance(const Mdp& mdp, std::string_view name) {
    const double tolerance = mdp.number(name, positive);
    if (tolerance >= 1) mdp.reject(name, "it must be below 1");
    return tolerance;
}

void read_reaction_field(const Mdp& mdp, CoulombSettings& coulomb) {
    if (mdp.keyword("coulombtype") == "reaction-field-zero") {
        if (to_number(mdp.text("epsilon-rf")) == 0.0) return;
        return mdp.problems().note(mdp.place("epsilon-rf"),
                                   "reaction-field-zero takes epsilon-rf to be infinite");
    }
    coulomb.epsilon_rf = mdp.number("epsilon-rf", not_negative);
    if (coulomb.epsilon_rf == 1 && coulomb.epsilon_r != 1) {
        std::swap(coulomb.epsilon_r, coulomb.epsilon_rf);
        mdp.problems().warning(mdp.place("epsilon-rf"),
                               "as in GROMACS, epsilon-r = {} with epsilon-rf = 1 is taken for "
                               "the old form of a reaction field, and the two are exchanged",
                               coulomb.epsilon_rf);
    }
    if (coulomb.epsilon_r == 0 ||
        (coulomb.epsilon_rf != 0 && coulomb.epsilon_rf < coulomb.epsilon_r)) {
        mdp.reject("epsilon-rf", "a reaction field needs it to be at least epsilon-r");
    }
}

CoulombSettings read_coulomb(const Mdp& mdp) {
    using enum Electrostatics;
    CoulombSettings coulomb;
    coulomb.method =
        mdp.choose<Electrostatics>("coulombtype", {{"cut-off", cutoff},
                                                   {"reaction-field", reaction_field},
                                                   {"reaction-field-zero", reaction_field},
                                                   {"PME", pme},
                                                   {"PME-switch", pme}});
    if (mdp.keyword("coulombtype") == "PME-switch") {
        mdp.problems().note(mdp.place("coulombtype"),
                            "as in GROMACS's Verlet scheme, PME-switch is PME without a switch");
    }
    coulomb.modifier = read_modifier(mdp, "coulomb-modifier");
    coulomb.cutoff = mdp.number("rcoulomb", positive);
    coulomb.epsilon_r = mdp.number("epsilon-r", not_negative);
    if (coulomb.method == reaction_field) read_reaction_field(mdp, coulomb);
    if (coulomb.method == pme) {
        coulomb.ewald_tolerance = read_ewald_tolerance(mdp, "ewald-rtol");
        if (mdp.number("epsilon-surface") != 0) {
            mdp.reject("epsilon-surface", "Tessera does not support the surface dipole correction");
        }
    }
    return coulomb;
}

bool is_switch(Modifier modifier) {
    return modifier == Modifier::potential_switch || modifier == Modifier::force_switch;
}

VanDerWaalsSettings read_van_der_waals(const Mdp& mdp) {
    VanDerWaalsSettings vdw;
    const std::string_view type = mdp.keyword("vdwtype");
    vdw.pme = type == "PME";
    vdw.modifier = read_modifier(mdp, "vdw-modifier");
    vdw.cutoff = mdp.number("rvdw", positive);
    if (type == "shift" || type == "switch") {
        const auto implied = type == "shift" ? Modifier::force_switch : Modifier::potential_switch;
        if (is_switch(vdw.modifier) && vdw.modifier != implied) {
            mdp.reject("vdw-modifier", format("it contradicts vdwtype = {}", type));
        }
        vdw.modifier = implied;
    }
    if (is_switch(vdw.modifier)) {
        vdw.switch_start = mdp.number("rvdw-switch", not_negative);
        if (vdw.switch_start >= vdw.cutoff) mdp.reject("rvdw-switch", "it must be below rvdw");
    }
    if (vdw.pme) {
        vdw.ewald_tolerance = read_ewald_tolerance(mdp, "ewald-rtol-lj");
        mdp.keyword("lj-pme-comb-rule");
    }
    using enum DispersionCorrection;
    vdw.dispersion_correction =
        mdp.choose<DispersionCorrection>("DispCorr", {{"no", none},
                                                      {"Ener", energy},
                                                      {"EnerPres", energy_and_pressure},
                                                      {"AllEner", all_energy},
                                                      {"AllEnerPres", all_energy_and_pressure}});
    return vdw;
}

PairListSettings read_pair_list(const Mdp& mdp, double cutoff) {
    mdp.keyword("cutoff-scheme");
    PairListSettings list;
    list.drift_tolerance = mdp.number("verlet-buffer-tolerance");
    list.pressure_tolerance = mdp.number("verlet-buffer-pressure-tolerance");
    list.interval = mdp.integer("nstlist", positive);
    list.radius = list.drift_tolerance < 0 ? mdp.number("rlist") : cutoff;
    for (const char* name : {"verlet-buffer-tolerance", "verlet-buffer-pressure-tolerance"}) {
        if (mdp.number(name) == 0) mdp.reject(name, "it must be positive, or -1 for none");
    }
    if (list.radius < cutoff) mdp.reject("rlist", "it must be at least rcoulomb and rvdw");
    return list;
}

ElectricField read_field(const Mdp& mdp, std::string_view name) {
    const std::vector<double> values = mdp.numbers(name);
    if (values.size() != 4) {
        mdp.reject(name, "it takes four numbers: amplitude, frequency, peak time and width");
        return {};
    }
    ElectricField field{values[0], values[1], values[2], values[3]};
    if (field.width < 0) mdp.reject(name, "the pulse's width cannot be negative");
    if (field.width == 0) field.peak_time = 0;  // GROMACS does not shift a steady wave
    return field;
}

/// The smallest of GROMACS's PME grid sizes that is at least `points`.
int grid_size_from(int points) {
    for (const int size : {6, 8, 10, 12, 14, 16, 20, 24, 25, 28, 32, 36, 40, 42, 44}) {
        if (size >= points) return size;
    }
    for (int doubling = 1;; doubling *= 2) {
        for (const int base : {48, 50, 52, 54, 56, 60, 64, 70, 72, 75, 80, 81, 84}) {
            const int size = base * doubling;
            if (size >= points && size % 4 == 0 && size != 140) return size;
        }
    }
}

}  // namespace

void read_nonbonded(const Mdp& mdp, Settings& settings) {
    settings.coulomb = read_coulomb(mdp);
    settings.van_der_waals = read_van_der_waals(mdp);
    settings.pair_list = read_pair_list(mdp, settings.longest_cutoff());
    if (settings.uses_mesh()) settings.mesh.order = mdp.integer("pme-order");
    settings.slab = read_slab(mdp, settings);
    settings.electric_field = {read_field(mdp, "electric-field-x"),
                               read_field(mdp, "electric-field-y"),
                               read_field(mdp, "electric-field-z")};
}

std::array<int, 3> choose_grid(const Mdp& mdp, const Box& box, int order) {
    constexpr std::array names = {"fourier-nx", "fourier-ny", "fourier-nz"};
    const Vec3 lengths{length(box.a), length(box.b), length(box.c)};
    const int fewest = 2 * (std::clamp(order, 4, 6) - 1);
    const auto is_set = [&](const char* name) { return mdp.integer(name, not_negative) > 0; };
    if (std::ranges::any_of(names, is_set) && !std::ranges::all_of(names, is_set)) {
        mdp.problems().note(mdp.place(*std::ranges::find_if(names, is_set)),
                            "the grid is set along some box vectors only, and follows "
                            "fourierspacing along the others");
    }
    std::array<int, 3> grid{};
    for (int axis = 0; axis < 3; ++axis) {
        grid[axis] = mdp.integer(names[axis], not_negative);
        if (grid[axis] == 0) {
            const double points = lengths[axis] / mdp.number("fourierspacing", positive) + 0.999;
            if (points <= limits::grid_points) {
                grid[axis] = grid_size_from(std::max(static_cast<int>(points), fewest));
            } else {
                mdp.reject("fourierspacing", format("the grid would exceed the limit of {} points "
                                                    "along a box vector",
                                                    limits::grid_points));
            }
        } else if (grid[axis] < fewest || grid[axis] > limits::grid_points) {
            mdp.reject(names[axis],
                       format("it must be from {} to {}", fewest, limits::grid_points));
        }
    }
    return grid;
}

}  // namespace tessera::deck
