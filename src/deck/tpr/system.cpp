#include "deck/tpr/system.h"

#include <algorithm>
#include <map>

#include "deck/limits.h"
#include "deck/molecule.h"
#include "deck/state_b.h"
#include "support/arithmetic.h"

namespace tessera::deck::tpr {
namespace {

using Role = Function::Role;
using Atoms = std::span<const int>;
using Values = std::vector<double>;

/// Returns null for a directive that the text reader skips too: an option refuses it.
const Function* function_of(const InteractionType& type) {
    const Function* function = find_function(type.directive, type.function);
    if (function && function->role != Role::refused) return function;
    const Directive* directive = find_directive(type.directive);
    if (directive && directive->section == Section::skipped) return nullptr;
    throw BadLine{format("Tessera does not support [ {} ] type {}{}", type.directive, type.function,
                         function ? format(" ({})", function->name) : "")};
}

void require_distinct(Atoms atoms) {
    for (auto atom = atoms.begin(); atom != atoms.end(); ++atom) {
        if (std::find(atoms.begin(), atom, *atom) == atom) continue;
        throw BadLine{format("an interaction names atom {} twice", *atom + 1)};
    }
}

AtomState state_of(const StoredAtom::Values& stored) {
    return {stored.type, stored.charge, stored.mass};
}

class SystemMaker {
public:
    SystemMaker(const StoredTopology& stored, bool has_state_b, Place place, Problems& problems)
        : stored_(stored), has_state_b_(has_state_b), place_(place), problems_(problems) {}

    System make() {
        system_.title = stored_.title;
        add_lennard_jones();
        for (const StoredMolecule& molecule : stored_.molecules) add_molecule(molecule);
        for (const StoredBlock& block : stored_.blocks) {
            if (block.count > 0) system_.blocks.push_back({block.type, block.count});
        }
        if (!stored_.intermolecular_lists.empty()) add_intermolecular_terms();
        if (!stored_.mutually_excluded_atoms.empty()) refuse("QM/MM");
        if (has_state_b_) finish_state_b(stored_.pair_charge_factor, system_);
        return std::move(system_);
    }

private:
    void refuse(std::string_view feature) {
        problems_.error(place_, "Tessera does not support {}", feature);
    }

    void add_lennard_jones() {
        if (stored_.is_buckingham) return refuse("the Buckingham potential");
        if (stored_.repulsion_power != 12) return refuse("a repulsion power other than 12");
        if (stored_.atom_types > limits::atom_types_in_use) {
            return refuse(format("more than {} atom types in use", limits::atom_types_in_use));
        }
        system_.lennard_jones.types = stored_.atom_types;
        for (const Values& pair : std::span(stored_.parameters).first(square(stored_.atom_types))) {
            system_.lennard_jones.pairs.push_back({pair[0], pair[1]});
        }
    }

    /// The system keeps only the maps in use.
    double number_of_cmap(double stored_number) {
        if (stored_number < 0 || stored_number >= size_of(stored_.cmaps)) {
            throw BadLine{format("there is no CMAP grid {}", stored_number)};
        }
        const auto [found, is_new] =
            cmap_numbers_.emplace(static_cast<int>(stored_number), size_of(system_.cmaps));
        if (is_new) system_.cmaps.push_back(stored_.cmaps[found->first]);
        return found->second;
    }

    Term term_of(const Function& function, Atoms atoms, const Values& p, const Values& charges) {
        if (!function.may_repeat_atoms()) require_distinct(atoms);
        Term term{function.term};
        std::ranges::copy(atoms, term.atoms.begin());
        if (term.kind == TermKind::cmap) {
            term.parameters = {number_of_cmap(p[0])};
        } else if (function.directive == "pairs" && function.number == 1) {
            const double product = charges[atoms[0]] * charges[atoms[1]];
            term.parameters = {p[0], p[1], product * stored_.pair_charge_factor};
            if (has_state_b_) term.in_state_b = Parameters{p[2], p[3]};
        } else if (function.directive == "pairs") {
            term.parameters = {p[3], p[4], p[0] * p[1] * p[2]};
        } else if (term.kind == TermKind::nonbonded_pair) {
            term.parameters = {p[2], p[3], p[0] * p[1]};
        } else {
            return make_term(function, term.atoms, states_of(function, p, has_state_b_));
        }
        return term;
    }

    /// Such a site has an entry for each parent, with the number of parents and a weight.
    void add_weighted_sites(const InteractionList& list, Molecule& molecule) const {
        for (int at = 0; at < list.size();) {
            const double parents = stored_.parameters[list.parameters_of(at)][0];
            VirtualSite site{SiteKind::weighted, list.atoms_of(at)[0]};
            do {
                if (at == list.size() || list.atoms_of(at)[0] != site.site) {
                    throw BadLine{format("virtual site {} lacks a parent", site.site + 1)};
                }
                site.parents.push_back(list.atoms_of(at)[1]);
                site.parameters.push_back(stored_.parameters[list.parameters_of(at++)][1]);
            } while (size_of(site.parents) < parents);
            molecule.sites.push_back({.site = std::move(site), .place = place_});
        }
    }

    void add_list(const InteractionList& list, const Values& charges, Molecule& molecule) {
        if (list.type.directive == "virtual_sitesn") return add_weighted_sites(list, molecule);
        const Function* function = function_of(list.type);
        for (int at = 0; function && at < list.size(); ++at) {
            const Atoms atoms = list.atoms_of(at);
            const Values& values = stored_.parameters[list.parameters_of(at)];
            if (function->role == Role::term) {
                molecule.type.terms.push_back(term_of(*function, atoms, values, charges));
                continue;
            }
            require_distinct(atoms);
            if (function->role == Role::constraint) {
                add_constraint({atoms[0], atoms[1]}, states_of(*function, values, has_state_b_),
                               place_, molecule);
            } else if (function->role == Role::settle) {
                if (atoms[1] != atoms[0] + 1 || atoms[2] != atoms[0] + 2)
                    throw BadLine{"a rigid water's hydrogens must follow its oxygen"};
                add_settle(atoms[0], parameters_of(*function, values), molecule);
            } else {
                VirtualSite site{
                    function->site, atoms[0], {atoms.begin() + 1, atoms.end()}, values};
                molecule.sites.push_back(
                    {.function = function, .site = std::move(site), .place = place_});
            }
        }
    }

    void add_molecule(const StoredMolecule& stored) {
        Molecule molecule{.type = {std::string(stored.name)}, .place = place_};
        Values charges;
        for (const StoredAtom& atom : stored.atoms) {
            molecule.type.atoms.push_back({std::string(atom.name), std::string(atom.residue_name),
                                           atom.residue_number, atom.a.type, atom.a.charge,
                                           atom.a.mass});
            if (has_state_b_) molecule.type.atoms.back().in_state_b = state_of(atom.b);
            if (atom.is_dummy) molecule.dummies.insert(size_of(charges));
            charges.push_back(atom.a.charge);
        }
        molecule.atom_places.assign(stored.atoms.size(), place_);
        molecule.excluded_pairs = stored.excluded_pairs;

        const long errors = problems_.error_count();
        if (std::ranges::any_of(stored.atoms, &StoredAtom::is_shell)) refuse("shell particles");
        for (const InteractionList& list : stored.lists) {
            try {
                add_list(list, charges, molecule);
            } catch (const BadLine& bad) {
                problems_.error(place_, "in molecule type {}: {}", stored.name, bad.message);
            }
        }
        for (const auto& [feature, place] : molecule.unsupported)
            refuse(format("{}, which molecule type {} has", feature, stored.name));
        if (problems_.error_count() == errors) {
            generate_exclusions(molecule, problems_);
            order_sites(molecule, problems_);
            drop_repeated_constraints(molecule, problems_);
            check_molecule(molecule, problems_);
        }
        system_.molecule_types.push_back(std::move(molecule.type));
    }

    void add_intermolecular_terms() {
        Values charges;
        system_.for_each_atom([&](const Atom& atom, int) { charges.push_back(atom.charge); });
        for (const InteractionList& list : stored_.intermolecular_lists) {
            try {
                const Function* function = function_of(list.type);
                if (function && (function->role != Role::term || function->atoms == 1)) {
                    throw BadLine{format("[ {} ] cannot act there", list.type.directive)};
                }
                for (int at = 0; function && at < list.size(); ++at) {
                    const Values& values = stored_.parameters[list.parameters_of(at)];
                    system_.intermolecular_terms.push_back(
                        term_of(*function, list.atoms_of(at), values, charges));
                }
            } catch (const BadLine& bad) {
                problems_.error(place_, "between molecules: {}", bad.message);
            }
        }
    }

    const StoredTopology& stored_;
    bool has_state_b_;
    Place place_;
    Problems& problems_;
    System system_;
    std::map<int, int> cmap_numbers_;
};

bool is_restrained(const StoredMolecule& molecule) {
    return std::ranges::any_of(molecule.lists, [](const InteractionList& list) {
        return list.type.directive == "position_restraints";
    });
}

/// The file has positions in box vectors for refcoord-scaling = all. For com it has them from
/// centres that grompp chose: one until 2024, and since then one for each of comm-grps.
void add_restraint_positions(const Contents& contents, bool of_state_b, System& system) {
    const StoredTopology& stored = contents.topology;
    const RunParameters& parameters = contents.parameters;
    const bool has_centres = parameters.restraint_scaling == RestraintScaling::centre_of_mass;
    Box box = contents.box;
    const std::vector<Vec3>& stored_centres =
        of_state_b ? parameters.centres_b : parameters.centres;
    std::vector<Vec3>& positions =
        of_state_b ? system.restraint_positions_b : system.restraint_positions;
    std::vector<Vec3>& centres = of_state_b ? system.restraint_centres_b : system.restraint_centres;
    (of_state_b ? system.restraint_box_b : system.restraint_box) = {box.a, box.b, box.c};
    if (!parameters.is_periodic_in_z) box.c = {0, 0, 1};
    positions.resize(stored.atom_count);
    if (has_centres) centres.resize(stored.atom_count);

    int first = 0;
    for (const StoredBlock& block : stored.blocks) {
        const StoredMolecule& molecule = stored.molecules[block.type];
        const bool has_own = of_state_b && !block.restraint_positions_b.empty();
        const std::vector<Vec3>& of_block =
            has_own ? block.restraint_positions_b : block.restraint_positions;
        if (block.count > 0 && of_block.empty() && is_restrained(molecule)) {
            throw BadLine{format("{} has no positions to restrain to", molecule.name)};
        }
        int atom = first;
        for (Vec3 position : of_block) {
            if (parameters.restraint_scaling == RestraintScaling::all) {
                position = box.cartesian(position);
            } else if (has_centres) {
                const int count = size_of(stored_centres);
                const int group = count == 1 ? 0 : stored.groups(Division::motion)[atom];
                if (group >= count) throw BadLine{"a restrained group has no centre of mass"};
                centres[atom] = box.cartesian(stored_centres[group]);
                if (!parameters.is_periodic_in_z) centres[atom].z = 0;
                position += centres[atom];
            }
            positions[atom++] = position;
        }
        first += block.count * size_of(molecule.atoms);
    }
}

}  // namespace

System make_system(const Contents& contents, bool has_state_b, Place place, Problems& problems) {
    System system = SystemMaker(contents.topology, has_state_b, place, problems).make();
    if (!contents.topology.uses("position_restraints")) return system;
    try {
        add_restraint_positions(contents, false, system);
        if (has_state_b) {
            add_restraint_positions(contents, true, system);
            finish_restraints_in_state_b(contents.parameters.restraint_scaling, system);
        }
    } catch (const BadLine& bad) {
        problems.error(place, "the file is damaged: {}", bad.message);
    }
    return system;
}

}  // namespace tessera::deck::tpr
