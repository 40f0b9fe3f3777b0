#pragma once

#include <string>
#include <vector>

#include "model/thermodynamics.h"

namespace tessera::output {

/// A column of dhdl.xvg after the time, or a block of the energy file.
struct DhdlColumn {
    /// In the order of their numbers in energy files.
    enum class Kind { difference, slope, energy, pv };

    Kind kind{};
    int index = 0;  // of a difference's state, or of a slope's part

    double value(const FreeEnergySettings& settings, const Sample& sample,
                 const Observables& seen) const;
};

/// GROMACS's columns for these settings.
std::vector<DhdlColumn> dhdl_columns(const Settings& settings);

/// The temperature that analysis tools are told; zero without a bath.
double dhdl_temperature(const Settings& settings);

/// All that precedes the rows of dhdl.xvg. Analysis tools find the state and the columns by the
/// exact words of the subtitle and the legends.
std::string dhdl_heading(const Settings& settings);

}  // namespace tessera::output
