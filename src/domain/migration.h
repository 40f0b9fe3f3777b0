#pragma once

#include <memory>
#include <vector>

#include "domain/decomposition.h"
#include "domain/domain.h"
#include "mpi/parcels.h"

namespace tessera::domain {

/// The atoms of one domain. Every atom goes with the leader of its update group.
std::vector<AtomRecord> records_of_domain(const System& system, const State& state,
                                          const Decomposition& decomposition, int rank);

/// Hands update groups to the ranks whose domains they have entered.
class Migration {
public:
    Migration(const Domain& domain, const System& system);

    /// Sends departing atoms and buffers arriving ones. Returns the change in the owned count.
    int exchange(const Decomposition& decomposition);

    /// Arriving atoms go into free slots, or are read by the host if the slots are too few.
    void add_admit(gpu::Plan& plan) const;
    std::vector<AtomRecord> read_arrivals() const;

private:
    const Domain& domain_;
    std::shared_ptr<gpu::Program> program_;
    gpu::Buffer<int> leader_offsets_, counts_;
    gpu::Buffer<float4> uppers_, routes_;
    mpi::ParcelPost post_;
    int arrivals_ = 0;
};

}  // namespace tessera::domain
