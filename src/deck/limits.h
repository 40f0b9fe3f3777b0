#pragma once

#include <cstddef>

// Far above real use, so that a faulty file is refused before it exhausts time or memory.
namespace tessera::deck::limits {

inline constexpr int include_depth = 64;
inline constexpr int included_files = 100'000;
inline constexpr int macro_depth = 32;
inline constexpr std::size_t macro_growth = 100'000;  // characters that macros add to a line
inline constexpr int atoms = 100'000'000;
inline constexpr int atom_types_in_use = 4096;
inline constexpr int exclusions_per_atom = 4096;
inline constexpr int multiplicity = 1000;  // of a periodic dihedral
inline constexpr int cmap_size = 360;
inline constexpr std::size_t stored_name = 128;  // of an atom, residue or molecule in a .tpr
inline constexpr int groups = 255;
inline constexpr int grid_points = 4096;  // along one box vector
inline constexpr double coordinate = 1e9;
inline constexpr int problems_listed = 200;  // of each severity

}  // namespace tessera::deck::limits
