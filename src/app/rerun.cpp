#include "run/rerun.h"

#include "app/deck_options.h"
#include "app/device_options.h"
#include "app/signals.h"
#include "mpi/session.h"
#include "output/prefix.h"
#include "output/process.h"

namespace tessera::app {
namespace {

class RerunCommand : public Command {
public:
    void declare(Usage& usage) override {
        deck_.declare(usage);
        usage.add({.names = "--trajectory",
                   .target = &options_.trajectory,
                   .help = "The frames (.xtc, .trr, .h5md, .gro, .pdb or .g96)",
                   .value_name = "FILE",
                   .required = true});
        usage.add({.names = "-o,--output",
                   .target = &prefix_,
                   .help = "Write PREFIX.edr, PREFIX.log and the rest",
                   .value_name = "PREFIX",
                   .required = true});
        usage.add({"--rebuild-sites", &options_.rebuilds_sites,
                   "Build virtual sites anew in every frame"});
        usage.add({"--deterministic", &options_.simulation.deterministic,
                   "Repeat bit for bit on the same device and ranks"});
        usage.add({"--pme-ranks", &options_.simulation.pme_ranks,
                   "Ranks that compute only the mesh", "N"});
        device_.declare(usage);
        usage.examples = {
            "tessera rerun inputs/peptide --trajectory md.xtc -o again",
            "tessera rerun deck --set 'energygrps=Protein SOL' --trajectory md.xtc -o groups"};
    }

    ExitStatus run() override {
        const mpi::Communicator& world = mpi::Session::world();
        const output::Prefix prefix(prefix_);
        options_.files = {.log = prefix.with(".log"),
                          .energies = prefix.with(".edr"),
                          .forces = prefix.with(".trr"),
                          .dhdl = prefix.with(output::DhdlRecord::suffix),
                          .summary = prefix.with(".json"),
                          .command_line = output::command_line()};
        options_.simulation.device = device_.get();
        listen_for_stop_signals();
        options_.stop_signal = listen_for_stop_signals;

        std::optional<output::PrefixLock> lock;
        if (world.is_root()) lock.emplace(prefix);
        const deck::Deck deck = deck_.load(Warnings::pass, world.is_root());
        run::rerun(deck.system, deck.settings, options_, world);
        return ExitStatus::done;
    }

private:
    DeckOptions deck_;
    DeviceOptions device_;
    run::RerunOptions options_;
    std::filesystem::path prefix_;
};

const Registration<RerunCommand> rerun_registration(
    "rerun", "Compute the energies of a trajectory's frames");

}  // namespace
}  // namespace tessera::app
