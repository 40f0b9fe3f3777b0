#include "bench/replay.h"

#include <algorithm>
#include <cmath>

#include "bench/recording.h"
#include "engine/device_simulation.h"
#include "mpi/every_rank.h"
#include "support/stopwatch.h"

namespace tessera::bench {
namespace {

using engine::DeviceSimulation;

/// The first lifetimes record their graphs, and time their phases.
constexpr int untimed_lifetimes = 4;

/// A rank between two lifetimes. Atomics round differently each time, so a replay starts every
/// lifetime from the recorded bits, and the same atoms migrate.
struct Keyframe {
    explicit Keyframe(const domain::Domain& domain)
        : positions(domain.atoms.positions.read(0, domain.atoms.owned_slots)),
          velocities(domain.atoms.velocities.read(0, domain.atoms.owned_slots)),
          box(domain.box.read()) {}

    void restore(const domain::Domain& domain) const {
        domain.atoms.positions.write(positions);
        domain.atoms.velocities.write(velocities);
        domain.box.write(box);
    }

    std::vector<float4> positions, velocities;
    std::vector<DeviceBox> box;
};

struct RecordedRun {
    Recording messages;
    std::vector<Keyframe> keyframes;
    std::vector<float4> last_forces;
};

const domain::Domain& domain_of(DeviceSimulation& simulation) {
    return simulation.context().stages().domain;
}

double relative_difference(const std::vector<float4>& found, const std::vector<float4>& recorded) {
    double difference = 0, size = 0;
    for (std::size_t slot = 0; slot < recorded.size(); ++slot) {
        difference += square(length(to_vec3(found.at(slot)) - to_vec3(recorded[slot])));
        size += square(length(to_vec3(recorded[slot])));
    }
    return difference == 0 ? 0 : std::sqrt(difference / size);
}

std::vector<float4> forces_by_slot(DeviceSimulation& simulation) {
    simulation.context().compute_forces(forces_only);
    return domain_of(simulation).take_forces();
}

std::int64_t listed_pairs(const engine::Stages& stages) {
    std::int64_t entries = 0;
    for (const search::PairList* list : {&stages.list, &stages.halo_list.value()}) {
        for (const RowSizes& row : list->outer_sizes().read())
            entries += row.masked + row.lennard_jones + row.charge_only;
    }
    return entries;
}

class Replayer {
public:
    Replayer(gpu::Device& device, const deck::Deck& deck, const engine::SimulationOptions& options,
             const mpi::Communicator& ranks, int lifetimes)
        : device_(device),
          deck_(deck),
          options_(options),
          ranks_(ranks),
          lifetimes_(untimed_lifetimes + lifetimes) {}

    /// Returns all but the times.
    Replay record_run() {
        const auto simulation = simulation_in(record(run_.messages, device_, ranks_));
        const auto pairs = from_every_rank(ranks_, listed_pairs(simulation->context().stages()));
        Replay result = {static_cast<int>(std::ranges::max_element(pairs) - pairs.begin())};
        run_.messages.keeps_messages = result.rank == ranks_.rank();
        seconds_per_step(*simulation,
                         [&](int) { run_.keyframes.emplace_back(domain_of(*simulation)); });
        run_.last_forces = forces_by_slot(*simulation);

        const engine::Stages& stages = simulation->context().stages();
        mpi::Traffic traffic = stages.repartitioner->halo().traffic();
        for (const auto& force : stages.forces) traffic = traffic + force->traffic();
        result.bytes_per_step = static_cast<double>(traffic.bytes);
        result.atoms = size_of(download(stages.domain));
        result.steps_per_lifetime = simulation->restart_interval();
        result.has_compact_mesh = simulation->setup().settings.mesh.is_compact();
        return result;
    }

    ReplayedRank replay_through(std::string_view transport) {
        const auto simulation =
            simulation_in(replay(run_.messages, transport, device_, ranks_, staging_seconds_));
        ReplayedRank result;
        result.seconds_per_step = seconds_per_step(*simulation, [&](int lifetime) {
            const Keyframe& recorded = run_.keyframes.at(lifetime);
            const double error = relative_difference(Keyframe(domain_of(*simulation)).velocities,
                                                     recorded.velocities);
            if (!(error <= result.velocity_error)) result.velocity_error = error;
            recorded.restore(domain_of(*simulation));
        });
        result.force_error = relative_difference(forces_by_slot(*simulation), run_.last_forces);
        return result;
    }

    double time_whole_system() {
        DeviceSimulation whole(device_, deck_.system, deck_.settings, deck_.state, options_);
        if (!deck_.settings.continuation) whole.constrain_start();
        // In one go, since one rank has no reason to wait for its device at each search.
        const int steps = lifetimes_ * search::longest_search_interval / 2;
        whole.advance(steps);
        const Stopwatch watch;
        whole.advance(steps);
        return watch.seconds() / steps;
    }

private:
    std::unique_ptr<DeviceSimulation> simulation_in(const Surroundings& surroundings) const {
        engine::SimulationOptions options = options_;
        options.transport = surroundings.transport;
        options.extra_forces.push_back(surroundings.order_of_halo);
        auto simulation = std::make_unique<DeviceSimulation>(
            device_, deck_.system, deck_.settings, deck_.state, options, surroundings.ranks);
        if (!deck_.settings.continuation) simulation->constrain_start();
        return simulation;
    }

    double seconds_per_step(DeviceSimulation& simulation,
                            const std::function<void(int lifetime)>& afterwards) {
        std::vector<double> times;
        for (int lifetime = 0; lifetime < lifetimes_; ++lifetime) {
            const int interval = simulation.restart_interval();
            const auto steps = interval - simulation.context().step() % interval;
            staging_seconds_ = 0;
            const Stopwatch watch;
            simulation.advance(steps);
            if (lifetime >= untimed_lifetimes)
                times.push_back((watch.seconds() - staging_seconds_) / static_cast<double>(steps));
            afterwards(lifetime);
        }
        std::ranges::sort(times);
        return times[times.size() / 2];
    }

    gpu::Device& device_;
    const deck::Deck& deck_;
    const engine::SimulationOptions& options_;
    const mpi::Communicator& ranks_;
    int lifetimes_;
    RecordedRun run_;
    double staging_seconds_ = 0;
};

/// An MPI that takes device memory cannot be stood in for.
bool can_replay_through(std::string_view transport, gpu::Device& device) {
    if (transport.starts_with("device") && device.allocate(1)->address() == nullptr) return false;
    return transport.ends_with("mailboxes") ? device.capabilities().has_mailboxes
                                            : transport == "host-mpi";
}

}  // namespace

Replay replay_slowest_rank(gpu::Device& device, const deck::Deck& deck,
                           const engine::SimulationOptions& options, const mpi::Communicator& ranks,
                           int lifetimes) {
    Replayer replayer(device, deck, options, ranks, lifetimes);
    Replay result = replayer.record_run();
    const int slowest = result.rank;
    ranks.barrier();
    if (ranks.rank() == slowest) {
        for (std::size_t index = 0; index < mpi::transport_names.size(); ++index) {
            if (can_replay_through(mpi::transport_names[index], device))
                result.by_transport[index] = replayer.replay_through(mpi::transport_names[index]);
        }
        result.whole_seconds_per_step = replayer.time_whole_system();
    }
    ranks.broadcast(std::as_writable_bytes(std::span(&result, 1)), slowest);
    return result;
}

}  // namespace tessera::bench
