#include "mpi/hosting.h"

#include <algorithm>
#include <cstdlib>
#include <list>
#include <thread>

#include "gpu/guest/guest_device.h"
#include "gpu/guest/host.h"
#include "gpu/restrictions.h"
#include "mpi/cores.h"
#include "mpi/every_rank.h"
#include "support/format.h"

namespace tessera::mpi {
namespace {

/// A thread that serves one guest, on the guest's cores.
class Servant {
public:
    Servant(std::unique_ptr<gpu::Device> device, Cores cores)
        : thread_([this, own = std::move(device), where = std::move(cores)]() mutable {
              run_this_thread_on(where);
              gpu::guest::serve(*own, line_);
              own.reset();
          }) {}

    ~Servant() {
        line_.close();
        thread_.join();
    }

    const SharedMemory::Name& line() const { return line_.name(); }

private:
    gpu::guest::Line line_;
    std::thread thread_;
};

std::list<Servant>& servants() {
    static std::list<Servant> all;
    return all;
}

/// Equal for ranks that may share a context. Empty for a rank that keeps to itself.
std::string party_name(const gpu::DeviceInfo& device, const gpu::DeviceOptions& options) {
    const char* wish = std::getenv("TESSERA_GUESTS");
    const bool joins = wish != nullptr ? std::atoi(wish) != 0 : !device.card_uuid.empty();
    if (!joins) return {};
    std::string name =
        format("{} {} {}", device.backend,
               device.card_uuid.empty() ? std::to_string(device.id) : device.card_uuid,
               options.subgroup_size.value_or(-1));
    for (const std::string& lack : options.without) name += " " + lack;
    return name;
}

}  // namespace

Communicator party_of(const gpu::DeviceInfo* device, const gpu::DeviceOptions& options,
                      const Communicator& ranks) {
    const Communicator node = ranks.on_this_node();
    const bool can_join = device != nullptr && ranks.shares_memory_with(ranks.rank());
    const std::string name = can_join ? party_name(*device, options) : "";
    const auto names = node.all_gather(std::as_bytes(std::span(name)));
    const auto host = std::ranges::find(names, names[node.rank()]) - names.begin();
    return node.split(name.empty() ? node.rank() : static_cast<int>(host));
}

std::unique_ptr<gpu::Device> open_for_party(const gpu::DeviceInfo& device,
                                            const gpu::DeviceOptions& options,
                                            const Communicator& party) {
    if (party.size() == 1) return gpu::open_device(device, options);
    const Cores cores = usable_cores();
    run_on(cores);  // a guest and its servant both spin
    const auto all_cores = party.gather(std::as_bytes(std::span(cores)));

    std::unique_ptr<gpu::Device> own;
    std::vector<SharedMemory::Name> lines(party.size());
    if (party.is_root()) {
        own = gpu::open_device(device, options);
        for (int guest = 1; guest < party.size(); ++guest) {
            lines[guest] = servants()
                               .emplace_back(gpu::open_device(device, options),
                                             values_in<int>(all_cores[guest]))
                               .line();
        }
    }
    party.broadcast(std::as_writable_bytes(std::span(lines)));
    if (own) return own;
    return gpu::guest::open_device(gpu::restricted(device, options), lines[party.rank()]);
}

void dismiss_guests() {
    servants().clear();
}

}  // namespace tessera::mpi
