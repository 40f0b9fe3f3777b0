#pragma once

#include <array>
#include <string_view>

namespace tessera {

/// The parts of the potential energy, in the order of GROMACS's energy files.
enum class EnergyTerm {
    bond,
    g96_bond,
    morse,
    cubic_bond,
    connection,
    harmonic_potential,
    fene,
    restraint_potential,
    angle,
    g96_angle,
    restricted_angle,
    linear_angle,
    bond_cross,
    bond_angle_cross,
    urey_bradley,
    quartic_angle,
    proper_dihedral,
    ryckaert_bellemans,
    restricted_dihedral,
    bending_torsion,
    fourier_dihedral,
    improper_dihedral,
    periodic_improper,
    cmap,
    lj_14,
    coulomb_14,
    lj_short_range,
    dispersion_correction,
    coulomb_short_range,
    coulomb_reciprocal,
    lj_reciprocal,
    position_restraint,
    flat_bottomed_restraint,
    dihedral_restraint,
};

inline constexpr int energy_term_count = static_cast<int>(EnergyTerm::dihedral_restraint) + 1;

/// GROMACS's name for the term, such as "Proper Dih.".
std::string_view name_of(EnergyTerm term);

/// kJ/mol for each term.
struct Energies {
    std::array<double, energy_term_count> values{};

    double& operator[](EnergyTerm term) { return values[static_cast<int>(term)]; }
    double operator[](EnergyTerm term) const { return values[static_cast<int>(term)]; }
    double potential() const;
};

}  // namespace tessera
