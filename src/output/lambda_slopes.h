#pragma once

#include <array>
#include <vector>

#include "model/free_energy.h"

// dH/dl as GROMACS reports it.
namespace tessera::output {

/// The names in the energy file, by part.
inline constexpr std::array<const char*, lambda_part_count> slope_names = {
    "dVremain/dl", "dEkin/dl",       "dVcoul/dl",       "dVvdw/dl",
    "dVbonded/dl", "dVrestraint/dl", "dVtemperature/dl"};

/// The parts that have a dH/dl of their own.
std::vector<LambdaPart> separate_parts(const FreeEnergySettings& settings);

/// The constraints count as bonded, and `remaining` has every part that is not separate.
double reported_slope(const FreeEnergySettings& settings, const LambdaDependence& by_lambda,
                      LambdaPart part);

}  // namespace tessera::output
