#include "app/deck_options.h"

#include <cstdio>

#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {

void DeckOptions::declare(Usage& usage) {
    usage.add({"DECK", &sources.deck,
               "A folder with run.mdp, topol.top and conf.gro, or a miniMD input file"});
    usage.add({"-f", &sources.mdp, "Run parameters (.mdp)", "FILE"});
    usage.add({"-p", &sources.topology, "Topology (.top)", "FILE"});
    usage.add({"-c", &sources.coordinates, "Coordinates (.gro, .g96 or .pdb)", "FILE"});
    usage.add({"-n", &sources.index, "Index groups (.ndx)", "FILE"});
    usage.add({"-r", &sources.restraints, "Positions to restrain to (.gro, .g96 or .pdb)", "FILE"});
    usage.add({"--set", &sources.overrides, "Override an mdp option; may repeat", "KEY=VALUE"});
    usage.add({"--maxwarn", &allowed_warnings, "Go on past this many warnings", "N"});
}

deck::Deck DeckOptions::load(Warnings warnings, bool prints) const {
    using Severity = deck::Problem::Severity;
    if (allowed_warnings < 0) throw InputError("--maxwarn cannot be negative");
    deck::Deck loaded = deck::read(sources);
    if (prints) {
        for (const deck::Problem& problem : loaded.problems) {
            std::fprintf(stderr, "%s\n", to_string(problem).c_str());
        }
    }
    if (const int errors = loaded.count(Severity::error); errors > 0) {
        throw InputError(format("the deck has {} error{}", errors, errors == 1 ? "" : "s"));
    }
    const int count = loaded.count(Severity::warning);
    if (warnings == Warnings::stop && count > allowed_warnings) {
        throw InputError(format("the deck has {0} warning{1}; --maxwarn {0} goes on regardless",
                                count, count == 1 ? "" : "s"));
    }
    return loaded;
}

}  // namespace tessera::app
