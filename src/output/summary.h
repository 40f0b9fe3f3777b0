#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "output/report.h"
#include "output/statistics.h"
#include "output/targets.h"

namespace tessera::output {

/// What PREFIX.json holds.
struct Summary {
    std::string title;
    int atoms = 0;
    Report report;
    double ns_per_day = 0;
    std::optional<double> drift;  // kJ/mol/ps per atom; none before the second sample
    std::vector<std::pair<std::string, Moments>> statistics;
    std::string warning;  // for the log and the terminal alone
    Targets targets;
};

std::string to_json(const Summary& summary);

/// Reads what a plot shows. Throws InputError if the file is no summary.
Summary read_summary(const std::filesystem::path& path);

}  // namespace tessera::output
