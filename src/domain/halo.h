#pragma once

#include "gpu/buffer.h"
#include "gpu/vector_types.h"

namespace tessera::domain {

/// Traffic between owned atoms and their copies on other ranks. Every rank must add the same
/// exchanges in the same order. This base class is the halo of a single rank: there is none.
class Halo {
public:
    virtual ~Halo() = default;

    /// These two fill the halo slots with the owners' positions. Other work may come between them.
    virtual void add_send_positions(gpu::Plan&) const {}
    virtual void add_receive_positions(gpu::Plan&) const {}

    /// Likewise, these add the forces in halo slots to their owners', and clear them.
    virtual void add_send_forces(gpu::Plan&) const {}
    virtual void add_receive_forces(gpu::Plan&) const {}

    void add_share_positions(gpu::Plan& plan) const {
        add_send_positions(plan);
        add_receive_positions(plan);
    }
    void add_return_forces(gpu::Plan& plan) const {
        add_send_forces(plan);
        add_receive_forces(plan);
    }

    /// Shares any other array by slot; its values arrive unchanged. That needs wider messages,
    /// which must be announced before the first search.
    virtual void expect_other_values() {}
    virtual void add_share(gpu::Plan&, const gpu::Buffer<float4>&) const {}
};

}  // namespace tessera::domain
