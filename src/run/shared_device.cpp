#include "run/shared_device.h"

#include <algorithm>
#include <map>

#include "gpu/convoy_member.h"
#include "gpu/selection.h"
#include "run/make_simulation.h"
#include "support/errors.h"
#include "support/format.h"
#include "support/host.h"

namespace tessera::run {
namespace {

/// Four small replicas are as fast in graphs of their own as in a convoy. A second convoy fills the
/// gaps between the first one's kernels, if there is enough work for twice the launches.
int convoys_for(int replicas, int atoms, const gpu::Capabilities& device) {
    if (replicas < (device.replays_graphs ? 5 : 2)) return 0;
    const bool fills_two = replicas >= 8 && atoms >= 100'000 / replicas;
    return std::max(divide_up<int>(replicas, gpu::most_rows), fills_two ? 2 : 1);
}

}  // namespace

SharedDevice::SharedDevice(const engine::SimulationOptions& options, Replicas& replicas,
                           std::vector<const System*> systems)
    : replicas_(replicas),
      systems_(std::move(systems)),
      whole_(place_on_checked_device(options, replicas.world())),
      seats_(replicas.count()),
      shares_(replicas.count()) {
    if (!whole_.device) return;
    const gpu::Capabilities& has = whole_.device->capabilities();
    const int local = size_of(replicas.local());

    // Kernels cut small work into pieces to fill the compute units, and pay for every piece.
    compute_units_ = divide_up(has.compute_units, options.deterministic ? 1 : local);

    // Shared launches run other binaries, in which NVIDIA's OpenCL compiler rounds otherwise.
    if (has.shares_launches && !options.deterministic) form_convoys();
    replicas.work_with(has.is_gpu || !convoys_.empty() ? local : has.compute_units,
                       [this](int replica, bool works) {
                           const auto& [convoy, member] = seats_[replica];
                           if (convoy != nullptr) convoy->attend(member, works);
                       });
}

/// Replicas with equally many atoms have mostly the same kernels, in launches of the same size.
void SharedDevice::form_convoys() {
    std::map<int, std::vector<int>> by_atoms;
    for (const int replica : replicas_.local())
        by_atoms[systems_[replica]->atom_count()].push_back(replica);
    for (const auto& [atoms, alike] : by_atoms) {
        const int count = convoys_for(size_of(alike), atoms, whole_.device->capabilities());
        for (int index = 0; index < count; ++index) {
            const int first = index * size_of(alike) / count,
                      end = (index + 1) * size_of(alike) / count;
            convoys_.push_back(std::make_unique<gpu::Convoy>(
                gpu::open_sibling(*whole_.device, compute_units_), end - first));
            for (int at = first; at < end; ++at)
                seats_[alike[at]] = {convoys_.back().get(), at - first};
        }
    }
}

std::string SharedDevice::name() const {
    if (!whole_.device) return "the reference backend";
    return format("{} ({})", whole_.device->info().name, whole_.device->info().backend);
}

mpi::Placement SharedDevice::share_of(int replica) {
    mpi::Placement share;
    share.map = whole_.map;
    share.advice = whole_.advice;
    if (const auto& [convoy, member] = seats_[replica]; convoy != nullptr) {
        constexpr std::size_t staging_per_atom = 64, least_staging = 1 << 17;  // for a whole state
        share.device = gpu::open_member(
            *convoy, member, least_staging + staging_per_atom * systems_[replica]->atom_count());
    } else if (whole_.device) {
        share.device = gpu::open_sibling(*whole_.device, compute_units_);
    }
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
