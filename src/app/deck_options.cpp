#include "app/deck_options.h"

#include <cstdio>

#include "model/thermodynamics.h"
#include "run/agreement.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {
namespace {

std::string first_error_of(const deck::Deck& deck) {
    for (const deck::Problem& problem : deck.problems) {
        if (problem.severity == deck::Problem::Severity::error) return to_string(problem);
    }
    return "none";
}

/// Throws InputError unless every rank reads the same deck, or every rank one with errors.
deck::Deck read_on_every_rank(const deck::Sources& sources, const mpi::Communicator& ranks) {
    deck::Deck deck;
    run::on_every_rank(ranks, [&] { deck = deck::read(sources); });
    if (ranks.size() == 1 || !ranks.any(deck.count(deck::Problem::Severity::error) == 0))
        return deck;
    const std::string complaint = "the ranks have read different decks";
    run::require_agreement(ranks, complaint, {{"the first error", first_error_of(deck)}});
    run::Facts facts = run::facts_of(deck.system, deck.settings, deck.state);
    facts["the number of warnings"] = std::to_string(deck.count(deck::Problem::Severity::warning));
    run::require_agreement(ranks, complaint, facts);
    return deck;
}

}  // namespace

void DeckOptions::declare(Usage& usage, std::vector<std::string>* decks) {
    usage.add({"DECK", decks ? Option::Target(decks) : &sources.deck,
               "A folder with run.mdp, topol.top and conf.gro, a .tpr, or a miniMD input file"});
    usage.add({"-s", &sources.run_input, "A whole deck, as gmx grompp writes it (.tpr)", "FILE"});
    usage.add({"-f", &sources.mdp, "Run parameters (.mdp)", "FILE"});
    usage.add({"-p", &sources.topology, "Topology (.top)", "FILE"});
    usage.add({"-c", &sources.coordinates, "Coordinates (.gro, .g96 or .pdb)", "FILE"});
    usage.add({"-n", &sources.index, "Index groups (.ndx)", "FILE"});
    usage.add({"-r", &sources.restraints, "Positions to restrain to (.gro, .g96 or .pdb)", "FILE"});
    usage.add({"--restraints-b", &sources.restraints_b, "The same for state B", "FILE"});
    usage.add({"--bonded-table", &sources.bonded_tables,
               "A table for bonded terms, such as NAME_b0.xvg; may repeat", "FILE"});
    usage.add({"--set", &sources.overrides, "Override an mdp option; may repeat", "KEY=VALUE"});
    usage.add({"--maxwarn", &allowed_warnings, "Go on past this many warnings", "N"});
}

deck::Deck DeckOptions::load(Warnings warnings, bool prints, const mpi::Communicator& ranks) const {
    using Severity = deck::Problem::Severity;
    if (allowed_warnings < 0) throw InputError("--maxwarn cannot be negative");
    deck::Deck loaded = read_on_every_rank(sources, ranks);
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

void prepare_trial(deck::Deck& deck) {
    constexpr std::uint64_t common_seed = 1;
    deck.state.seed = deck.settings.seed.value_or(common_seed);
    if (const auto& generation = deck.settings.generate_velocities) {
        generate_velocities(deck.system, generation->temperature,
                            generation->seed.value_or(common_seed), deck.state);
    }
}

}  // namespace tessera::app
