#include "bench/replay.h"

#include <cstdio>
#include <nlohmann/json.hpp>

#include "app/deck_options.h"
#include "app/device_options.h"
#include "run/make_simulation.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;
constexpr double micro = 1e-6;

Json to_json(const bench::Replay& replay, const gpu::DeviceInfo& device, int ranks, int atoms) {
    Json json = {{"format_version", format_version},
                 {"backend", device.backend},
                 {"device", device.name},
                 {"atoms", atoms},
                 {"ranks", ranks},
                 {"rank", replay.rank},
                 {"atoms_of_rank", replay.atoms},
                 {"compact_mesh", replay.has_compact_mesh},
                 {"search_interval", replay.steps_per_lifetime},
                 {"bytes_per_step", replay.bytes_per_step},
                 {"whole_microseconds", replay.whole_seconds_per_step / micro}};
    for (std::size_t index = 0; index < replay.by_transport.size(); ++index) {
        const bench::ReplayedRank& alone = replay.by_transport[index];
        if (alone.seconds_per_step == 0) continue;
        json["replays"].push_back({{"transport", mpi::transport_names[index]},
                                   {"microseconds", alone.seconds_per_step / micro},
                                   {"force_error", alone.force_error},
                                   {"velocity_error", alone.velocity_error},
                                   {"correct", alone.is_faithful()}});
    }
    return json;
}

std::string as_table(const bench::Replay& replay, int ranks) {
    std::string text = format(
        "The whole system takes {:.1f} us a step. Rank {} of {} has {} atoms, and receives "
        "{:.2f} MB a step.\n\n{:<18}{:>10}{:>15}{:>13}\n",
        replay.whole_seconds_per_step / micro, replay.rank, ranks, replay.atoms,
        replay.bytes_per_step / 1e6, "Transport", "us a step", "Times as fast", "Force error");
    for (std::size_t index = 0; index < replay.by_transport.size(); ++index) {
        const bench::ReplayedRank& alone = replay.by_transport[index];
        if (alone.seconds_per_step == 0) continue;
        text += format("{:<18}{:>10.1f}{:>15.2f}{:>13.1e}{}\n", mpi::transport_names[index],
                       alone.seconds_per_step / micro,
                       replay.whole_seconds_per_step / alone.seconds_per_step, alone.force_error,
                       alone.is_faithful() ? "" : "  WRONG");
    }
    return text;
}

class Replay : public Command {
public:
    void declare(Usage& usage) override {
        deck_.declare(usage);
        usage.add({"--lifetimes", &lifetimes_, "Time so many lifetimes of the pair list (5)", "N"});
        usage.add({"--json", &json_, "Print JSON instead of a table"});
        device_.declare(usage);
        usage.examples = {"mpirun -np 4 tessera replay inputs/peptide"};
        usage.remarks =
            "The ranks may share one GPU. The times leave out the link between GPUs, and their "
            "waiting for each other.";
    }

    ExitStatus run() override {
        const mpi::Communicator& world = mpi::Session::world();
        if (world.size() == 1) throw InputError("replay needs several ranks: start it with mpirun");
        if (lifetimes_ < 1) throw InputError("--lifetimes must be 1 or more");
        deck::Deck deck = deck_.load(Warnings::pass, world.is_root());
        prepare_trial(deck);
        if (deck.settings.minimises())
            throw InputError("replay times dynamics, and this deck minimises");
        const engine::SimulationOptions options = {.device = device_.get(),
                                                   .mesh = engine::MeshKind::fastest};
        const mpi::Placement placement = run::place_on_checked_device(options, world);
        if (!placement.device)
            throw InputError("replay needs an OpenCL or CUDA device, not the reference backend");

        const bench::Replay replay =
            bench::replay_slowest_rank(*placement.device, deck, options, world, lifetimes_);
        const Json report =
            to_json(replay, placement.device->info(), world.size(), deck.system.atom_count());
        std::fputs((json_ ? report.dump(2) + '\n' : as_table(replay, world.size())).c_str(),
                   stdout);
        if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
        return std::ranges::all_of(replay.by_transport, &bench::ReplayedRank::is_faithful)
                   ? ExitStatus::done
                   : ExitStatus::failed;
    }

private:
    DeckOptions deck_;
    DeviceOptions device_;
    int lifetimes_ = 5;
    bool json_ = false;
};

const Registration<Replay> registration("replay",
                                        "Time one rank of several alone, to foresee several GPUs");

}  // namespace
}  // namespace tessera::app
