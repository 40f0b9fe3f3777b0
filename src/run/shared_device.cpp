#include "run/shared_device.h"

#include <algorithm>

#include "gpu/selection.h"
#include "run/make_simulation.h"
#include "support/errors.h"
#include "support/format.h"
#include "support/host.h"

namespace tessera::run {

SharedDevice::SharedDevice(const engine::SimulationOptions& options, Replicas& replicas,
                           std::vector<const System*> systems)
    : replicas_(replicas),
      systems_(std::move(systems)),
      whole_(place_on_checked_device(options, replicas.world())),
      shares_(replicas.count()) {
    if (!whole_.device) return;
    const gpu::Capabilities& has = whole_.device->capabilities();
    const int local = size_of(replicas.local());
    replicas.work_with(has.is_gpu ? local : has.compute_units);

    // A CPU's kernels cut their work into a piece for each core, and pay for every piece.
    const bool divides_cores = !has.is_gpu && !options.deterministic;
    compute_units_ = divides_cores ? divide_up(has.compute_units, local) : has.compute_units;
}

std::string SharedDevice::name() const {
    if (!whole_.device) return "the reference backend";
    return format("{} ({})", whole_.device->info().name, whole_.device->info().backend);
}

mpi::Placement SharedDevice::share_of(int replica) {
    mpi::Placement share;
    share.map = whole_.map;
    share.advice = whole_.advice;
    if (whole_.device) share.device = gpu::open_sibling(*whole_.device, compute_units_);
    shares_[replica] = share.device.get();
    return share;
}

double SharedDevice::bytes_for_all(int built) const {
    if (shares_[built] == nullptr) return 0;
    double atoms = 0;
    for (const int replica : replicas_.local()) atoms += systems_[replica]->atom_count();
    return static_cast<double>(shares_[built]->peak_bytes()) * atoms /
           systems_[built]->atom_count();
}

void SharedDevice::require_room_for_all(int built) const {
    if (shares_[built] == nullptr || replicas_.local().size() == 1) return;
    const gpu::DeviceInfo& info = whole_.device->info();
    const double room =
        info.shares_host_memory
            ? available_host_bytes() + static_cast<double>(shares_[built]->peak_bytes())
            : static_cast<double>(info.capabilities.global_memory);
    if (bytes_for_all(built) > room)
        refuse_for_lack_of_room(built, format("{} has {}", info.name, memory_text(room)));
}

void SharedDevice::refuse_for_lack_of_room(int built, const std::string& cause) const {
    const double bytes = bytes_for_all(built);
    throw InputError(format(
        "the {} replicas of this process do not fit in memory together{}: {}. Run fewer at a time, "
        "or share them out over more devices with mpirun",
        replicas_.local().size(),
        bytes > 0 ? format(", as they need about {}", memory_text(bytes)) : "", cause));
}

}  // namespace tessera::run
