// Setting the lambdas, and the charges that follow them on a single mesh.
#include "kernels/formulas/perturbed_forms.h"

#include "kernels/alchemy/records.h"
#include "kernels/formulas/lambda_parts.h"
#include "kernels/layout.h"

/// The lambdas run in straight lines through `rows` of them. Without lambda vectors there are two,
/// and lambda may go beyond the second.
typedef struct {
    GLOBAL const float* lambdas;
    int rows;
    bool is_bounded;
} Path;

INLINE float lambda_on(Path path, float progress, int part) {
    const float last = (float)(path.rows - 1);
    const float place =
        (path.is_bounded ? clamp(progress, 0.0f, 1.0f) : fmax(progress, 0.0f)) * last;
    const int before = (int)clamp(place, 0.0f, fmax(last - 1.0f, 0.0f));
    const float from = path.lambdas[before * LAMBDA_PARTS + part];
    const float to = path.lambdas[min(before + 1, path.rows - 1) * LAMBDA_PARTS + part];
    return from + (place - (float)before) * (to - from);
}

/// A perturbed charge is never zero, since a sort leaves such atoms off the mesh.
INLINE void set_mesh_charge(GLOBAL float* charge, AtomStates atom, float lambda) {
    if (atom.charge[0] == atom.charge[1]) return;
    const float now = atom.charge[0] + lambda * (atom.charge[1] - atom.charge[0]);
    *charge = now != 0.0f ? now : 1e-20f;
}

KERNEL(64)
void set_mesh_charges(GLOBAL const float* RESTRICT lambdas,
                      GLOBAL const AtomStates* RESTRICT atom_states, int templates,
                      GLOBAL float* RESTRICT mesh_charges) {
    const int index = global_id();
    if (index < templates)
        set_mesh_charge(mesh_charges + index, atom_states[index], lambdas[LAMBDA_COULOMB]);
}

/// Slow growth, which sets both for one step.
KERNEL(64)
void grow_lambdas(GLOBAL const float* RESTRICT path_lambdas, int rows, int is_bounded,
                  GLOBAL const float* RESTRICT start, float per_step,
                  GLOBAL const Status* RESTRICT status, int step_offset,
                  GLOBAL float* RESTRICT lambdas, GLOBAL const AtomStates* RESTRICT atom_states,
                  int templates, GLOBAL float* RESTRICT mesh_charges) {
    const Path path = {path_lambdas, rows, is_bounded != 0};
    const float progress = *start + (float)(status->step + step_offset) * per_step;
    const int index = global_id();
    if (index < LAMBDA_PARTS) lambdas[index] = lambda_on(path, progress, index);
    if (index < templates) {
        set_mesh_charge(mesh_charges + index, atom_states[index],
                        lambda_on(path, progress, LAMBDA_COULOMB));
    }
}
