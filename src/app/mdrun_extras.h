#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/command.h"

namespace tessera::app {

/// The flags of `gmx mdrun` that Tessera does not act on.
class MdrunExtras {
public:
    void declare(Usage& usage);

    /// Throws InputError if one would change what is simulated.
    void refuse_missing_methods() const;

    /// The hints that were given, which change no result.
    std::vector<std::string> hints() const;

    bool forbids_tuning() const { return !switches_.at("-tunepme").value_or(true); }

private:
    std::map<std::string, std::vector<std::string>> values_;  // by flag; empty if it is not given
    std::map<std::string, std::optional<bool>> switches_;
};

}  // namespace tessera::app
