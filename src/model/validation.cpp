#include "model/validation.h"

#include <cmath>

#include "model/driving.h"
#include "model/excluded_pairs.h"
#include "model/sites.h"
#include "model/validation_of_coupling.h"
#include "model/validation_of_free_energy.h"
#include "model/validation_of_images.h"
#include "model/validation_of_molecules.h"
#include "model/validation_of_slab.h"
#include "support/format.h"

namespace tessera {
namespace {

/// Of LINCS's expansion and iterations, and of a Nose-Hoover chain.
constexpr int longest_solver = 100;

void refuse_combinations(const Settings& settings, Findings& found) {
    const auto refuse_if = [&](bool condition, const char* option, const std::string& why) {
        if (condition) found.push_back({Severity::error, option, why});
    };
    const CoulombSettings& coulomb = settings.coulomb;
    const VanDerWaalsSettings& vdw = settings.van_der_waals;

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
    refuse_if(settings.thermostat.chain_length > longest_solver, "nh-chain-length", too_long);

    refuse_if(settings.generate_velocities && settings.continuation, "gen-vel",
              "new velocities contradict continuation = yes");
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

void check_pair_potentials(const Settings& settings, Findings& found) {
    const CoulombSettings& coulomb = settings.coulomb;
    if (coulomb.method == Electrostatics::pme && coulomb.epsilon_r == 0) {
        found.push_back({Severity::note, "epsilon-r",
                         "epsilon-r = 0 turns electrostatics off, so PME computes only zeros"});
    }
    if (coulomb.method == Electrostatics::reaction_field &&
        coulomb.epsilon_rf == coulomb.epsilon_r) {
        found.push_back({Severity::note, "epsilon-rf",
                         "epsilon-rf equals epsilon-r, so there is no reaction field"});
    }
    const VanDerWaalsSettings& vdw = settings.van_der_waals;
    const bool switches =
        vdw.modifier == Modifier::potential_switch || vdw.modifier == Modifier::force_switch;
    if (vdw.modifier == Modifier::potential_switch && vdw.switch_start == 0) {
        found.push_back({Severity::warning, "rvdw-switch",
                         "with rvdw-switch = 0 the switch weakens the Lennard-Jones potential at "
                         "every distance; set it a little below rvdw"});
    } else if (switches && vdw.switch_start < vdw.cutoff / 2) {
        found.push_back({Severity::note, "rvdw-switch",
                         format("with rvdw-switch = {} the switch changes more than half of the "
                                "Lennard-Jones range",
                                vdw.switch_start)});
    }
}

void check_net_charge(const System& system, const Settings& settings, Findings& found) {
    constexpr double rounding = 0.01;
    double charge = 0, charge_in_b = 0;
    for (const MoleculeBlock& block : system.blocks) {
        for (const Atom& atom : system.molecule_types[block.type].atoms) {
            charge += block.count * atom.charge;
            charge_in_b += block.count * atom.state_b().charge;
        }
    }
    if (std::abs(charge_in_b - charge) >= rounding) {
        found.push_back({Severity::note, "",
                         format("the net charge changes by {:.4g} from state A to B, so the free "
                                "energy depends on the size of the box",
                                charge_in_b - charge)});
    }
    if (std::abs(charge) < rounding) return;
    const bool has_background = settings.coulomb.method == Electrostatics::pme;
    found.push_back(
        {Severity::note, "",
         format("the system has a net charge of {:.4g}{}", charge,
                has_background ? ", which PME offsets with a uniform background" : "")});
}

void check_exclusions(const System& system, const Settings& settings, const Box& box,
                      std::span<const Vec3> positions, Findings& found) {
    constexpr double close_to_cutoff = 0.9;  // as in grompp
    const auto stretched = most_stretched_exclusion(system, settings, box, positions);
    if (!stretched || !(stretched->distance > close_to_cutoff * stretched->pair.cutoff)) return;
    const char* option = settings.van_der_waals.pme ? "rvdw" : "rcoulomb";
    const std::string pair = describe(system, *stretched);
    if (!stretched->is_beyond_cutoff()) return found.push_back({Severity::note, option, pair});
    if (!settings.minimises()) return found.push_back({Severity::error, option, pair});
    found.push_back(
        {Severity::warning, option, pair + "; the forces are wrong until they come closer"});
}

}  // namespace

Findings validate(const System& system, const Settings& settings, const std::optional<Box>& box) {
    Findings found;
    refuse_combinations(settings, found);
    validate_coupling(system, settings, box, found);
    validate_driving(system, settings, box, found);
    validate_molecules(system, settings, found);
    validate_free_energy(system, settings, found);
    validate_slab(system, settings, found);
    check_pair_potentials(settings, found);
    check_net_charge(system, settings, found);
    if (box) check_cutoffs(settings, *box, found);
    return found;
}

Findings validate_positions(const System& system, const Settings& settings, const Box& box,
                            std::vector<Vec3> positions) {
    Findings found;
    if (!settings.uses_mesh() && !settings.slab.has_walls && !settings.free_energy.is_on)
        return found;
    construct_sites(system, box, positions);
    validate_heights(system, settings.slab, box, positions, found);
    if (!found.empty()) return found;
    check_exclusions(system, settings, box, positions, found);
    validate_perturbed_images(system, settings, box, positions, found);
    return found;
}

}  // namespace tessera
