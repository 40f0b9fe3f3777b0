#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/settings.h"
#include "model/system.h"

namespace tessera::output {

/// What coupling steers a quantity to: one value, or a line through values at their times.
struct Target {
    std::vector<double> values;
    std::vector<double> times;
    bool is_periodic = false;

    double at(double time) const;
    bool operator==(const Target&) const = default;
};

/// By the name of the quantity in the energy file.
using Targets = std::map<std::string, Target>;

Targets targets_of(const System& system, const Settings& settings);

}  // namespace tessera::output
