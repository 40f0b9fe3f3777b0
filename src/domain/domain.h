#pragma once

#include <memory>
#include <vector>

#include "domain/halo.h"
#include "domain/local_atoms.h"
#include "domain/sums.h"
#include "model/state.h"
#include "model/system.h"
#include "mpi/communicator.h"

namespace tessera::domain {

/// What a force launch produces; each level includes the one before.
enum class Outputs { forces, virial, energies };

struct Capacity {
    int owned_slots = 0;
    int halo_slots = 0;
};

/// One rank's part of the system on its device: what every stage of the step works on.
///
/// A stage is built from a Domain, a System and Settings, and adds its launches to plans:
/// add_after_sort() renews whatever refers to slots. When a rank outgrows its capacity the engine
/// builds a new Domain and new stages, on all ranks at once.
struct Domain {
    Domain(gpu::Device& on_device, const System& system, Capacity capacity, bool is_deterministic,
           mpi::Communicator among = {});

    gpu::Device& device;
    mpi::Communicator ranks;
    bool deterministic;
    int system_atoms;

    LocalAtoms atoms;
    gpu::Buffer<DeviceBox> box;
    gpu::Buffer<Status> status;
    Sums potential_sums;
    std::shared_ptr<Halo> halo = std::make_shared<Halo>();

    /// What the headers in src/kernels need; a stage adds its own.
    gpu::Constants constants() const;

    Box read_box() const;
    void write_box(const Box& value) const;

    /// Ends a plan of so many steps.
    void add_count_steps(gpu::Plan& plan, int steps) const;

    /// Waits, returns the forces by owned slot, and clears them.
    std::vector<float4> take_forces() const;

private:
    std::shared_ptr<gpu::Program> frame_;
};

}  // namespace tessera::domain
