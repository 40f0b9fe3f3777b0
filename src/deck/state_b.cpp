#include "deck/state_b.h"

#include <algorithm>

#include "deck/limits.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

/// The interactions that a coupled molecule has in one state.
struct Interactions {
    bool van_der_waals = true;
    bool coulomb = true;
    bool operator==(const Interactions&) const = default;
};

Interactions read_interactions(const Mdp& mdp, std::string_view option) {
    return mdp.choose<Interactions>(option, {{"vdw-q", {true, true}},
                                             {"vdw", {true, false}},
                                             {"q", {false, true}},
                                             {"none", {false, false}}});
}

/// Returns the row of a new type that has no Lennard-Jones interaction.
int add_decoupled_type(LennardJonesTable& table) {
    LennardJonesTable wider{table.types + 1};
    wider.pairs.resize(square(wider.types));
    for (int first = 0; first < table.types; ++first) {
        for (int second = 0; second < table.types; ++second)
            wider.pairs[first * wider.types + second] = table(first, second);
    }
    table = std::move(wider);
    return table.types - 1;
}

/// Excludes all of a molecule's atoms from each other, and lists the pairs that this would lose.
void list_inner_pairs(const LennardJonesTable& table, MoleculeType& type) {
    const int count = size_of(type.atoms);
    for (int first = 0; first < count; ++first) {
        std::vector<int> others;
        for (int second = 0; second < count; ++second) {
            if (second != first) others.push_back(second);
            if (second <= first || std::ranges::binary_search(type.exclusions[first], second))
                continue;
            const Atom &one = type.atoms[first], &other = type.atoms[second];
            const auto [c6, c12] = table(one.type, other.type);
            type.terms.push_back(
                {TermKind::nonbonded_pair, {first, second}, {c6, c12, one.charge * other.charge}});
        }
        type.exclusions[first] = std::move(others);
    }
}

bool changes_type_or_charge(const Atom& atom) {
    return atom.state_b().type != atom.type || atom.state_b().charge != atom.charge;
}

AtomState reduced_to(Interactions kept, AtomState atom, int decoupled_type) {
    if (!kept.van_der_waals) atom.type = decoupled_type;
    if (!kept.coulomb) atom.charge = 0;
    return atom;
}

void warn_of_poor_coupling(const Mdp& mdp, Interactions in_a, Interactions in_b) {
    constexpr Interactions none = {false, false};
    if (in_a == in_b) {
        mdp.problems().warning(mdp.place("couple-moltype"),
                               "couple-lambda0 equals couple-lambda1, so the molecule is the same "
                               "in both states");
    }
    if ((in_a == none || in_b == none) && mdp.keyword("integrator").starts_with("md")) {
        mdp.problems().note(mdp.place("integrator"),
                            "a decoupled molecule exchanges no heat with the rest; integrator = sd "
                            "keeps it at its temperature");
    }
}

void finish_pair(Term& pair, const Atom& first, const Atom& second, double charge_factor) {
    pair.parameters[2] = first.charge * second.charge * charge_factor;
    (*pair.in_state_b)[2] = first.state_b().charge * second.state_b().charge * charge_factor;
    if (!first.in_state_b && !second.in_state_b && pair.in_state_b == pair.parameters)
        pair.in_state_b.reset();
}

bool is_unfinished_pair(const Term& term) {
    return term.kind == TermKind::pair && term.in_state_b;
}

}  // namespace

void couple_molecules(const Mdp& mdp, System& system) {
    const std::string_view name = mdp.text("couple-moltype");
    if (name.empty()) return;
    const auto is_coupled = [&](const MoleculeType& type) {
        return type.name == name || lower_case(name) == "system";
    };
    if (std::ranges::none_of(system.molecule_types, is_coupled))
        return mdp.reject("couple-moltype", "[ molecules ] has none of this type");
    const Interactions in_a = read_interactions(mdp, "couple-lambda0");
    const Interactions in_b = read_interactions(mdp, "couple-lambda1");
    warn_of_poor_coupling(mdp, in_a, in_b);
    for (const char* option :
         {"couple-moltype", "couple-lambda0", "couple-lambda1", "couple-intramol"})
        system.options_applied.emplace_back(option, mdp.text(option));

    const int decoupled_type = add_decoupled_type(system.lennard_jones);
    for (MoleculeType& type : system.molecule_types) {
        if (!is_coupled(type)) continue;
        if (std::ranges::any_of(type.atoms, changes_type_or_charge)) {
            return mdp.reject("couple-moltype",
                              format("the topology already gives the atoms of {} other types or "
                                     "charges in state B",
                                     type.name));
        }
        // 1-4 pairs keep their full strength, whatever couple-intramol says.
        for (Term& term : type.terms) {
            if (term.kind == TermKind::pair) term.in_state_b.reset();
        }
        if (!mdp.flag("couple-intramol")) {
            if (size_of(type.atoms) > limits::exclusions_per_atom) {
                return mdp.reject("couple-intramol",
                                  format("{} passes the limit of {} atoms", type.name,
                                         limits::exclusions_per_atom));
            }
            list_inner_pairs(system.lennard_jones, type);
        }
        for (Atom& atom : type.atoms) {
            const AtomState start = reduced_to(in_a, atom.state_a(), decoupled_type);
            atom.in_state_b = reduced_to(in_b, atom.state_b(), decoupled_type);
            atom.type = start.type;
            atom.charge = start.charge;
        }
    }
}

void finish_state_b(double pair_charge_factor, System& system) {
    for (MoleculeType& type : system.molecule_types) {
        for (Atom& atom : type.atoms) {
            if (atom.in_state_b == atom.state_a()) atom.in_state_b.reset();
        }
        for (Term& term : type.terms) {
            if (!is_unfinished_pair(term)) continue;
            finish_pair(term, type.atoms[term.atoms[0]], type.atoms[term.atoms[1]],
                        pair_charge_factor);
        }
    }
    for (Term& term : system.intermolecular_terms) {
        if (!is_unfinished_pair(term)) continue;
        finish_pair(term, system.atom(term.atoms[0]), system.atom(term.atoms[1]),
                    pair_charge_factor);
    }
}

void finish_restraints_in_state_b(RestraintScaling scaling, System& system) {
    const auto for_each_restraint = [&](auto visit) {
        int first = 0;
        for (const MoleculeBlock& block : system.blocks) {
            MoleculeType& type = system.molecule_types[block.type];
            for (int copy = 0; copy < block.count; ++copy, first += size_of(type.atoms)) {
                for (Term& term : type.terms) {
                    if (term.kind == TermKind::position_restraint)
                        visit(term, first + term.atoms[0]);
                }
            }
        }
    };
    const auto moves = [&](int atom) {
        return system.restraint_positions_b[atom] != system.restraint_positions[atom];
    };
    bool any_moves = false;
    for_each_restraint([&](const Term&, int atom) { any_moves |= moves(atom); });

    // Another box, or another centre of mass, moves every position that is scaled.
    const bool all_move =
        (scaling != RestraintScaling::none && system.restraint_box_b != system.restraint_box) ||
        (scaling == RestraintScaling::centre_of_mass && any_moves);
    for_each_restraint([&](Term& term, int atom) {
        if (!term.in_state_b && (all_move || moves(atom))) term.in_state_b = term.parameters;
    });
    if (any_moves || all_move) return;
    system.restraint_positions_b = system.restraint_centres_b = {};
    system.restraint_box_b = {};
}

}  // namespace tessera::deck
