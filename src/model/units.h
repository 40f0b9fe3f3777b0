#pragma once

#include <numbers>

// Units are GROMACS's: nm, ps, u, e, K, kJ/mol and bar. Values are from CODATA 2018.
namespace tessera::units {

inline constexpr double boltzmann = 0.00831446261815324;            // kJ/mol/K
inline constexpr double coulomb = 138.935457644382;                 // kJ/mol nm/e^2
inline constexpr double bar_per_energy_density = 16.6053906717385;  // bar per kJ/mol/nm^3
inline constexpr double electron_volt = 96.4853321233100;           // kJ/mol
inline constexpr double kilograms_per_cubic_metre = 1.66053906660;  // per u/nm^3
inline constexpr double degree = std::numbers::pi / 180;            // rad

}  // namespace tessera::units
