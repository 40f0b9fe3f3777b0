#pragma once

#include <array>
#include <string_view>

#include "support/errors.h"
#include "support/format.h"
#include "support/host.h"

namespace tessera {

/// Refuses a PME grid that needs so many bytes, on any backend.
[[noreturn]] inline void refuse_oversized_mesh(const std::array<int, 3>& grid, double bytes,
                                               std::string_view obstacle) {
    throw InputError(
        format("the PME grid {} x {} x {} needs at least {} of memory, and does not fit: {}. Raise "
               "fourierspacing (or lower fourier-nx, -ny and -nz) together with the cut-off, or "
               "use a smaller box",
               grid[0], grid[1], grid[2], memory_text(bytes), obstacle));
}

}  // namespace tessera
