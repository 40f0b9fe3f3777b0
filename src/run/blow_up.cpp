#include "run/blow_up.h"

#include <algorithm>

#include "output/atom_names.h"
#include "reference/force_field.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::run {
namespace {

constexpr int most_atoms_named = 6;

// kJ/mol/nm. In a protein at room temperature the largest force is about 5000.
constexpr double strained_force = 2e4;

// A system that has survived this many steps did not start badly.
constexpr std::int64_t settling_steps = 1000;

std::string list_atoms(const System& system, const std::vector<int>& atoms) {
    std::string text;
    for (int index = 0; index < std::min(size_of(atoms), most_atoms_named); ++index) {
        text += (index > 0 ? ", " : "") + output::describe_atom(system, atoms[index]);
    }
    if (size_of(atoms) > most_atoms_named)
        text += format(" and {} more", size_of(atoms) - most_atoms_named);
    return text;
}

const char* symptom(BlowUp::Cause cause) {
    if (cause == BlowUp::Cause::runaway_atom) return "an atom moved impossibly far in one step";
    if (cause == BlowUp::Cause::constraint_failure) return "a constraint could not be satisfied";
    return "a force, a position or an energy is not finite";
}

/// NaN ranks above every number.
double severity(double force) {
    return std::isnan(force) ? HUGE_VAL : force;
}

/// The atoms that a blow-up names may be only its victims, so the hardest pushed one is asked too.
reference::StrongestForce find_culprit(const System& system, const Settings& settings,
                                       const BlowUp& blow_up) {
    reference::ForceField field(system, settings);
    const std::vector<Vec3> forces = field.compute(blow_up.last_good).forces;
    const auto hardest = std::ranges::max_element(
        forces, {}, [](const Vec3& force) { return severity(length(force)); });
    std::vector<int> suspects = blow_up.atoms;
    suspects.resize(std::min(size_of(suspects), most_atoms_named));
    suspects.push_back(static_cast<int>(hardest - forces.begin()));

    reference::StrongestForce culprit;
    for (const int atom : suspects) {
        reference::StrongestForce found = field.strongest_force_on(atom, blow_up.last_good);
        if (severity(found.force) > severity(culprit.force)) culprit = std::move(found);
    }
    return culprit;
}

std::string describe_force(const System& system, const State& state,
                           const reference::StrongestForce& force) {
    std::string text = format("{}, {:.3g} kJ/mol/nm, on {}", force.term, force.force,
                              list_atoms(system, force.atoms));
    if (force.atoms.size() != 2) return text;
    const Vec3 separation = state.positions[force.atoms[0]] - state.positions[force.atoms[1]];
    return text +
           format(", which are {:.4f} nm apart", length(state.box.nearest_image(separation)));
}

std::string likely_cause(const Settings& settings, const BlowUp& blow_up,
                         const reference::StrongestForce& culprit) {
    const bool overlap = culprit.term == energy_term::lj_short_range ||
                         culprit.term == energy_term::coulomb_short_range;
    const bool restraint = culprit.term == shape_of(TermKind::position_restraint).energy ||
                           culprit.term == shape_of(TermKind::flat_bottomed_restraint).energy;
    const bool strained = severity(culprit.force) > strained_force;
    const bool early = blow_up.step - settings.first_step < settling_steps;

    if (settings.minimises())
        return "atoms lie on top of each other, or a parameter is far out of range.";
    if (strained && restraint)
        return "the positions to restrain to (-r) are far from the structure.";
    if (strained && culprit.term == energy_term::pull) {
        return "a pull coordinate is far from its reference. Check pull-coordN-init, -start and "
               "-k.";
    }
    if (strained && blow_up.last_good.step == settings.first_step) {
        return overlap ? "atoms overlap in the starting structure. Minimise it first (integrator = "
                         "steep)."
                       : "the starting structure does not fit this term. Check its parameters and "
                         "the order of the atoms, and minimise first (integrator = steep).";
    }
    std::string cause =
        format("the time step of {} ps is too long for these forces", settings.time_step);
    if (!early) return cause + ", or the parameters of these atoms are unsound.";
    cause +=
        ", or the system is far from equilibrium. Minimise it, and equilibrate with a shorter step";
    return cause + (settings.box_moves() ? " and at constant volume." : ".");
}

}  // namespace

std::string explain(const System& system, const Settings& settings, const BlowUp& blow_up) {
    if (blow_up.cause == BlowUp::Cause::beyond_cutoff) {
        return format("{}\n  To go on with other settings, give the checkpoint to -t.",
                      blow_up.what());
    }
    if (blow_up.cause == BlowUp::Cause::no_potential)
        return format("{}\n  Atom: {}", blow_up.what(), list_atoms(system, blow_up.atoms));
    std::string text = format("the run blew up at step {}", blow_up.step);
    if (!settings.minimises()) text += format(" ({:.6g} ps)", settings.time_at(blow_up.step));
    text += format(": {}", symptom(blow_up.cause));
    if (!blow_up.atoms.empty()) text += "\n  Atoms: " + list_atoms(system, blow_up.atoms);

    reference::StrongestForce culprit;
    if (size_of(blow_up.last_good.positions) == system.atom_count()) {
        culprit = find_culprit(system, settings, blow_up);
    }
    if (!culprit.atoms.empty()) {
        text += format("\n  Largest force at step {}: {}", blow_up.last_good.step,
                       describe_force(system, blow_up.last_good, culprit));
    }
    return text + "\n  Likely cause: " + likely_cause(settings, blow_up, culprit);
}

}  // namespace tessera::run
