#pragma once

#include <memory>

#include "domain/domain.h"
#include "domain/mailbox.h"

namespace tessera::domain {

/// The halo of one of several ranks. HaloChoice fills in its routes at every search.
class RankHalo : public Halo {
public:
    explicit RankHalo(const Domain& domain);

    void add_share_positions(gpu::Plan& plan) const override;
    void add_share(gpu::Plan& plan, const gpu::Buffer<float4>& values) const override;
    void add_return_forces(gpu::Plan& plan) const override;

    Parcels outgoing, incoming;
    gpu::Buffer<Export> exports;    // in the order of `outgoing`
    gpu::Buffer<int> import_slots;  // in the order of `incoming`
    Mailbox mailbox;

private:
    void add_send(gpu::Plan& plan, const gpu::Buffer<float4>& values, bool are_positions) const;

    const Domain& domain_;
    std::shared_ptr<gpu::Program> program_;
};

}  // namespace tessera::domain
