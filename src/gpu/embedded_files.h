#pragma once

namespace tessera::gpu {

struct EmbeddedFile {
    const char* path;  // such as "kernels/dialect/teams.h" or "opencl/prelude.h"
    const char* text;
};

/// All device code, as the build found it. A null path ends the list.
extern const EmbeddedFile embedded_files[];

}  // namespace tessera::gpu
