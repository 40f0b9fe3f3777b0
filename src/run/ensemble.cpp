#include "run/ensemble.h"

#include <algorithm>

#include "output/process.h"
#include "run/agreement.h"
#include "run/common_start.h"
#include "run/driver.h"
#include "run/make_simulation.h"
#include "run/shared_device.h"
#include "run/working_ranks.h"
#include "support/format.h"
#include "support/host.h"

namespace tessera::run {
namespace {

std::vector<std::string> names_of(const std::vector<Replica>& all) {
    std::vector<std::string> names;
    for (const Replica& replica : all) names.push_back(replica.options.name);
    return names;
}

class Ensemble {
public:
    Ensemble(const std::vector<Replica>& all, engine::SimulationOptions options,
             const mpi::Communicator& world)
        : all_(all),
          options_(std::move(options)),
          replicas_(names_of(all), world),
          origins_(all.size()),
          inputs_(all.size()),
          runs_(all.size()) {}

    Outcome run(const ExchangeOptions& exchange_options) {
        read();
        if (replicas_.count() == 1 && !is_needed()) return Outcome::finished;
        if (exchange_options.interval > 0) plan_exchange(exchange_options);
        replicas_.count() == 1 ? build(0) : build_several();
        replicas_.for_each([&](int replica) { runs_[replica]->open_files(); });

        std::vector<Run*> by_replica;
        for (const std::unique_ptr<Run>& run : runs_) by_replica.push_back(run.get());
        Runs runs(replicas_, by_replica);
        return drive(runs, pacing_, exchange_ ? &*exchange_ : nullptr);
    }

private:
    void read() {
        replicas_.for_each([&](int replica) {
            origins_[replica].emplace(all_[replica].options, replicas_.ranks());
        });
        if (replicas_.count() > 1) find_common_start(replicas_, origins_);
        replicas_.for_each(
            [&](int replica) { inputs_[replica] = all_[replica].read(*origins_[replica]); });
        pacing_ = origins_[replicas_.local().front()]->options();
    }

    /// Leaves a single run to the ranks that it pays to use. Returns whether this is one of them.
    bool is_needed() {
        const Input& input = inputs_.front();
        const auto [ranks, note] = choose_working_ranks(
            input.system, input.settings, input.state.box, options_, replicas_.world());
        if (!ranks) {
            pacing_.stop_signal();  // or one would end this rank, and the run with it
            return false;
        }
        if (note.empty()) return true;
        replicas_ = Replicas(names_of(all_), *ranks);
        origins_.front()->keep_to(*ranks, note);
        return true;
    }

    void plan_exchange(const ExchangeOptions& options) {
        std::vector<ExchangeCandidate> candidates(all_.size());
        for (const int replica : replicas_.local()) {
            const Input& input = inputs_[replica];
            const Origin& origin = *origins_[replica];
            candidates[replica] = {&input.system, &input.settings,
                                   origin.first_box().value_or(input.state.box),
                                   origin.first_step(input.settings)};
        }
        exchange_.emplace(options, check_exchange(options, replicas_, candidates), replicas_,
                          candidates, origins_[replicas_.local().front()]->record(exchange_record));
        options_.keeps_conditions = true;  // a replica keeps its lists, whatever atoms it is given
        // Replicas compare energies, which meshes chosen for different boxes would offset.
        if (options_.mesh == engine::MeshKind::fastest) options_.mesh = engine::MeshKind::of_deck;
    }

    void build(int replica) {
        Input& input = inputs_[replica];
        const Bias::Use use =
            origins_[replica]->resumed() ? Bias::Use::resumed_run : Bias::Use::new_run;
        const MakeSimulation make = [&](State state) {
            if (options_.bias)
                options_.bias->start(input.system, input.settings, use, state.forces);
            if (!device_) {
                return make_simulation(input.system, input.settings, std::move(state), options_,
                                       replicas_.ranks());
            }
            return make_simulation(device_->share_of(replica), input.system, input.settings,
                                   std::move(state), options_, replicas_.ranks());
        };
        runs_[replica] = std::make_unique<Run>(std::move(*origins_[replica]), input.system,
                                               input.settings, std::move(input.state), make);
    }

    /// The largest replica goes first, and shows what the others will need.
    void build_several() {
        std::vector<const System*> systems(all_.size());
        for (const int replica : replicas_.local()) systems[replica] = &inputs_[replica].system;
        device_.emplace(options_, replicas_, systems);
        pacing_.takes_whole_lifetimes = replicas_.world().any(device_->is_gpu());
        const int largest = std::ranges::max(
            replicas_.local(), {}, [&](int replica) { return systems[replica]->atom_count(); });
        replicas_.for_each([&](int replica) {
            if (replica != largest) return;
            build(replica);
            device_->require_room_for_all(largest);
        });
        replicas_.for_each([&](int replica) {
            try {
                if (replica != largest) build(replica);
            } catch (const OutOfMemory& error) {
                device_->refuse_for_lack_of_room(largest, error.what());
            }
        });
        const int ranks = replicas_.world().size();
        if (!replicas_.world().is_root()) return;
        output::tell(format("Running {} replicas on {}{}", replicas_.count(), device_->name(),
                            ranks > 1 ? format(", {} ranks", ranks) : ""));
    }

    const std::vector<Replica>& all_;
    engine::SimulationOptions options_;
    RunOptions pacing_;
    Replicas replicas_;
    std::optional<SharedDevice> device_;
    std::optional<Exchange> exchange_;

    // By replica; only the local ones are filled.
    std::vector<std::optional<Origin>> origins_;  // until the runs take them
    std::vector<Input> inputs_;
    std::vector<std::unique_ptr<Run>> runs_;
};

}  // namespace

Outcome run_ensemble(const std::vector<Replica>& all, const engine::SimulationOptions& options,
                     const ExchangeOptions& exchange, const mpi::Communicator& world) {
    if (world.size() > 1) {
        require_agreement(world, "the ranks were given different options",
                          {{"the number of replicas", std::to_string(all.size())}});
    }
    return Ensemble(all, options, world).run(exchange);
}

}  // namespace tessera::run
