#pragma once

#include "domain/layout.h"

namespace tessera {

#include "kernels/search/layout.h"

}  // namespace tessera
