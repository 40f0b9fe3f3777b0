#pragma once

#include <array>
#include <vector>

#include "model/pair_physics.h"
#include "model/system.h"

// The ordinary forces leave out all that depends on lambda: they see perturbed atoms with no charge
// and no Lennard-Jones type, and skip perturbed terms. The analytic corrections stay at state A.
namespace tessera {

/// Anything that the ordinary forces leave out, except the mesh and the pairs within the cut-off.
struct PerturbedTerm {
    int form = FORM_CHAIN;
    TermKind kind{};         // of a chain
    std::vector<int> atoms;  // the system's indices
    std::array<double, PERTURBED_PARAMETERS> a{}, b{};
    LambdaPart part = LambdaPart::van_der_waals;  // that its own energy follows

    EnergyTerm own_term, coulomb_term;  // empty where it has no such energy

    /// Whether its energies count for a pair of energy groups, and if so, as 1-4 or short-range.
    bool is_group_pair() const {
        return form == FORM_SOFT_PAIR || form == FORM_PLAIN_PAIR || form == FORM_EXCLUSION;
    }
};

/// Whether there may be any: with free energy, and with [ pairs_nb ], which is made for it.
bool has_perturbed_terms(const System& system, const Settings& settings);

/// Terms of one form and kind stand together.
std::vector<PerturbedTerm> perturbed_terms(const System& system, const Settings& settings);

/// The atoms whose charge, type or mass differs between the states, ascending.
std::vector<int> perturbed_atoms(const System& system);

/// A copy with the charges, types and restraints of state B in place of A's.
System with_state_b(const System& system);

}  // namespace tessera
