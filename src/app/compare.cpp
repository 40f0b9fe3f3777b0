#include <cstdio>

#include "app/deck_options.h"
#include "app/device_options.h"
#include "check/comparison.h"
#include "mpi/session.h"
#include "run/make_simulation.h"
#include "support/errors.h"

namespace tessera::app {
namespace {

class Compare : public Command {
public:
    void declare(Usage& usage) override {
        deck_.declare(usage);
        usage.add({.names = "--backend",
                   .target = &backends_,
                   .help = "One of the two backends; give it twice",
                   .value_name = "NAME",
                   .choices = {"auto", "opencl", "cuda", "reference"},
                   .required = true});
        usage.add({"--steps", &steps_, "The length of the trajectory (20)", "N"});
        device_.declare(usage, false);
        usage.examples = {"tessera compare inputs/peptide --backend reference --backend opencl"};
    }

    ExitStatus run() override {
        if (backends_.size() != 2) throw InputError("compare needs --backend exactly twice");
        if (steps_ < 0) throw InputError("--steps must be 0 or more");
        const mpi::Communicator& world = mpi::Session::world();
        deck::Deck deck = deck_.load(Warnings::pass, world.is_root());
        prepare_trial(deck);

        const std::array trials = {try_backend(deck, backends_[0], world),
                                   try_backend(deck, backends_[1], world)};
        int disagreements = 0;
        if (world.is_root()) {
            const check::Comparison comparison = check::compare(deck.settings, trials);
            disagreements = comparison.disagreements;
            std::printf("%s\n%s\n", comparison.table.c_str(),
                        disagreements > 0 ? "The backends disagree." : "The backends agree.");
            std::fflush(stdout);
        }
        return world.any(disagreements > 0) ? ExitStatus::failed : ExitStatus::done;
    }

private:
    /// The reference runs on the root alone, so that it can judge a decomposition.
    check::Trial try_backend(const deck::Deck& deck, const std::string& backend,
                             const mpi::Communicator& world) const {
        const bool is_reference = backend == "reference";
        if (is_reference && !world.is_root()) return {};
        const int steps = deck.settings.minimises() ? 0 : steps_;
        engine::SimulationOptions options{.untuned = true, .single_point = steps == 0};
        if (!is_reference) options.device = device_.get();
        options.device.backend = backend;
        const auto simulation =
            run::make_simulation(deck.system, deck.settings, deck.state, options,
                                 is_reference ? mpi::Communicator() : world);
        return check::try_out(*simulation, deck.settings, steps);
    }

    DeckOptions deck_;
    DeviceOptions device_;
    std::vector<std::string> backends_;
    int steps_ = 20;
};

const Registration<Compare> registration("compare", "Compare two backends on a deck");

}  // namespace
}  // namespace tessera::app
