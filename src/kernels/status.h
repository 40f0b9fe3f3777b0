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

INLINE bool has_outrun_lists(GLOBAL const Status* status) {
    return status->is_outrun | (status->hot_atoms > status->guard.most_hot_atoms);
}

/// For a kernel that runs before any of a step's that change the state.
INLINE void halt_if_outrun(GLOBAL Status* status, int step_offset) {
    if (has_outrun_lists(status)) halt(status, HALT_LISTS_OUTRUN, step_offset, NO_ATOM);
}
