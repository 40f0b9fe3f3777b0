#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/options.h"
#include "gpu/convoy.h"
#include "model/system.h"
#include "mpi/placement.h"
#include "run/replicas.h"

namespace tessera::run {

/// This process's device, as the replicas of an ensemble share it: one context, each program
/// compiled once, and either queues of their own or a place in a convoy. It must outlive their
/// simulations.
class SharedDevice {
public:
    /// Opens the device, and gives the replicas as many threads as suit it. `systems` is by
    /// replica, and has the local ones. Every rank calls.
    SharedDevice(const engine::SimulationOptions& options, Replicas& replicas,
                 std::vector<const System*> systems);

    std::string name() const;
    bool is_gpu() const { return whole_.device && whole_.device->capabilities().is_gpu; }

    /// Call it once for a replica, from any thread.
    mpi::Placement share_of(int replica);

    /// Throws InputError unless there is room for all local replicas, judging by one that is built.
    void require_room_for_all(int built) const;
    [[noreturn]] void refuse_for_lack_of_room(int built, const std::string& cause) const;

private:
    struct Seat {
        gpu::Convoy* convoy = nullptr;
        int member = 0;
    };

    void form_convoys();
    double bytes_for_all(int built) const;

    const Replicas& replicas_;
    std::vector<const System*> systems_;
    mpi::Placement whole_;
    int compute_units_ = 0;  // of a share
    std::vector<std::unique_ptr<gpu::Convoy>> convoys_;
    std::vector<Seat> seats_;                 // by replica
    std::vector<const gpu::Device*> shares_;  // by replica
};

}  // namespace tessera::run
