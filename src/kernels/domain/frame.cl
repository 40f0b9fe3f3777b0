// The box and the step counter.
#include "kernels/box.h"
#include "kernels/force_array.h"
#include "kernels/status.h"

/// Derives the rest of DeviceBox from the three box vectors that the host wrote.
KERNEL(1)
void complete_box(GLOBAL DeviceBox* box) {
    store_box(box, xyz(box->a), xyz(box->b), xyz(box->c));
}

KERNEL(1)
void count_steps(GLOBAL Status* status, int steps) {
    if (!is_halted(status)) status->step += steps;
    halt_if_outrun(status, 0);
}

KERNEL(128)
void take_forces(GLOBAL Force* RESTRICT forces, GLOBAL float4* RESTRICT taken, int slots) {
    const int slot = global_id();
    if (slot < slots) taken[slot] = with_w(take_force(forces, slot), 0.0f);
}
