#pragma once

#include <memory>

#include "domain/domain.h"
#include "mpi/parcels.h"
#include "mpi/round_trip.h"

namespace tessera::domain {

/// One rank's halo exchange. HaloChoice chooses its atoms at every search.
class RankHalo : public Halo {
public:
    explicit RankHalo(const Domain& domain);

    void add_send_positions(gpu::Plan& plan) const override;
    void add_receive_positions(gpu::Plan& plan) const override;
    void add_send_forces(gpu::Plan& plan) const override;
    void add_receive_forces(gpu::Plan& plan) const override;
    void expect_other_values() override { width_ = 4; }
    void add_share(gpu::Plan& plan, const gpu::Buffer<float4>& values) const override;

    /// Sets up the channels once the members below are filled in. Collective.
    void connect();
    mpi::Traffic traffic() const { return trip_.traffic(); }

    mpi::Parcels outgoing, incoming;
    gpu::Buffer<Export> exports;    // in the order of `outgoing`
    gpu::Buffer<int> import_slots;  // in the order of `incoming`

private:
    void add_send_values(gpu::Plan& plan, const gpu::Buffer<float4>& values,
                         bool are_positions) const;
    void add_receive_values(gpu::Plan& plan, const gpu::Buffer<float4>& values) const;

    const Domain& domain_;
    std::shared_ptr<gpu::Program> program_;
    mpi::RoundTrip trip_;
    gpu::Buffer<HaloSizes> sizes_;
    gpu::Buffer<float> exported_, imported_;  // the messages, either way
    int width_ = 3;                           // floats for each atom
};

}  // namespace tessera::domain
