#pragma once

#include "domain/layout.h"

namespace tessera::dynamics {

#include "kernels/dynamics/records.h"

}  // namespace tessera::dynamics
