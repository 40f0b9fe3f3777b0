#pragma once

#include <cstddef>

#include "domain/layout.h"
#include "gpu/buffer.h"

namespace tessera::domain {

/// This rank's atoms on the device, by slot. Slots below `owned_slots` hold the atoms that the rank
/// moves, sorted in space at every search; the rest hold the halo, copies of other ranks' atoms.
/// Any slot may be padding: NO_ATOM, no charge, no velocity, at PADDING_POSITION.
///
/// Each atom is wrapped by itself at a search and moves freely until the next, so kernels take
/// nearest images between partners, and never move an atom by a box vector.
struct LocalAtoms {
    int owned_slots = 0;  // a multiple of CLUSTER_SIZE
    int slots = 0;

    gpu::Buffer<float4> positions;   // w: the charge, or zero for a perturbed atom
    gpu::Buffer<float4> velocities;  // w: 1 / mass, or zero for a virtual site
    gpu::Buffer<AtomInfo> atom_info;
    gpu::Buffer<std::byte> forces;          // see kernels/force_array.h; zero between steps
    gpu::Buffer<std::byte> private_forces;  // see forces::PrivateForces; zero between its launches

    /// By the system's atom index: the owned slot, else a halo slot, else NO_SLOT. An owned atom's
    /// update group is owned too. The other atoms of its listed terms, the parents of a virtual
    /// site, and atoms up to lincs_order + 2 constraints away are at least in the halo.
    gpu::Buffer<int> slot_of_atom;

    std::size_t force_bytes() const { return forces.size() / static_cast<std::size_t>(slots); }
};

}  // namespace tessera::domain
