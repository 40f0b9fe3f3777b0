#include "deck/distance_restraints.h"

namespace tessera::deck {
namespace {

bool is_distance_restraint(const Term& term) {
    return term.kind == TermKind::distance_restraint;
}

void check_labels(const std::vector<Term>& terms, std::string_view owner, Place topology,
                  Problems& problems) {
    const Term* previous = nullptr;
    for (const Term& term : terms) {
        if (!is_distance_restraint(term)) continue;
        if (previous && previous->parameters[0] == term.parameters[0] &&
            previous->parameters != term.parameters) {
            problems.error(topology,
                           "the pairs with label {} in the distance restraints of {} form one "
                           "restraint, but differ in their type, bounds or weight",
                           term.parameters[0], owner);
        }
        previous = &term;
    }
}

}  // namespace

void apply_distance_restraint_options(const Mdp& mdp, Place topology, System& system) {
    const auto for_each_list = [&](auto visit) {
        for (MoleculeType& type : system.molecule_types) visit(type.terms, type.name);
        visit(system.intermolecular_terms, "the system");
    };
    if (mdp.keyword("disre") == "no") {
        return for_each_list([](std::vector<Term>& terms, std::string_view) {
            std::erase_if(terms, is_distance_restraint);
        });
    }
    if (mdp.number("disre-tau") != 0)
        mdp.reject("disre-tau", "Tessera does not support time-averaged distance restraints");
    const double force_constant = mdp.number("disre-fc");
    const std::string_view weighting = mdp.keyword("disre-weighting");
    system.options_applied.insert(system.options_applied.end(),
                                  {{"disre", "simple"},
                                   {"disre-fc", format("{}", force_constant)},
                                   {"disre-weighting", std::string(weighting)}});
    for_each_list([&](std::vector<Term>& terms, std::string_view owner) {
        check_labels(terms, owner, topology, mdp.problems());
        for (Term& term : terms) {
            if (!is_distance_restraint(term)) continue;
            // A topology's type 2 is conservative whatever the option says.
            const bool is_conservative = weighting == "conservative" || term.parameters[1] == 2;
            term.parameters[1] = is_conservative ? conservative_weighting : equal_weighting;
            term.parameters[5] *= force_constant;
        }
    });
}

}  // namespace tessera::deck
