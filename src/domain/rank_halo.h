#pragma once

#include <memory>

#include "domain/domain.h"
#include "mpi/mailbox.h"

namespace tessera::domain {

/// One rank's halo exchange. HaloChoice chooses its atoms at every search.
class RankHalo : public Halo {
public:
    explicit RankHalo(const Domain& domain);

    void expect_other_values() override { width_ = 4; }
    void add_share_positions(gpu::Plan& plan) const override;
    void add_share(gpu::Plan& plan, const gpu::Buffer<float4>& values) const override;
    void add_return_forces(gpu::Plan& plan) const override;
    void add_round_trip(gpu::Plan& plan, const std::function<void()>& add_forces) const override;

    /// Sets up the route once the members below are filled in. Collective.
    void connect();
    const mpi::Route& route() const { return route_; }

    mpi::Parcels outgoing, incoming;
    gpu::Buffer<Export> exports;    // in the order of `outgoing`
    gpu::Buffer<int> import_slots;  // in the order of `incoming`

private:
    void add_pack_values(gpu::Plan& plan, const gpu::Buffer<float4>& values,
                         bool are_positions) const;
    void add_unpack_values(gpu::Plan& plan, const gpu::Buffer<float4>& values) const;
    void add_pack_forces(gpu::Plan& plan) const;
    void add_unpack_forces(gpu::Plan& plan) const;

    const Domain& domain_;
    std::shared_ptr<gpu::Program> program_;
    mpi::Route route_;
    gpu::Buffer<float> exported_, imported_;  // the route's send and receive buffers
    int width_ = 3;                           // floats for each atom
};

}  // namespace tessera::domain
