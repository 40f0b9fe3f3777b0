#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tessera {

/// A part of the potential energy, by its name in energy files. Any force may bring new ones.
using EnergyTerm = std::string_view;

/// The terms that are no kind of listed interaction; those are in formulas/term_kinds.h.
namespace energy_term {
inline constexpr EnergyTerm coulomb_14 = "Coulomb-14";
inline constexpr EnergyTerm lj_short_range = "LJ (SR)";
inline constexpr EnergyTerm dispersion_correction = "Disper. corr.";
inline constexpr EnergyTerm coulomb_short_range = "Coulomb (SR)";
inline constexpr EnergyTerm coulomb_reciprocal = "Coul. recip.";
inline constexpr EnergyTerm lj_reciprocal = "LJ recip.";
inline constexpr EnergyTerm pull = "COM Pull En.";
}  // namespace energy_term

/// kJ/mol for each term that a system has.
struct Energies {
    std::map<std::string, double, std::less<>> values;

    /// Adds the term if it is new.
    double& operator[](EnergyTerm term) { return values[std::string(term)]; }

    /// Zero for a term that the system lacks.
    double operator[](EnergyTerm term) const;

    /// In the order of GROMACS's energy files, and then any others by name.
    std::vector<std::string> terms() const;

    double potential() const;
};

}  // namespace tessera
