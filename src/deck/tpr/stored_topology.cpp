#include "deck/tpr/stored_topology.h"

#include <algorithm>

#include "deck/limits.h"
#include "support/arithmetic.h"

namespace tessera::deck::tpr {
namespace {

class TopologyDecoder {
public:
    TopologyDecoder(Stream& in, int atom_count)
        : in_(in), types_(interaction_types(in.layout.version)) {
        topology_.atom_count = atom_count;
    }

    StoredTopology read() {
        in_.part = "names";
        for (int left = in_.count(8); left > 0; --left) symbols_.push_back(in_.text());
        topology_.title = symbol();
        in_.part = "force field";
        read_force_field();
        in_.part = "molecules";
        for (int left = in_.count(4); left > 0; --left) read_molecule();
        read_blocks();
        if (in_.flag()) topology_.intermolecular_lists = read_lists(topology_.atom_count);
        if (!in_.has(since::no_atom_type_list)) {
            const std::int64_t count = in_.count(4);
            in_.skip_integers(count);
            if (!in_.has(since::no_implicit_solvent)) in_.skip_reals(5 * count);
        }
        in_.part = "correction maps";
        read_cmaps();
        in_.part = "groups";
        read_groups();
        if (in_.has(since::exclusion_group)) {
            topology_.mutually_excluded_atoms =
                in_.indices(in_.long_integer(), topology_.atom_count, "atom");
        }
        return std::move(topology_);
    }

private:
    std::string_view symbol() { return symbols_[in_.index(size_of(symbols_), "name")]; }

    std::string_view name() {
        const std::string_view text = symbol();
        in_.require(text.size() <= limits::stored_name, "a name is too long");
        return text;
    }

    void read_force_field() {
        topology_.atom_types = in_.count(1);
        type_of_parameters_ = in_.indices(in_.integer(), size_of(types_), "interaction type");
        topology_.repulsion_power = in_.floating(8);
        topology_.pair_charge_factor = in_.real();
        const std::int64_t pairs = square<std::int64_t>(topology_.atom_types);
        in_.require(pairs <= size_of(type_of_parameters_), "pairs of atom types lack parameters");
        for (const int number : type_of_parameters_) {
            const InteractionType& type = types_[number];
            in_.require(!type.directive.empty(), "an energy term has parameters");
            if (size_of(topology_.parameters) < pairs) {
                in_.require(type.directive == "nonbond_params", "atom types lack parameters");
                topology_.is_buckingham |= type.function == 2;
            }
            topology_.parameters.push_back(read_columns(in_, type));
        }
        topology_.parameters.emplace_back();
    }

    void read_atoms(std::vector<StoredAtom>& atoms) {
        constexpr int least_bytes = 44, shell = 2, dummy = 4;
        atoms.resize(in_.count(least_bytes));
        in_.require(!atoms.empty(), "a molecule has no atoms");
        std::vector<std::pair<std::string_view, int>> residues(in_.count(9));
        for (StoredAtom& atom : atoms) {
            for (StoredAtom::Values* state : {&atom.a, &atom.b}) {
                state->mass = in_.real();
                state->charge = in_.real();
            }
            for (StoredAtom::Values* state : {&atom.a, &atom.b}) {
                state->type = in_.short_integer();
                in_.require(state->type < topology_.atom_types, "an atom's type is unknown");
            }
            const int particle = in_.index(dummy + 1, "kind of particle");
            atom.is_shell = particle == shell;
            atom.is_dummy = particle == dummy;
            atom.residue_number = in_.index(size_of(residues), "residue");
            in_.skip_integers(1);  // the element
        }
        for (StoredAtom& atom : atoms) atom.name = name();
        in_.skip_integers(2 * std::ssize(atoms));  // the names of the types
        for (auto& [residue_name, number] : residues) {
            residue_name = name();
            number = in_.integer();
            in_.byte();  // the insertion code
        }
        for (StoredAtom& atom : atoms) {
            const auto& residue = residues[atom.residue_number];
            atom.residue_name = residue.first;
            atom.residue_number = residue.second;
        }
    }

    /// Modules that replace bonds by connections leave those without a set of parameters.
    int read_parameter_index(int type) {
        const int index = in_.integer();
        const int count = size_of(type_of_parameters_);
        if (index == -1 && types_[type].is("bonds", 5)) return count;
        in_.require(index >= 0 && index < count && type_of_parameters_[index] == type,
                    "an interaction has no parameters of its type");
        return index;
    }

    std::vector<InteractionList> read_lists(int atom_count) {
        std::vector<InteractionList> lists;
        for (int number = 0; number < size_of(types_); ++number) {
            const int length = in_.count(4);
            if (length == 0) continue;
            InteractionList& list = lists.emplace_back(InteractionList{types_[number]});
            const int stride = list.type.atoms + 1;
            in_.require(length % stride == 0, "a list of interactions ends within one");
            list.entries.reserve(length);
            for (int at = 0; at < length; at += stride) {
                list.entries.push_back(read_parameter_index(number));
                for (int atom = 1; atom < stride; ++atom) {
                    list.entries.push_back(in_.index(atom_count, "atom"));
                }
            }
        }
        return lists;
    }

    void read_exclusions(StoredMolecule& molecule) {
        const int atoms = size_of(molecule.atoms);
        in_.require(in_.integer() == atoms, "the exclusions are for another number of atoms");
        const int total = in_.count(4);
        const std::vector<int> starts = in_.indices(atoms + 1L, total + 1L, "exclusion");
        in_.require(starts.front() == 0 && starts.back() == total && std::ranges::is_sorted(starts),
                    "the exclusions are out of order");
        for (int atom = 0; atom < atoms; ++atom) {
            for (int at = starts[atom]; at < starts[atom + 1]; ++at) {
                const int other = in_.index(atoms, "atom");
                if (other != atom) molecule.excluded_pairs.push_back({atom, other});
            }
        }
    }

    void read_molecule() {
        StoredMolecule& molecule = topology_.molecules.emplace_back(StoredMolecule{name()});
        read_atoms(molecule.atoms);
        molecule.lists = read_lists(size_of(molecule.atoms));
        in_.skip_integers(in_.count(4) + 1L);  // charge groups
        read_exclusions(molecule);
    }

    void read_blocks() {
        constexpr const char* miscounted = "the molecules do not add up to the number of atoms";
        std::int64_t total = 0;
        for (int left = in_.count(20); left > 0; --left) {
            StoredBlock& block = topology_.blocks.emplace_back();
            block.type = in_.index(size_of(topology_.molecules), "molecule type");
            block.count = in_.integer();
            const std::int64_t atoms =
                block.count * std::ssize(topology_.molecules[block.type].atoms);
            total += atoms;
            in_.require(atoms >= 0 && total <= topology_.atom_count, miscounted);
            in_.skip_integers(1);  // the atoms in one molecule
            for (auto* positions : {&block.restraint_positions, &block.restraint_positions_b}) {
                *positions = in_.vectors(in_.integer());
                in_.require(positions->empty() || std::ssize(*positions) == atoms,
                            "the restraint positions are for another number of atoms");
            }
        }
        in_.require(in_.integer() == total && total == topology_.atom_count, miscounted);
    }

    void read_cmaps() {
        const int count = in_.count(4);
        const int size = in_.integer();
        in_.require(count == 0 || (size >= 4 && size <= limits::cmap_size),
                    "the grid has an impossible size");
        for (int map = 0; map < count; ++map) {
            Cmap& cmap = topology_.cmaps.emplace_back(Cmap{size});
            for (int point = 0; point < size * size; ++point) {
                cmap.energies.push_back(in_.real());
                in_.skip_reals(3);  // derivatives, which follow from the energies
            }
        }
    }

    void read_groups() {
        std::vector<std::vector<int>> name_numbers;
        for (std::size_t left = topology_.divisions.size(); left > 0; --left) {
            const int count = in_.index(limits::groups + 2, "division into groups numbering");
            name_numbers.push_back(in_.indices(count, std::numeric_limits<int>::max(), "group"));
        }
        std::vector<std::string_view> names(in_.count(4));
        for (std::string_view& group_name : names) group_name = symbol();
        // grompp's own "rest" follows the index file's groups, and only the walls follow it.
        const auto rest = names.rend() - std::find(names.rbegin(), names.rend(), "rest") - 1;
        for (int division = 0; division < size_of(name_numbers); ++division) {
            StoredGroups& groups = topology_.divisions[division];
            for (const int number : name_numbers[division]) {
                in_.require(number < size_of(names), "a group has no name");
                if (number == rest) groups.rest = size_of(groups.names);
                groups.names.push_back(names[number]);
            }
            groups.of_atom.resize(in_.count(1));
            in_.require(groups.of_atom.empty() || size_of(groups.of_atom) == topology_.atom_count,
                        "the groups are for another number of atoms");
            for (std::uint8_t& group : groups.of_atom) {
                group = in_.byte();
                in_.require(group <= groups.names.size(), "an atom's group is unknown");
            }
        }
    }

    Stream& in_;
    const std::vector<InteractionType> types_;
    std::vector<std::string_view> symbols_;
    std::vector<int> type_of_parameters_;
    StoredTopology topology_;
};

}  // namespace

bool StoredTopology::uses(std::string_view directive) const {
    const auto has_it = [&](const std::vector<InteractionList>& lists) {
        return std::ranges::any_of(
            lists, [&](const InteractionList& list) { return list.type.directive == directive; });
    };
    return has_it(intermolecular_lists) ||
           std::ranges::any_of(molecules, has_it, &StoredMolecule::lists);
}

StoredTopology read_stored_topology(Stream& in, int atom_count) {
    return TopologyDecoder(in, atom_count).read();
}

}  // namespace tessera::deck::tpr
