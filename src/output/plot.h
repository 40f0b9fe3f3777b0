#pragma once

#include <string>

#include "output/prefix.h"

namespace tessera::output {

/// A self-contained HTML page of a run, finished or not, from its energy file, its summary and the
/// .xvg files beside them.
std::string plot_page(const Prefix& prefix);

}  // namespace tessera::output
