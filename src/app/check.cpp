#include <cstdio>

#include "app/deck_options.h"
#include "mpi/session.h"
#include "support/format.h"

namespace tessera::app {
namespace {

class Check : public Command {
public:
    void declare(Usage& usage) override {
        usage.may_run_apart = true;
        deck_.declare(usage);
        usage.examples = {"tessera check inputs/peptide",
                          "tessera check -f npt.mdp -p topol.top -c nvt.gro -r nvt.gro"};
    }

    ExitStatus run() override {
        const deck::Deck deck = deck_.load(Warnings::stop, mpi::Session::world().is_root());
        std::puts(format("The deck is ready: {} atoms.", deck.system.atom_count()).c_str());
        return ExitStatus::done;
    }

private:
    DeckOptions deck_;
};

const Registration<Check> registration("check", "Read a deck and list all of its problems");

}  // namespace
}  // namespace tessera::app
