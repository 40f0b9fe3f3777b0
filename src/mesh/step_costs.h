#pragma once

#include "mesh/grid_source.h"

namespace tessera::mesh {

/// Estimates a step, in microseconds and without its halos, for each way of doing the mesh.
/// `stencil`, `point` and `byte` are measured; the others are assumed.
struct StepCosts {
    double atom;     // everything in a step but the mesh
    double stencil;  // spreading and gathering one atom at order 4
    double point;    // the transform there and back, with the solve
    double byte;     // one way, through the host
    double message;  // each that a rank sends
    double round;    // of messages, with its wait for the device

    /// Of an H200, or of one core.
    static StepCosts of(bool gpus);

    /// Of an H200 whose mailboxes are in host memory, since peer access is not known beforehand.
    static StepCosts with_mailboxes();

    double on_one_rank(int atoms, const Extent& grid) const;
    double distributed(int atoms, const Extent& grid, int ranks) const;
    double with_mesh_rank(int atoms, const Extent& grid, int ranks) const;
    double replicated(int atoms, const MeshSettings& compact, int ranks) const;
};

}  // namespace tessera::mesh
