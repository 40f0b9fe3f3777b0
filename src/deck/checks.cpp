#include "deck/checks.h"

#include <algorithm>

#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

/// PDB files may put the last digit of a name first.
bool is_same_name(std::string_view in_topology, std::string_view in_file, std::size_t width) {
    if (in_topology.substr(0, width) == in_file) return true;
    return !in_file.empty() && is_digit(in_file[0]) &&
           in_topology == std::string(in_file.substr(1)) + in_file[0];
}

/// Compares the names of the atoms that both the topology and the file have.
void check_names(const System& system, const Coordinates& coordinates, Severity severity,
                 Problems& problems) {
    int differing = 0;
    int first = 0;
    std::string_view expected;
    system.for_each_atom([&](const Atom& atom, int index) {
        if (index >= size_of(coordinates.labels) ||
            is_same_name(atom.name, coordinates.labels[index].name(), coordinates.name_width))
            return;
        if (differing++ > 0) return;
        first = index;
        expected = atom.name;
    });
    if (differing == 0) return;
    const Coordinates::Label& label = coordinates.labels[first];
    const std::string message = format(
        "atom {} is named {} here but {} in the topology ({} atom names differ); "
        "are the molecules in the same order?",
        first + 1, label.name(), expected, differing);
    problems.add(severity, {coordinates.start.file, label.line}, "{}",
                 fmt::make_format_args(message));
}

Place last_atom_of(const Coordinates& coordinates) {
    return {coordinates.start.file,
            coordinates.labels.empty() ? 0 : coordinates.labels.back().line};
}

}  // namespace

bool check_atoms(const System& system, const Coordinates& coordinates, Problems& problems) {
    if (size_of(coordinates.positions) != system.atom_count()) {
        problems.error(last_atom_of(coordinates), "this file has {} atoms, but the topology has {}",
                       coordinates.positions.size(), system.atom_count());
        return false;
    }
    check_names(system, coordinates, Severity::warning, problems);
    return true;
}

void check_restraint_atoms(const System& system, const Coordinates& reference, Problems& problems) {
    int needed = 0;
    system.for_each_molecule([&](const MoleculeType& type, int first) {
        for (const Term& term : type.terms) {
            if (shape_of(term.kind).atoms == 1)
                needed = std::max(needed, first + term.atoms[0] + 1);
        }
    });
    const int count = size_of(reference.positions);
    if (count < needed) {
        return problems.error(last_atom_of(reference),
                              "this file has {} atoms, but atom {} is restrained", count, needed);
    }
    if (count != system.atom_count()) {
        problems.warning(last_atom_of(reference),
                         "this file has {} atoms, but the topology has {}; the first {} are taken "
                         "to be the same",
                         count, system.atom_count(), std::min(count, system.atom_count()));
    }
    check_names(system, reference, Severity::note, problems);
}

void report(const std::vector<Finding>& findings, const Mdp& mdp, Place topology) {
    for (const auto& [severity, option, message] : findings) {
        if (severity == Severity::error && !option.empty()) {
            mdp.reject(option, message);
        } else {
            mdp.problems().add(severity, option.empty() ? topology : mdp.place(option), "{}",
                               fmt::make_format_args(message));
        }
    }
}

void check_meaning(const Deck& deck, SoundParts sound, const Mdp& mdp, Place topology) {
    const System none;
    const State& state = deck.state;
    report(validate(sound.system ? deck.system : none, deck.settings,
                    sound.box ? std::optional(state.box) : std::nullopt),
           mdp, topology);
    if (sound.system && sound.box && sound.positions)
        report(validate_positions(deck.system, deck.settings, state.box, state.positions), mdp,
               topology);
}

}  // namespace tessera::deck
