#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/box.h"
#include "model/settings.h"
#include "model/system.h"

namespace tessera {

enum class Severity { note, warning, error };

/// Something in a simulation's description that its user should know. The reader knows the line.
struct Finding {
    Severity severity = Severity::error;
    std::string option;   // the mdp option to change; empty if it is the topology
    std::string message;  // an error's follows "OPTION = VALUE: "
};

/// Checks what a system, its settings and its box mean together, whichever reader made them. A
/// reader that has failed on one of them passes an empty system, or no box.
std::vector<Finding> validate(const System& system, const Settings& settings,
                              const std::optional<Box>& box);

}  // namespace tessera
