#pragma once

#include <memory>
#include <vector>

#include "domain/halo.h"
#include "domain/local_atoms.h"
#include "domain/sums.h"
#include "gpu/growth.h"
#include "model/parameters.h"
#include "model/stepping.h"
#include "model/system.h"
#include "mpi/communicator.h"
#include "mpi/transport.h"

namespace tessera::domain {

struct SlotCounts {
    int owned_slots = 0;
    int halo_slots = 0;
};

/// One rank's part of the system on its device: what every stage of the step works on. When a rank
/// outgrows its slots the engine builds a new Domain and new stages, on all ranks at once.
struct Domain {
    /// Without a transport, the hosts carry the messages.
    Domain(gpu::Device& on_device, const System& system, SlotCounts slots, bool is_deterministic,
           mpi::Communicator among = {}, std::shared_ptr<mpi::Transport> through = {});

    gpu::Device& device;
    mpi::Communicator ranks;
    std::shared_ptr<mpi::Transport> transport;
    std::shared_ptr<gpu::Headroom> headroom;  // for whatever a search resizes, and steps use
    bool deterministic;
    int system_atoms;

    LocalAtoms atoms;
    gpu::Buffer<DeviceBox> box;
    gpu::Buffer<Status> status;
    PotentialSums potential_sums;
    Parameters parameters;
    gpu::Buffer<float> lambdas;  // of the present step; see kernels/formulas/lambda_parts.h
    std::shared_ptr<Halo> halo = std::make_shared<Halo>();

    /// A view of the same atoms and box, whose forces and sums go to arrays of its own.
    Domain with_results_apart() const;

    /// What the headers in src/kernels need; a stage adds its own.
    gpu::Constants constants() const;

    /// Plan::launch, for a kernel that works on the domain. Unless they are among `arguments`, its
    /// parameters positions, velocities, atom_info, forces, slot_of_atom, owned_slots, box, status,
    /// lambdas and potential_sums get the domain's own.
    void launch(gpu::Plan& plan, gpu::Phase phase, const std::shared_ptr<const gpu::Kernel>& kernel,
                std::size_t work_items, std::vector<gpu::Argument> arguments = {}) const;

    /// Declares a parameter that kernels read as a `GLOBAL const float*`.
    gpu::Buffer<float> declare_parameter(std::string name, double usual);

    Box read_box() const;
    void write_box(const Box& value) const;

    /// Ends a plan by adding its steps to Status::step.
    void add_count_steps(gpu::Plan& plan, int steps) const;

    /// Waits, returns the forces by owned slot, and clears them.
    std::vector<float4> take_forces() const;

    /// Of kernels/domain/frame.cl.
    std::shared_ptr<const gpu::Kernel> frame_kernel(std::string_view name) const {
        return frame_->kernel(name);
    }

private:
    std::shared_ptr<gpu::Program> frame_;
};

}  // namespace tessera::domain
