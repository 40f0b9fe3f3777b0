// Stopping the device. The host submits many steps before it looks, so once the status says halt,
// every kernel that would change positions, velocities, the box or the coupling state does nothing.
#pragma once

#include "kernels/layout.h"

INLINE bool is_halted(GLOBAL const Status* status) {
    return status->halt != RUNNING;
}

/// The first caller wins.
INLINE void halt(GLOBAL Status* status, int cause, int step_offset, int atom) {
    if (atomic_cas_int(&status->halt, RUNNING, cause) == RUNNING) {
        status->halt_offset = step_offset;
        status->halt_atom = atom;
    }
}
