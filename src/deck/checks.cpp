#include "deck/checks.h"

#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

/// PDB files may put the last digit of a name first.
bool is_same_name(std::string_view in_topology, std::string_view in_file, std::size_t width) {
    if (in_topology.substr(0, width) == in_file) return true;
    return !in_file.empty() && is_digit(in_file[0]) &&
           in_topology == std::string(in_file.substr(1)) + in_file[0];
}

}  // namespace

bool check_atoms(const System& system, const Coordinates& coordinates, Problems& problems) {
    if (size_of(coordinates.positions) != system.atom_count()) {
        problems.error({coordinates.start.file,
                        coordinates.labels.empty() ? 0 : coordinates.labels.back().line},
                       "this file has {} atoms, but the topology has {}",
                       coordinates.positions.size(), system.atom_count());
        return false;
    }
    int differing = 0;
    int first = 0;
    std::string_view expected;
    system.for_each_atom([&](const Atom& atom, int index) {
        if (is_same_name(atom.name, coordinates.labels[index].name(), coordinates.name_width))
            return;
        if (differing++ > 0) return;
        first = index;
        expected = atom.name;
    });
    if (differing > 0) {
        const Coordinates::Label& label = coordinates.labels[first];
        problems.warning({coordinates.start.file, label.line},
                         "atom {} is named {} here but {} in the topology ({} atom names differ); "
                         "are the molecules in the same order?",
                         first + 1, label.name(), expected, differing);
    }
    return true;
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

}  // namespace tessera::deck
