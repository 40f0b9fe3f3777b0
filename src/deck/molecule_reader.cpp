#include <algorithm>
#include <numeric>

#include "deck/molecule.h"
#include "model/units.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

using Role = Function::Role;

int read_atom_index(const Record& record, int column, int atom_count) {
    const int number = record.integer(column);
    if (number >= 1 && number <= atom_count) return number - 1;
    throw BadLine{format("atom {} is out of range: there are {} atoms", number, atom_count)};
}

std::string feature_name(const Function& function) {
    return format("[ {} ] type {} ({})", function.directive, function.number, function.name);
}

/// A line of atoms, a function type and perhaps parameters.
struct Interaction {
    const Record& record;
    const Function& function;
    std::array<int, max_term_atoms> indices{};
    std::array<const Atom*, max_term_atoms> atoms{};
    std::array<int, max_term_atoms> types{}, types_b{};
    std::vector<double> values;

    template <class AtomAt>
    Interaction(const Directive& directive, const Record& line, int atom_count, AtomAt atom_at)
        : record(line),
          function(line.function(directive.name, find_function(directive.name, 1)->atoms)) {
        record.require(function.atoms, "an index for each atom, then the function type");
        for (int at = 0; at < function.atoms; ++at) {
            indices[at] = read_atom_index(record, at, atom_count);
            atoms[at] = &atom_at(indices[at]);
            types[at] = atoms[at]->type;
            types_b[at] = atoms[at]->state_b().type;
            const bool may_repeat = function.may_repeat_atoms();
            if (std::count(indices.begin(), indices.begin() + at, indices[at]) > 0 && !may_repeat) {
                throw BadLine{format("atom {} is named twice", indices[at] + 1)};
            }
        }
        values = record.numbers_from(function.atoms + 1);
        const int next = function.atoms + 1 + size_of(values);
        if (size_of(values) >= function.parameters || next >= record.size()) return;
        const std::string why =
            format("'{}' is neither a number nor a macro with a value", record.word(next));
        if (!values.empty() || !has_types()) throw BadLine{why};
        record.problems().warning(record.place(), "{}, so the force field's parameters hold", why);
    }

    /// Whether the force field may supply the parameters.
    bool has_types() const {
        return function.atoms > 1 && function.role != Role::site &&
               function.term != TermKind::nonbonded_pair && function.term != TermKind::connection &&
               !function.is_restraint();
    }

    bool has_unknown_type() const { return std::ranges::count(types, unknown_type) > 0; }

    /// The line's own parameters, or else those of the force field.
    BondedLines parameters(const ForceField& force_field) const {
        if (!values.empty() || !has_types()) return {{own_parameters(force_field)}};
        BondedLines found = force_field.bonded(function, std::span(types).first(function.atoms));
        if (types_b != types) look_up_state_b(force_field, found.lines);
        return found;
    }

    BothStates own_parameters(const ForceField& force_field) const {
        const auto is_perturbed = [](const Atom* atom) { return atom && atom->in_state_b; };
        if (size_of(values) == function.parameters && function.state_b_parameters > 0 &&
            std::ranges::any_of(atoms, is_perturbed)) {
            record.note_once(
                "a line with perturbed atoms gives only state A, which holds in B too");
        }
        return states_of(function, values, force_field.has_state_b());
    }

    /// For a function that GROMACS does not even look up in state B.
    void warn_of_fixed_state() const {
        record.problems().warning(record.place(),
                                  "{} cannot be perturbed, so state B keeps the parameters of "
                                  "state A, although its atom types have others",
                                  feature_name(function));
    }

    void look_up_state_b(const ForceField& force_field, std::vector<BothStates>& lines) const {
        std::vector<BothStates> of_b;
        try {
            of_b = force_field.bonded(function, std::span(types_b).first(function.atoms)).lines;
        } catch (const BadLine& missing) {
            if (function.state_b_parameters == 0) return;
            if (function.term == TermKind::proper_dihedral)
                throw BadLine{"in state B there are " + missing.message, true};
            return record.problems().warning(
                record.place(), "in state B there are {}, so those of state A's types hold",
                missing.message);
        }
        if (of_b == lines) return;
        if (function.state_b_parameters == 0) return warn_of_fixed_state();
        if (lines.size() > 1 || of_b.size() > 1) {
            throw BadLine{
                "a dihedral type of several lines cannot change into another; give each line "
                "here, with the parameters of both states"};
        }
        lines[0].b = of_b[0].b;
    }
};

int cmap_by_types(const Interaction& line, const std::array<int, max_term_atoms>& types,
                  const ForceField& force_field) {
    CmapTypes::Members atoms;
    for (int at = 0; at < size_of(atoms); ++at) {
        atoms[at] = {force_field.bonded_name(types[at]), line.atoms[at]->residue_name};
    }
    return force_field.cmaps().find(atoms);
}

/// A line may give its grid's number, counted from 1. A second number is state B's.
Parameters cmap_parameters(const Interaction& line, const ForceField& force_field) {
    constexpr int column = 6;
    line.record.ignore_from(column + 2);
    const CmapTypes& maps = force_field.cmaps();
    const int number = line.values.empty() ? 0 : line.record.whole_number(column);
    if (number > size_of(maps.grids())) {
        throw BadLine{
            format("there is no CMAP type {}: [ cmaptypes ] has {}", number, maps.grids().size())};
    }
    if (force_field.has_state_b() && line.values.size() > 1 && line.values[1] != number)
        throw BadLine{format("{} cannot be perturbed", feature_name(line.function))};
    if (number > 0) return {number - 1.0};
    const int map = cmap_by_types(line, line.types, force_field);
    try {
        if (line.types_b != line.types && cmap_by_types(line, line.types_b, force_field) != map)
            line.warn_of_fixed_state();
    } catch (const BadLine&) {
        // The types of state B need no map.
    }
    return {static_cast<double>(map)};
}

Parameters pair_parameters(LennardJones lj, double charges) {
    if (!std::isfinite(lj.c6 + lj.c12 + charges))
        throw BadLine{"this pair's parameters are not finite"};
    return {lj.c6, lj.c12, charges};
}

Parameters nonbonded_pair_parameters(const Interaction& line, const ForceField& force_field) {
    const Parameters p = parameters_of(line.function, line.values);
    return pair_parameters(force_field.from_values({p[2], p[3]}), p[0] * p[1]);
}

Term one_four_pair(const Interaction& line, const ForceField& force_field) {
    const bool own_charges = line.function.number == 2;
    const bool has_state_b = force_field.has_state_b() && !own_charges;
    double charges = line.atoms[0]->charge * line.atoms[1]->charge;
    LennardJones lj, lj_b;
    if (line.values.empty() || (own_charges && line.values.size() == 1)) {
        charges *= line.values.empty() ? force_field.pair_charge_factor() : line.values[0];
        lj = force_field.pair(line.types[0], line.types[1]);
        try {
            if (has_state_b) lj_b = force_field.pair(line.types_b[0], line.types_b[1]);
        } catch (const BadLine& missing) {
            throw BadLine{"in state B: " + missing.message, true};
        }
    } else if (const auto [a, b] = line.own_parameters(force_field); own_charges) {
        charges = a[0] * a[1] * a[2];
        lj = force_field.from_values({a[3], a[4]});
    } else {
        charges *= force_field.pair_charge_factor();
        lj = force_field.from_values({a[0], a[1]});
        lj_b = force_field.from_values({b[0], b[1]});
    }
    Term pair{TermKind::pair, line.indices, pair_parameters(lj, charges)};
    if (has_state_b) pair.in_state_b = pair_parameters(lj_b, charges);
    return pair;
}

/// Returns the place of a repeated line, if the force field's parameters have one.
std::optional<Place> add_terms(const Interaction& line, const ForceField& force_field,
                               LeapOrder* leap_order, std::vector<Term>& terms) {
    Term term{line.function.term, line.indices};
    if (term.kind == TermKind::pair) {
        terms.push_back(one_four_pair(line, force_field));
        return std::nullopt;
    }
    if (term.kind == TermKind::nonbonded_pair || term.kind == TermKind::cmap) {
        term.parameters = term.kind == TermKind::cmap
                              ? cmap_parameters(line, force_field)
                              : nonbonded_pair_parameters(line, force_field);
        terms.push_back(term);
        return std::nullopt;
    }
    if (term.kind == TermKind::connection) line.record.ignore_from(line.function.atoms + 1);
    if (leap_order &&
        (term.kind == TermKind::improper_dihedral || term.kind == TermKind::periodic_improper)) {
        const auto type = force_field.match(line.function, std::span(line.types).first(4));
        if (type) leap_order->apply(*type, term);
    }
    const BondedLines found = line.parameters(force_field);
    for (const BothStates& states : found.lines)
        terms.push_back(make_term(line.function, term.atoms, states));
    return found.repetition;
}

/// A residue number may end in an insertion code.
int read_residue_number(const Record& record, int column) {
    std::string_view word = record.word(column);
    if (is_letter(word.back())) word.remove_suffix(1);
    const std::optional<std::int64_t> number = to_integer(word);
    return number && std::in_range<int>(*number) ? static_cast<int>(*number)
                                                 : record.integer(column);
}

/// The charge and the mass default to those of the type, not to state A's.
void read_state_b(const Record& record, const ForceField& force_field, Atom& atom) {
    constexpr int column = 8;
    if (record.size() <= column) return;
    const int type = force_field.type_named(record.word(column));
    const AtomState state = {
        type,
        record.size() > column + 1 ? record.number(column + 1) : force_field.type(type).charge,
        record.size() > column + 2 ? record.number(column + 2) : force_field.type(type).mass};
    record.ignore_from(column + 3);
    if (state != atom.state_a()) atom.in_state_b = state;
}

/// The type, charge and mass of state B matter only to free energies.
void pass_over_state_b(const Record& record, const ForceField& force_field) {
    constexpr int column = 8;
    if (record.size() <= column) return;
    if (force_field.has_type(record.word(column))) {
        record.note_once("state B is ignored, as in GROMACS with free-energy = no");
    } else if (to_number(record.word(column))) {
        record.problems().warning(record.place(),
                                  "'{}' after the mass is no atom type; are the columns shifted?",
                                  record.word(column));
    } else {
        record.ignore_from(column);
    }
}

void read_atom(const Record& record, const ForceField& force_field, Molecule& molecule) {
    // The atom counts even if its line is bad, so that later lines are still checked.
    Atom& atom = molecule.type.atoms.emplace_back(Atom{.type = unknown_type});
    molecule.atom_places.push_back(record.place());
    record.require(5, "number, type, residue number, residue, name, charge group, [charge, mass]");
    atom.residue_name = record.word(3);
    atom.name = record.word(4);
    atom.residue_number = read_residue_number(record, 2);
    const int type_index = force_field.type_named(record.word(1));
    const AtomType& type = force_field.type(type_index);
    // On a short line, "0.0" in the charge group's column is rather a charge.
    if (record.size() > 7) {
        record.whole_number(5);
    } else if (record.size() > 5) {
        record.integer(5);
    }
    atom.charge = record.size() > 6 ? record.number(6) : type.charge;
    atom.mass = record.size() > 7 ? record.number(7) : type.mass;
    atom.type = type_index;
    if (type.particle == Particle::dummy) molecule.dummies.insert(size_of(molecule.type.atoms) - 1);
    if (type.particle == Particle::shell)
        molecule.unsupported.emplace("shell particles", record.place());
    const int number = record.integer(0);
    if (number != size_of(molecule.type.atoms) && !std::exchange(molecule.is_misnumbered, true)) {
        throw BadLine{format("atoms must be numbered in order from 1; expected {}, not {}",
                             molecule.type.atoms.size(), number)};
    }
    if (force_field.has_state_b()) return read_state_b(record, force_field, atom);
    pass_over_state_b(record, force_field);
}

void read_exclusions(const Record& record, Molecule& molecule) {
    const int count = size_of(molecule.type.atoms);
    if (record.integer(0) > count) {
        return record.note_once("as in GROMACS, exclusions of an atom beyond the last are skipped");
    }
    const int first = read_atom_index(record, 0, count);
    for (int column = 1; column < record.size(); ++column) {
        if (is_letter(record.word(column)[0])) return record.ignore_from(column);
        molecule.excluded_pairs.push_back({first, read_atom_index(record, column, count)});
    }
}

void read_weighted_site(const Record& record, Molecule& molecule) {
    enum Weights { equal = 1, masses, listed };
    record.require(3, "the site, the function type and the atoms that it is built from");
    const std::vector<Atom>& atoms = molecule.type.atoms;
    VirtualSite site{SiteKind::weighted, read_atom_index(record, 0, size_of(atoms))};
    const int weights = record.integer(1);
    if (weights < equal || weights > listed) throw BadLine{"the function type must be 1, 2 or 3"};
    for (int column = 2; column < record.size(); ++column) {
        const int parent = read_atom_index(record, column, size_of(atoms));
        if (atoms[parent].type == unknown_type) return;
        site.parents.push_back(parent);
        site.parameters.push_back(weights == equal    ? 1
                                  : weights == masses ? atoms[parent].mass
                                                      : record.number(++column));
    }
    const double total = std::accumulate(site.parameters.begin(), site.parameters.end(), 0.0);
    if (total == 0) throw BadLine{"the weights of this site sum to zero"};
    for (double& weight : site.parameters) weight /= total;
    molecule.sites.push_back({.site = std::move(site), .place = record.place()});
}

void add_site(const Interaction& line, Molecule& molecule) {
    const Function& function = line.function;
    const bool derives = line.values.empty() && function.is(Function::derivable);
    if (!derives) parameters_of(function, line.values);
    const bool mirrored =
        line.record.size() > function.atoms && line.record.whole_number(function.atoms) < 0;
    VirtualSite site{function.site,
                     line.indices[0],
                     {line.indices.begin() + 1, line.indices.begin() + function.atoms},
                     line.values};
    molecule.sites.push_back({&function, std::move(site), derives, mirrored, line.record.place()});
}

/// Whether `constraints` turns this bond into one. GROMACS knows a hydrogen by its name.
bool is_constrained(const Interaction& line, ConstrainedBonds bonds) {
    const auto is_hydrogen = [&](int at) { return to_lower(line.atoms[at]->name[0]) == 'h'; };
    if (line.function.role == Role::constraint) return true;
    if (!line.function.is(Function::has_length) || bonds == ConstrainedBonds::none) return false;
    return bonds == ConstrainedBonds::all || is_hydrogen(0) || is_hydrogen(1);
}

void read_interaction(const Directive& directive, const Record& record,
                      const MoleculeReader& reader) {
    Molecule& molecule = reader.molecule;
    const std::vector<Atom>& atoms = molecule.type.atoms;
    const Interaction line(directive, record, size_of(atoms),
                           [&](int index) -> const Atom& { return atoms[index]; });
    const Function& function = line.function;
    if (function.role == Role::refused) {
        molecule.unsupported.emplace(feature_name(function), record.place());
        return;
    }
    if (function.role == Role::site) return add_site(line, molecule);
    if (function.role == Role::settle)
        return add_settle(line.indices[0], parameters_of(function, line.values), molecule);
    if (line.has_unknown_type()) return;
    if (function.is(Function::connects))
        molecule.bonds.push_back({line.indices[0], line.indices[1]});
    if (is_constrained(line, reader.constrained_bonds)) {
        return add_constraint({line.indices[0], line.indices[1]},
                              line.parameters(reader.force_field).lines[0], record.place(),
                              molecule);
    }
    const auto repetition =
        add_terms(line, reader.force_field, reader.leap_order, molecule.type.terms);
    if (repetition) molecule.repetitions.push_back(*repetition);
}

Parameters in_model_form(const Function& function, Parameters p) {
    constexpr int last_restraint_geometry = 8;
    if (function.is(Function::has_angle)) p[0] *= units::degree;
    if (function.term == TermKind::dihedral_restraint) p[1] *= units::degree;
    if (function.term == TermKind::fourier_dihedral) {
        return {p[1] + (p[0] + p[2]) / 2, (3 * p[2] - p[0]) / 2, 4 * p[3] - p[1], -2 * p[2],
                -4 * p[3]};
    }
    if (function.term == TermKind::flat_bottomed_restraint &&
        (p[0] < 1 || p[0] > last_restraint_geometry || p[0] != std::rint(p[0]))) {
        throw BadLine{format("the geometry must be 1 to {}", last_restraint_geometry)};
    }
    return p;
}

}  // namespace

Term make_term(const Function& function, const std::array<int, max_term_atoms>& atoms,
               const BothStates& line) {
    Term term{function.term, atoms, in_model_form(function, line.a)};
    if (line.b == line.a) return term;
    if (function.is(Function::one_state))
        throw BadLine{format("{} cannot be perturbed", feature_name(function))};
    if (function.is_periodic() && line.b[2] != line.a[2]) {
        throw BadLine{format("the multiplicity must be the same in both states, not {} and {}",
                             line.a[2], line.b[2])};
    }
    if (is_tabulated(term.kind) && line.b[0] != line.a[0])
        throw BadLine{"the table must be the same in both states"};
    term.in_state_b = in_model_form(function, line.b);
    return term;
}

void add_settle(int oxygen, const Parameters& lengths, Molecule& molecule) {
    if (oxygen + 2 >= size_of(molecule.type.atoms)) {
        throw BadLine{"a rigid water needs two atoms after its oxygen"};
    }
    if (lengths[1] <= 0 || lengths[1] >= 2 * lengths[0]) {
        throw BadLine{"the O-H and H-H lengths make no triangle"};
    }
    molecule.type.settles.push_back({oxygen, lengths[0], lengths[1]});
}

void add_constraint(AtomPair atoms, const BothStates& line, Place place, Molecule& molecule) {
    const double shorter = std::min(line.a[0], line.b[0]);
    if (shorter < 0) throw BadLine{"a constraint cannot have a negative length"};
    if (shorter == 0) molecule.unsupported.emplace("flexible constraints (of length zero)", place);
    Constraint& constraint = molecule.type.constraints.emplace_back(Constraint{atoms, line.a[0]});
    if (line.b[0] != line.a[0]) constraint.length_in_state_b = line.b[0];
}

void MoleculeReader::read(const Directive& directive, const Record& record) const {
    switch (directive.section) {
        case Section::atoms:
            return read_atom(record, force_field, molecule);
        case Section::exclusions:
            return read_exclusions(record, molecule);
        case Section::weighted_sites:
            return read_weighted_site(record, molecule);
        case Section::interactions:
            return read_interaction(directive, record, *this);
        default:
            molecule.unsupported.emplace(format("[ {} ]", directive.name), record.place());
    }
}

void read_intermolecular(const Directive& directive, const Record& record,
                         const ForceField& force_field, LeapOrder* leap_order, System& system) {
    if (directive.section != Section::interactions) {
        throw BadLine{format("Tessera does not support [ {} ] between molecules", directive.name)};
    }
    const Interaction line(directive, record, system.atom_count(),
                           [&](int index) -> const Atom& { return system.atom(index); });
    const Function& function = line.function;
    if (function.role != Role::term || function.is(Function::connects) || function.atoms == 1) {
        throw BadLine{format("{} cannot act between molecules{}", feature_name(function),
                             directive.name == "bonds" ? "; types 6, 9 and 10 can" : "")};
    }
    if (line.has_unknown_type()) return;
    const auto repetition = add_terms(line, force_field, leap_order, system.intermolecular_terms);
    if (repetition) warn_of_repetition(*repetition, record.problems());
}

}  // namespace tessera::deck
