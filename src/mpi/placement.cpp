#include "mpi/placement.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "mpi/cores.h"
#include "mpi/every_rank.h"
#include "support/arithmetic.h"
#include "support/errors.h"
#include "support/format.h"
#include "support/host.h"

namespace tessera::mpi {
namespace {

std::string joined_over(const Communicator& ranks, const std::string& text) {
    std::string all;
    for (const std::string& part : texts_of_every_rank(ranks, text)) all += part;
    return all;
}

/// Equal on ranks that have the same devices to choose from. A batch system may show each rank
/// only some of a node's cards, and number those from zero.
std::string view_of(const std::vector<gpu::DeviceInfo>& devices) {
    std::string shown;
    for (const char* name : {"ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"}) {
        if (const char* value = std::getenv(name)) shown += format("{}={} ", name, value);
    }
    std::string view;
    for (const gpu::DeviceInfo& device : devices)
        view += device.card_uuid.empty() ? format("{}{} ", shown, device.id) : device.card_uuid;
    return view;
}

/// How many cores the node's ranks may use between them. Every rank must call.
int cores_in_use(const Cores& cores, const Communicator& node) {
    std::set<int> all;
    for (const std::vector<std::byte>& bytes : node.all_gather(std::as_bytes(std::span(cores)))) {
        const Cores of_rank = values_in<int>(bytes);
        all.insert(of_rank.begin(), of_rank.end());
    }
    return static_cast<int>(all.size());
}

/// Why a run that was free to choose reaches an NVIDIA card through OpenCL; else empty.
std::string why_not_cuda(const gpu::DeviceInfo& device, const gpu::DeviceOptions& options) {
    const bool could_be_cuda = options.backend == "auto" && device.backend == "opencl" &&
                               device.platform.starts_with("NVIDIA") &&
                               std::ranges::count(gpu::built_backends(), "cuda") > 0;
    return could_be_cuda ? gpu::list_devices("cuda").why_empty : "";
}

/// This rank's part of the usable cores. Ranks with the same binding divide the cores.
gpu::Share share_of_cores(const Cores& cores, const Communicator& node) {
    const Communicator alike = node.split(cores.front());
    return {alike.rank(), std::max(1, size_of(cores) / alike.size())};
}

/// Drivers start here, and a CPU's must know its share by then.
std::vector<gpu::DeviceInfo> devices_for(const gpu::DeviceOptions& options, gpu::Share share) {
    if (share.compute_units < cores_of_machine()) gpu::expect_share_of_cpu(share);
    return gpu::choose_devices(options);
}

std::unique_ptr<gpu::Device> open_cpu(const gpu::DeviceInfo& info,
                                      const gpu::DeviceOptions& options, const Cores& cores,
                                      gpu::Share share) {
    run_on(cores);
    std::unique_ptr<gpu::Device> device = gpu::open_device(info, options, share);
    const bool was_split = device->capabilities().compute_units < info.capabilities.compute_units;
    if (!was_split) {
        const int first = share.index * share.compute_units % size_of(cores);
        run_on({cores.begin() + first, cores.begin() + first + share.compute_units});
    }
    return device;
}

/// Whether another rank of the node has the same card. Every rank must call.
bool shares_card(const std::string& uuid, const Communicator& node) {
    const auto cards = node.all_gather(std::as_bytes(std::span(uuid)));
    return !uuid.empty() && std::ranges::count(cards, cards[node.rank()]) > 1;
}

std::string describe(const gpu::Device* device, gpu::Share share) {
    if (device == nullptr) return "the reference backend";
    const gpu::DeviceInfo& info = device->info();
    const std::string name = format("{} device {}, {}", info.backend, info.id, info.name);
    if (info.capabilities.is_gpu) return name;
    const int cores = std::min(share.compute_units, info.capabilities.compute_units);
    return format("{}, {} core{}", name, cores, cores == 1 ? "" : "s");
}

}  // namespace

int device_of_rank(int rank, int rank_count, int device_count) {
    return rank * std::min(device_count, rank_count) / rank_count;
}

int device_of_rank(int rank, const std::vector<std::string>& views, int device_count) {
    const auto alike_before = [&](int end) {
        return static_cast<int>(std::count(views.begin(), views.begin() + end, views[rank]));
    };
    return device_of_rank(alike_before(rank), alike_before(size_of(views)), device_count);
}

std::optional<GpuSeats> seats_on_gpus(const gpu::DeviceOptions& options,
                                      const Communicator& ranks) {
    const Communicator node = ranks.on_this_node();
    const std::vector<gpu::DeviceInfo> devices =
        devices_for(options, share_of_cores(usable_cores(), node));
    const bool has_gpus = !devices.empty() && std::ranges::all_of(devices, [](const auto& device) {
        return device.capabilities.is_gpu;
    });
    const bool names_one_twice =
        std::set(options.devices.begin(), options.devices.end()).size() < options.devices.size();
    if (ranks.any(!has_gpus || names_one_twice)) return std::nullopt;

    const std::vector<std::string> views = texts_of_every_rank(node, view_of(devices));
    const auto before = std::count(views.begin(), views.begin() + node.rank(), views[node.rank()]);
    GpuSeats offer;
    if (before < size_of(devices)) {
        const gpu::Capabilities& has = devices[before].capabilities;
        offer = {
            1, {}, has.compute_units, static_cast<double>(has.global_memory), has.has_mailboxes};
    }
    const std::vector<GpuSeats> offers = from_every_rank(ranks, offer);
    GpuSeats seats = {0,
                      {},
                      offers.front().compute_units,
                      offers.front().memory_bytes,
                      node.size() == ranks.size()};
    for (int rank = 0; rank < ranks.size(); ++rank) {
        if (offers[rank].count == 0) continue;
        if (rank == ranks.rank()) seats.own = seats.count;
        ++seats.count;
        seats.compute_units = std::min(seats.compute_units, offers[rank].compute_units);
        seats.memory_bytes = std::min(seats.memory_bytes, offers[rank].memory_bytes);
        seats.has_mailboxes &= offers[rank].has_mailboxes;
    }
    return seats;
}

Placement place(const gpu::DeviceOptions& options, const Communicator& ranks) {
    const Communicator node = ranks.on_this_node();
    const Cores cores = usable_cores();
    const gpu::Share share = share_of_cores(cores, node);
    const std::vector<gpu::DeviceInfo> devices = devices_for(options, share);
    const bool all_have_one = !ranks.any(devices.empty());
    if (ranks.any(!devices.empty()) && !all_have_one) {
        throw InputError("some ranks find no device; run `tessera devices` on each node");
    }
    const std::vector<std::string> views = texts_of_every_rank(node, view_of(devices));
    const gpu::DeviceInfo* mine =
        all_have_one ? &devices[device_of_rank(node.rank(), views, size_of(devices))] : nullptr;

    const bool works_on_cores = mine == nullptr || !mine->capabilities.is_gpu;
    const bool card_is_shared = shares_card(mine != nullptr ? mine->card_uuid : "", node);
    const int used_cores = cores_in_use(cores, node);

    Placement placement;
    if (mine == nullptr) {
        run_on(cores);
    } else if (works_on_cores) {
        placement.device = open_cpu(*mine, options, cores, share);
    } else {
        placement.device = gpu::open_device(*mine, options);
    }
    placement.map = joined_over(ranks, format("rank {} on {}: {}\n", ranks.rank(), host_name(),
                                              describe(placement.device.get(), share)));
    if (mine == nullptr && options.backend == "auto") {
        placement.advice =
            "No device was found, so the slow reference backend runs. Install your GPU's driver, "
            "or pocl-opencl-icd for the CPU; `tessera devices` tells what is missing.";
    } else if (card_is_shared) {
        placement.advice = "Ranks that share a GPU are slower than one. Start one for each GPU.";
    } else if (mine != nullptr && works_on_cores && used_cores < cores_of_machine()) {
        placement.advice = format(
            "The run is bound to {} of the device's {} cores. With mpirun, `--bind-to none` frees "
            "it.",
            used_cores, cores_of_machine());
    }
    if (const std::string why = mine != nullptr ? why_not_cuda(*mine, options) : ""; !why.empty()) {
        const std::string text =
            format("This run uses OpenCL, since CUDA cannot be used: {}.", why);
        if (node.is_root()) std::fprintf(stderr, "tessera: note: %s\n", text.c_str());
        placement.advice += (placement.advice.empty() ? "" : " ") + text;
    }
    return placement;
}

}  // namespace tessera::mpi
