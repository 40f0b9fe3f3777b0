#pragma once

#include <functional>

#include "gpu/buffer.h"
#include "gpu/vector_types.h"

namespace tessera::domain {

/// Traffic between owned atoms and their copies on other ranks. Every rank must add the same
/// exchanges in the same order. This base class is the halo of a single rank: there is none.
class Halo {
public:
    virtual ~Halo() = default;

    /// Fills the halo slots with the owners' positions.
    virtual void add_share_positions(gpu::Plan&) const {}

    /// The same for any other array by slot; its values arrive unchanged. That needs wider
    /// messages, which must be announced before the first search.
    virtual void expect_other_values() {}
    virtual void add_share(gpu::Plan&, const gpu::Buffer<float4>&) const {}

    /// Adds the forces in halo slots to their owners', and clears them.
    virtual void add_return_forces(gpu::Plan&) const {}

    /// Shares positions, does what `add_forces` adds, and returns forces, with fewer waits.
    virtual void add_round_trip(gpu::Plan&, const std::function<void()>& add_forces) const {
        add_forces();
    }
};

}  // namespace tessera::domain
