#pragma once

#include <string>
#include <vector>

namespace tessera {

/// A warning is for what spoils the result. What GROMACS warns of, but Tessera simulates as it is
/// asked to, is a note.
enum class Severity { note, warning, error };

/// Something in a simulation's description that its user should know. The reader knows the line.
struct Finding {
    Severity severity = Severity::error;
    std::string option;   // the mdp option to change; empty if it is the topology
    std::string message;  // an error's follows "OPTION = VALUE: "
};

using Findings = std::vector<Finding>;

}  // namespace tessera
