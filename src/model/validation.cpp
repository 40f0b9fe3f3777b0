#include "model/validation.h"

#include <algorithm>
#include <limits>
#include <numbers>
#include <set>

#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera {
namespace {

using Findings = std::vector<Finding>;

/// Of LINCS's expansion and iterations, and of a Nose-Hoover chain.
constexpr int longest_solver = 100;

void refuse_combinations(const Settings& settings, Findings& found) {
    const auto refuse_if = [&](bool condition, const char* option, const std::string& why) {
        if (condition) found.push_back({Severity::error, option, why});
    };
    const CoulombSettings& coulomb = settings.coulomb;
    const VanDerWaalsSettings& vdw = settings.van_der_waals;
    const ThermostatSettings& thermostat = settings.thermostat;
    const BarostatSettings& barostat = settings.barostat;

    refuse_if(vdw.cutoff > coulomb.cutoff, "rvdw", "it must not exceed rcoulomb");
    refuse_if(vdw.cutoff < coulomb.cutoff && coulomb.method != Electrostatics::pme, "rvdw",
              "it may be below rcoulomb only with coulombtype = PME");
    refuse_if(
        vdw.pme && vdw.modifier != Modifier::none && vdw.modifier != Modifier::potential_shift,
        "vdw-modifier", "vdwtype = PME takes only potential-shift or none");
    refuse_if(vdw.cutoff < coulomb.cutoff && vdw.pme, "rvdw",
              "it must equal rcoulomb with vdwtype = PME");
    refuse_if(settings.mesh.order < 4 || settings.mesh.order > 6, "pme-order",
              "Tessera supports orders 4 to 6");

    const std::string too_long = format("the limit is {}", longest_solver);
    refuse_if(settings.constraints.lincs_order > longest_solver, "lincs-order", too_long);
    refuse_if(settings.constraints.lincs_iterations > longest_solver, "lincs-iter", too_long);
    refuse_if(thermostat.chain_length > longest_solver, "nh-chain-length", too_long);

    refuse_if(settings.generate_velocities && settings.continuation, "gen-vel",
              "new velocities contradict continuation = yes");
    refuse_if(settings.motion_removal == MotionRemoval::angular && settings.periodic_molecules,
              "comm-mode", "periodic molecules have no rotation to remove");
    refuse_if(thermostat.method == Thermostat::nose_hoover &&
                  std::ranges::any_of(thermostat.baths,
                                      [](const HeatBath& bath) {
                                          return bath.coupling_time > 0 && bath.temperature == 0 &&
                                                 bath.annealing == Annealing::none;
                                      }),
              "ref-t", "Nose-Hoover needs temperatures above zero");

    const bool c_rescale = barostat.method == Barostat::c_rescale;
    refuse_if(c_rescale && barostat.coupling == BoxCoupling::anisotropic, "pcoupltype",
              "C-rescale is isotropic or semiisotropic");
    refuse_if(c_rescale && thermostat.method == Thermostat::none &&
                  settings.integrator != Integrator::langevin,
              "pcoupl", "it needs a temperature, from a thermostat or from integrator = sd");
}

struct Vibration {
    double period = std::numeric_limits<double>::max();
    const MoleculeType* molecule = nullptr;
    std::array<int, 2> atoms{};
};

std::set<std::pair<int, int>> rigid_pairs(const MoleculeType& type) {
    std::set<std::pair<int, int>> pairs;
    for (const Constraint& constraint : type.constraints) {
        pairs.insert(std::minmax(constraint.atoms[0], constraint.atoms[1]));
    }
    for (const Settle& settle : type.settles) {
        const int oxygen = settle.oxygen;
        pairs.insert({{oxygen, oxygen + 1}, {oxygen, oxygen + 2}, {oxygen + 1, oxygen + 2}});
    }
    return pairs;
}

/// The curvature of a bond's potential at its minimum.
double stiffness_of(const Term& term) {
    const auto& p = term.parameters;
    switch (term.kind) {
        case TermKind::harmonic_bond:
            return p[1];
        case TermKind::g96_bond:
            return 2 * p[1] * square(p[0]);
        case TermKind::morse_bond:
            return 2 * p[1] * square(p[2]);
        case TermKind::cubic_bond:
            return 2 * p[1];
        default:
            return 0;
    }
}

Vibration fastest_bond(const System& system) {
    Vibration fastest;
    for (const MoleculeType& type : system.molecule_types) {
        const auto rigid = rigid_pairs(type);
        for (const Term& term : type.terms) {
            const double stiffness = stiffness_of(term);
            if (stiffness <= 0) continue;
            const std::array atoms{term.atoms[0], term.atoms[1]};
            const double first = type.atoms[atoms[0]].mass;
            const double second = type.atoms[atoms[1]].mass;
            if (first <= 0 || second <= 0 || rigid.contains(std::minmax(atoms[0], atoms[1])))
                continue;
            const double reduced_mass = first * second / (first + second);
            const double period = 2 * std::numbers::pi * std::sqrt(reduced_mass / stiffness);
            if (period < fastest.period) fastest = {period, &type, atoms};
        }
    }
    return fastest;
}

void check_cutoffs(const Settings& settings, const Box& box, Findings& found) {
    const auto check = [&](const char* option, double radius) {
        if (radius < box.longest_cutoff()) return;
        found.push_back({Severity::error, option,
                         format("the cut-off must be below half the box, which allows {:.4g} nm",
                                box.longest_cutoff())});
    };
    check("rcoulomb", settings.coulomb.cutoff);
    check("rvdw", settings.van_der_waals.cutoff);
    if (settings.pair_list.drift_tolerance < 0) check("rlist", settings.pair_list.radius);
}

void check_time_step(const System& system, const Settings& settings, Findings& found) {
    constexpr int fewest_steps_per_period = 5;  // as in grompp
    if (settings.minimises()) return;
    const auto [period, molecule, atoms] = fastest_bond(system);
    if (!molecule || period >= fewest_steps_per_period * settings.time_step) return;
    found.push_back(
        {Severity::warning, "dt",
         format("the time step dt = {} is too long for the bond between atoms {} ({}) and {} ({}) "
                "of {}, "
                "whose period of {:.2g} ps needs {} steps; shorten dt or constrain the bond",
                settings.time_step, atoms[0] + 1, molecule->atoms[atoms[0]].name, atoms[1] + 1,
                molecule->atoms[atoms[1]].name, molecule->name, period, fewest_steps_per_period)});
}

void check_net_charge(const System& system, const Settings& settings, Findings& found) {
    constexpr double rounding = 0.01;
    double charge = 0;
    for (const MoleculeBlock& block : system.blocks) {
        for (const Atom& atom : system.molecule_types[block.type].atoms)
            charge += block.count * atom.charge;
    }
    if (std::abs(charge) < rounding) return;
    const bool has_background = settings.coulomb.method == Electrostatics::pme;
    found.push_back(
        {Severity::note, "",
         format("the system has a net charge of {:.4g}{}", charge,
                has_background ? ", which PME offsets with a uniform background" : "")});
}

void check_restraints(const System& system, const BarostatSettings& barostat, Findings& found) {
    if (system.restraint_positions.empty() || barostat.method == Barostat::none ||
        barostat.restraint_scaling != RestraintScaling::none)
        return;
    found.push_back({Severity::note, "pcoupl",
                     "the restraint positions do not follow the box; "
                     "refcoord-scaling = com would make them"});
}

}  // namespace

std::vector<Finding> validate(const System& system, const Settings& settings,
                              const std::optional<Box>& box) {
    Findings found;
    refuse_combinations(settings, found);
    check_time_step(system, settings, found);
    check_net_charge(system, settings, found);
    check_restraints(system, settings.barostat, found);
    if (box) check_cutoffs(settings, *box, found);
    return found;
}

}  // namespace tessera
