#pragma once

#include <string>

#include "model/settings.h"
#include "output/report.h"

// The lines of `gmx mdrun` that scripts search for, in its words and columns.
namespace tessera::output {

/// How a minimisation ended. A stalled one found no lower energy.
std::string mdrun_minimiser_lines(const Settings& settings, const MinimisationReport& lowest,
                                  std::int64_t steps, bool is_stalled, double rms_force);

/// The table with "Performance:". Empty for a minimisation, or without a step.
std::string mdrun_performance_lines(const Settings& settings, const Report& report,
                                    double core_seconds);

/// The last line of a log.
std::string mdrun_finished_line();

}  // namespace tessera::output
