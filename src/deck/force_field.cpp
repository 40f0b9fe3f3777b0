#include "deck/force_field.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

constexpr int wildcard = -1;

// Parameter tables other than the bonded ones, which are numbered by TermKind.
constexpr int nonbonded_table = -1;
constexpr int pair_table = -2;
constexpr int first_constraint_table = -4;

int table_of(const Function& function) {
    if (function.role == Function::Role::term) return static_cast<int>(function.term);
    return first_constraint_table + function.number - 1;
}

bool is_particle_type(std::string_view word) {
    return word.size() == 1 && is_letter(word[0]);
}

}  // namespace

std::size_t ForceField::KeyHash::operator()(const Key& key) const {
    std::size_t hash = 0;
    for (const int part : key) hash = hash * 1'000'003 + static_cast<std::size_t>(part);
    return hash;
}

void ForceField::read(const Directive& directive, const Record& record) {
    switch (directive.section) {
        case Section::defaults:
            return read_defaults(record);
        case Section::atom_types:
            return read_atom_type(record);
        case Section::nonbonded_pairs:
            return read_pair(record, nonbonded_table);
        case Section::pair_types:
            return read_pair(record, pair_table);
        case Section::cmap_types:
            return cmaps_.read(record, bonded_indices_);
        default:
            return read_bonded_type(record, directive.subject);
    }
}

void ForceField::read_defaults(const Record& record) {
    if (has_defaults()) throw BadLine{"[ defaults ] is given a second time"};
    rule_ = Rule::geometric_c6_c12;
    record.require(2, "nbfunc comb-rule [gen-pairs fudgeLJ fudgeQQ]");
    const std::string form = folded(record.word(0));
    const std::string rule = folded(record.word(1));
    if (form == "2" || form == "buckingham") {
        throw BadLine{"Tessera does not support the Buckingham potential"};
    }
    if (form != "1" && form != "lj") throw BadLine{"nbfunc must be 1, for Lennard-Jones"};
    if (rule == "2" || rule == "arithmetic") {
        rule_ = Rule::lorentz_berthelot;
    } else if (rule == "3" || rule == "geomsigeps") {
        rule_ = Rule::geometric_sigma_epsilon;
    } else if (rule != "1" && rule != "geometric") {
        throw BadLine{"the combination rule must be 1, 2 or 3"};
    }
    if (record.size() > 2) {
        const char answer = to_lower(record.word(2)[0]);
        if (answer != 'y' && answer != 'n') throw BadLine{"gen-pairs must be yes or no"};
        generates_pairs_ = answer == 'y';
    }
    if (record.size() > 3) pair_factor_ = record.number(3);
    if (record.size() > 4) pair_charge_factor_ = record.number(4);
    const std::vector<double> power = record.numbers_from(5);
    if (!power.empty() && power[0] != 12) {
        throw BadLine{
            format("Tessera does not support a repulsion power of {}, only 12", power[0])};
    }
    record.ignore_from(6);
}

void ForceField::read_atom_type(const Record& record) {
    record.require(6, "name [bonded-type] [atomic-number] mass charge particle V W");
    // The column of the particle type tells which of the optional fields are there.
    const int particle = is_particle_type(record.word(5))   ? 5
                         : is_particle_type(record.word(3)) ? 3
                                                            : 4;
    const bool has_bonded_type = particle == 5 || (particle == 4 && is_letter(record.word(1)[0]));
    const std::string kind = lower_case(record.word(particle));
    if (kind.size() != 1 || kind.find_first_of("ansbvd") != 0) {
        throw BadLine{format("the particle type must be A, N, S, B, V or D, not '{}'",
                             record.word(particle))};
    }
    AtomType type{std::string(record.word(0)),
                  bonded_type_named(record.word(has_bonded_type ? 1 : 0))};
    const auto [index, is_new] = type_indices_.emplace(type.name, size_of(types_));
    if (is_new) types_.push_back(type);  // a bad number below should not make its atoms unknown
    type.mass = record.number(particle - 2);
    type.charge = record.number(particle - 1);
    declared_bonded_types_ = size_of(bonded_names_);
    if (kind == "s" || kind == "b") type.particle = Particle::shell;
    if (kind == "v" || kind == "d") type.particle = Particle::dummy;
    type.values = {record.number(particle + 1), record.number(particle + 2)};
    record.ignore_from(particle + 3);
    const AtomType& earlier = types_[index->second];
    if (!is_new && earlier.values != type.values) {
        record.problems().warning(record.place(), "atom type {} is redefined; the last one holds",
                                  type.name);
    } else if (!is_new && (earlier.mass != type.mass || earlier.charge != type.charge ||
                           earlier.bonded_type != type.bonded_type)) {
        record.note_once("an atom type gets another mass, charge or bonded type; the last holds");
    }
    types_[index->second] = std::move(type);
}

void ForceField::read_pair(const Record& record, int table) {
    record.require(5, "two atom types, the function type, V and W");
    if (record.whole_number(2) != 1)
        throw BadLine{"the function type must be 1, for Lennard-Jones"};
    const int first = type_named(record.word(0));
    const int second = type_named(record.word(1));
    const PairValues values{record.number(3), record.number(4)};
    if (table == nonbonded_table && !record.numbers_from(5).empty()) {
        return record.problems().warning(
            record.place(), "as in GROMACS, this line is skipped: it has more than V and W");
    }
    record.ignore_from(table == pair_table && record.numbers_from(5).size() >= 2 ? 7 : 5);
    const auto [found, is_new] =
        pairs_.emplace(Key{table, std::min(first, second), std::max(first, second)}, values);
    if (is_new || found->second == values) return;
    record.problems().warning(record.place(), "the pair {} {} is redefined; the last one holds",
                              record.word(0), record.word(1));
    found->second = values;
}

void ForceField::read_bonded_type(const Record& record, std::string_view directive) {
    const int atoms = find_function(directive, 1)->atoms;
    const bool names_two_of_four =
        atoms == 4 && record.word(2).size() == 1 && is_digit(record.word(2)[0]) &&
        !(record.size() > 7 && bonded_indices_.contains(record.word(2)) &&
          to_integer(record.word(4)));
    const int named = names_two_of_four ? 2 : atoms;
    record.require(named + 1, format("{} atom types, the function type and its parameters", named));
    const Function& function = record.function(directive, named);
    if (function.role == Function::Role::refused) return;  // an error only if a molecule uses it
    Key key{table_of(function)};
    for (int at = 0; at < named; ++at) {
        const std::string_view name = record.word(at);
        key[at + 1] = atoms == 4 && name == "X" ? wildcard : bonded_type_named(name);
        if (key[at + 1] >= declared_bonded_types_)
            record.note_once("this line has no effect: it names a type that [ atomtypes ] lacks");
    }
    if (names_two_of_four && function.term == TermKind::improper_dihedral) {
        key = {key[0], key[1], wildcard, wildcard, key[2]};
    } else if (names_two_of_four) {
        key = {key[0], wildcard, key[1], key[2], wildcard};
    }
    define(key, atoms, states_of(function, record.numbers_from(named + 1), has_state_b_),
           function.is(Function::repeats), record);
}

void ForceField::define(const Key& key, int atoms, const BothStates& parameters, bool repeats,
                        const Record& record) {
    Key reverse = key;
    std::reverse(reverse.begin() + 1, reverse.begin() + 1 + atoms);
    const int order = size_of(entries_);
    Entry& entry = entries_.try_emplace(key, Entry{{}, order}).first->second;
    if (std::ranges::count(entry.lines, parameters) > 0) {
        if (repeats && key == last_defined_) {
            entry.repetition = record.place();
        } else if (repeats || entry.lines.size() == 1) {
            return;
        }
    }
    if (!entry.lines.empty() && repeats && key != last_defined_) {
        throw BadLine{
            format("the dihedral type {} already has other parameters; the lines of a "
                   "type 9 dihedral must follow one another",
                   names_in(key, atoms))};
    }
    if (!entry.lines.empty() && !repeats) {
        record.problems().warning(record.place(), "the type {} is redefined; the last one holds",
                                  names_in(key, atoms));
        std::ranges::fill(entry.lines, parameters);
    } else {
        entry.lines.push_back(parameters);
    }
    entry.reversed = false;
    if (reverse != key) entries_[reverse] = {entry.lines, entry.order, true, entry.repetition};
    last_defined_ = key;
}

int ForceField::bonded_type_named(std::string_view name) {
    const auto [found, is_new] = bonded_indices_.emplace(name, size_of(bonded_names_));
    if (is_new) bonded_names_.emplace_back(name);
    return found->second;
}

int ForceField::type_named(std::string_view name) const {
    const auto found = type_indices_.find(name);
    if (found == type_indices_.end()) throw BadLine{format("unknown atom type '{}'", name), true};
    return found->second;
}

LennardJones ForceField::from_values(PairValues values) const {
    const auto [v, w] = values;
    if (rule_ == Rule::geometric_c6_c12) return {v, w};
    // A negative sigma asks for repulsion alone.
    const double sigma6 = square(v * v * v);
    return {v < 0 ? 0 : 4 * w * sigma6, 4 * w * square(sigma6)};
}

LennardJones ForceField::combined(PairValues first, PairValues second) const {
    const auto [v1, w1] = first;
    const auto [v2, w2] = second;
    const double w = std::sqrt(w1 * w2);
    if (rule_ == Rule::geometric_c6_c12) return {std::sqrt(v1 * v2), w};
    const double sigma = rule_ == Rule::lorentz_berthelot ? (std::abs(v1) + std::abs(v2)) / 2
                                                          : std::sqrt(std::abs(v1 * v2));
    return from_values({v1 < 0 || v2 < 0 ? -sigma : sigma, w});
}

LennardJonesTable ForceField::lennard_jones(std::span<const int> types) const {
    LennardJonesTable table{size_of(types)};
    std::vector<PairValues> values;
    std::vector<int> row_of(types_.size(), -1);
    for (const int type : types) {
        row_of[type] = size_of(values);
        values.push_back(types_[type].values);
    }
    table.pairs.reserve(square(values.size()));
    for (const PairValues& first : values) {
        for (const PairValues& second : values) table.pairs.push_back(combined(first, second));
    }
    for (const auto& [key, own] : pairs_) {
        const int first = row_of[key[1]], second = row_of[key[2]];
        if (key[0] != nonbonded_table || first < 0 || second < 0) continue;
        table.pairs[first * table.types + second] = from_values(own);
        table.pairs[second * table.types + first] = from_values(own);
    }
    return table;
}

LennardJones ForceField::pair(int first, int second) const {
    const auto found = pairs_.find({pair_table, std::min(first, second), std::max(first, second)});
    if (found != pairs_.end()) return from_values(found->second);
    if (!generates_pairs_) {
        throw BadLine{
            format("no parameters here or in [ pairtypes ] for {} {}, and gen-pairs is no",
                   types_[first].name, types_[second].name),
            true};
    }
    const auto own =
        pairs_.find({nonbonded_table, std::min(first, second), std::max(first, second)});
    const LennardJones full = own != pairs_.end()
                                  ? from_values(own->second)
                                  : combined(types_[first].values, types_[second].values);
    return {pair_factor_ * full.c6, pair_factor_ * full.c12};
}

ForceField::Key ForceField::bonded_key(int table, std::span<const int> types) const {
    Key key{table};
    for (int at = 0; at < size_of(types); ++at) key[at + 1] = types_[types[at]].bonded_type;
    return key;
}

const ForceField::Entry* ForceField::find(const Key& key) const {
    const auto found = entries_.find(key);
    return found == entries_.end() ? nullptr : &found->second;
}

/// The matching dihedral type with the fewest wildcards. The first defined wins a tie, and then
/// the direction in which it was written.
std::optional<ForceField::Key> ForceField::best_dihedral(const Key& key) const {
    std::optional<Key> best;
    std::pair<int, bool> best_rank;
    for (int wildcards = 0; wildcards <= 4 && !best; ++wildcards) {
        for (unsigned mask = 0; mask < 16; ++mask) {
            if (std::popcount(mask) != wildcards) continue;
            Key pattern = key;
            for (int at = 0; at < 4; ++at) {
                if (mask >> at & 1) pattern[at + 1] = wildcard;
            }
            const Entry* entry = find(pattern);
            if (!entry || (best && best_rank < std::pair{entry->order, entry->reversed})) continue;
            best = pattern;
            best_rank = {entry->order, entry->reversed};
        }
    }
    return best;
}

std::optional<DihedralMatch> ForceField::match(const Function& dihedral,
                                               std::span<const int> types) const {
    const std::optional<Key> key = best_dihedral(bonded_key(table_of(dihedral), types));
    if (!key) return std::nullopt;
    DihedralMatch found{.has_force = find(*key)->lines[0].a[1] != 0};
    for (int at = 0; at < 4; ++at) {
        if ((*key)[at + 1] != wildcard) found.names[at] = bonded_names_[(*key)[at + 1]];
    }
    return found;
}

BondedLines ForceField::bonded(const Function& function, std::span<const int> types) const {
    const Key key = bonded_key(table_of(function), types);
    const Entry* entry = find(function.atoms == 4 ? best_dihedral(key).value_or(key) : key);
    if (!entry) {
        throw BadLine{format("no parameters here or in the force field for [ {} ] type {} of {}",
                             function.directive, function.number, names_in(key, function.atoms)),
                      true};
    }
    std::vector<BothStates> lines = entry->lines;
    if (entry->reversed && function.term == TermKind::linear_angle) {
        for (Parameters* state : {&lines[0].a, &lines[0].b}) (*state)[0] = 1 - (*state)[0];
    }
    return {std::move(lines), entry->repetition};
}

std::string ForceField::names_in(const Key& key, int atoms) const {
    Words names;
    for (int at = 1; at <= atoms; ++at) {
        names.push_back(key[at] == wildcard ? std::string_view("X") : bonded_names_[key[at]]);
    }
    return join(names, " ");
}

}  // namespace tessera::deck
