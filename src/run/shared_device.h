#pragma once

#include <string>
#include <vector>

#include "engine/options.h"
#include "model/system.h"
#include "mpi/placement.h"
#include "run/replicas.h"

namespace tessera::run {

/// This process's device, as the replicas of an ensemble share it: one context, each program
/// compiled once, and queues of their own. It must outlive their simulations.
class SharedDevice {
public:
    /// Opens the device, and gives the replicas as many threads as suit it. `systems` is by
    /// replica, and has the local ones. Every rank calls.
    SharedDevice(const engine::SimulationOptions& options, Replicas& replicas,
                 std::vector<const System*> systems);

    std::string name() const;

    /// Call it once for a replica, from any thread.
    mpi::Placement share_of(int replica);

    /// Throws InputError unless there is room for all local replicas, judging by one that is built.
    void require_room_for_all(int built) const;
    [[noreturn]] void refuse_for_lack_of_room(int built, const std::string& cause) const;

private:
    double bytes_for_all(int built) const;

    const Replicas& replicas_;
    std::vector<const System*> systems_;
    mpi::Placement whole_;
    int compute_units_ = 0;                   // of a share
    std::vector<const gpu::Device*> shares_;  // by replica
};

}  // namespace tessera::run
