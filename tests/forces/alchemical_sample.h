#pragma once

#include "forces/samples.h"

namespace tessera::testing {

/// Every term that can be perturbed, and charged molecules whose atoms vanish, appear and change,
/// one of them longer than the cut-off, with a net charge that changes. It has PME, Beutler's soft
/// core, the dispersion correction, energy groups and three states, and is in the second.
SampleSystem alchemical_sample();

}  // namespace tessera::testing
