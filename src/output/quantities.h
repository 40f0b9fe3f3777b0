#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/thermodynamics.h"

namespace tessera::output {

/// A column of the energy file, with GROMACS's name and unit.
struct Quantity {
    std::string name;
    std::string unit;
    std::function<double(const Sample&, const Observables&)> value;
    bool is_detail = false;  // left out of the log's entries
};

/// What a run of this deck reports: all that GROMACS 2022 does, in its order, since scripts choose
/// by number; and then what it leaves out. `terms` are those of its potential.
std::vector<Quantity> quantities_of(const System& system, const Settings& settings,
                                    const std::vector<std::string>& terms);

/// What `gmx mdrun -rerun` reports, which is what follows from positions alone.
std::vector<Quantity> rerun_quantities_of(const System& system, const Settings& settings,
                                          const std::vector<std::string>& terms);

std::vector<std::string> names_of(const std::vector<Quantity>& quantities);

}  // namespace tessera::output
