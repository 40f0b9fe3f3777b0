#pragma once

#include <span>
#include <string>

#include "model/settings.h"
#include "model/system.h"
#include "output/quantities.h"
#include "output/summary.h"

namespace tessera::output {

// The sections of PREFIX.log. Each ends with an empty line.

std::string log_heading(const std::string& command_line);
std::string log_deck(const System& system, const Settings& settings);
std::string log_device(const Report& report);
std::string log_energies(std::int64_t step, double time, std::span<const Quantity> quantities,
                         std::span<const double> values);
std::string log_statistics(const Summary& summary);
std::string log_timing(const Summary& summary);

}  // namespace tessera::output
