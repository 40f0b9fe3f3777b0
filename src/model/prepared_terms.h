#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/settings.h"
#include "model/system.h"

namespace tessera {

/// A listed term as the formulas take it. Its coefficients are the parameters of its kind, except:
///   g96_angle, restricted_angle, restricted_dihedral   cos(theta0), k
///   proper_dihedral, periodic_improper                 a constant, then cosine and sine amplitudes
///                                                      for each multiplicity from 1 up
///   improper_dihedral, dihedral_restraint              cos(phi0), sin(phi0), half-width, k
///   cmap                                               the map's first cell, its size
///   tabulated kinds                                    see formulas/tabulated.h
///   pair                                               6 c6, 12 c12, charges with the prefactor
///   flat_bottomed_restraint                            1 or 0 for each axis, r, k
struct PreparedTerm {
    TermKind kind{};
    std::array<int, max_term_atoms> atoms{};
    std::vector<double> coefficients;
};

/// For any kind but the periodic dihedrals. `prefactor` is Coulomb's.
std::vector<double> coefficients_of(const Term& term, const System& system, double prefactor);

/// The unperturbed terms of two atoms or more that have an energy, but for distance restraints.
/// Periodic dihedrals of one kind on the same atoms become one term.
std::vector<PreparedTerm> prepare_chain_terms(const std::vector<Term>& terms, const System& system,
                                              const Settings& settings);

/// What chain terms look up: the patches of model/cmap.h, and then four coefficients of a cubic for
/// each point of each bonded table.
std::vector<double> prepare_splines(const System& system);

/// Tells a user why a tabulated bond, which starts at this atom, has no value.
std::string describe_bond_beyond_table(int atom);

/// Consecutive terms with one label.
struct DistanceRestraint {
    std::vector<std::array<int, 2>> pairs;  // with the system's atom indices
    bool is_conservative = true;
    double low = 0, high = 0, linear_from = 0, k = 0;
};

/// Each copy of a molecule has restraints of its own.
std::vector<DistanceRestraint> prepare_distance_restraints(const System& system);

/// A position restraint of either kind, to box.cartesian(fraction) + fixed_offset.
struct Restraint {
    PreparedTerm term;  // with the system's atom index
    Vec3 fraction;
    Vec3 fixed_offset;
};

/// The position restraints that depend on lambda, or the others, by ascending atom.
std::vector<Restraint> prepare_restraints(const System& system, const Settings& settings,
                                          bool perturbed = false);

}  // namespace tessera
