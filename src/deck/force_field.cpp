#include "deck/force_field.h"

#include <algorithm>
#include <bit>

#include "deck/limits.h"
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
            return read_cmap_type(record);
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
}

void ForceField::read_atom_type(const Record& record) {
    record.require(6, "name [bonded-type] [atomic-number] mass charge particle V W");
    // The column of the particle type tells which of the optional fields are there.
    const int particle = is_particle_type(record.word(5))   ? 5
                         : is_particle_type(record.word(3)) ? 3
                                                            : 4;
    const bool has_bonded_type = particle == 5 || (particle == 4 && is_letter(record.word(1)[0]));
    const std::string kind = lower_case(record.word(particle));
    if (kind.size() != 1 || kind.find_first_of("asvd") != 0) {
        throw BadLine{
            format("the particle type must be A, S, V or D, not '{}'", record.word(particle))};
    }
    AtomType type{std::string(record.word(0)),
                  bonded_type_named(record.word(has_bonded_type ? 1 : 0))};
    const auto [index, is_new] = type_indices_.emplace(type.name, size_of(types_));
    if (is_new) types_.push_back(type);  // a bad number below should not make its atoms unknown
    type.mass = record.number(particle - 2);
    type.charge = record.number(particle - 1);
    type.is_shell = kind == "s";
    type.values = {record.number(particle + 1), record.number(particle + 2)};
    if (!is_new && types_[index->second].values != type.values) {
        record.problems().warning(record.place(), "atom type {} is redefined; the last one holds",
                                  type.name);
    }
    types_[index->second] = std::move(type);
}

void ForceField::read_pair(const Record& record, int table) {
    record.require(5, "two atom types, the function type, V and W");
    if (record.integer(2) != 1) throw BadLine{"the function type must be 1, for Lennard-Jones"};
    const int first = type_named(record.word(0));
    const int second = type_named(record.word(1));
    const PairValues values{record.number(3), record.number(4)};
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
    }
    if (names_two_of_four && function.term == TermKind::improper_dihedral) {
        key = {key[0], key[1], wildcard, wildcard, key[2]};
    } else if (names_two_of_four) {
        key = {key[0], wildcard, key[1], key[2], wildcard};
    }
    define(key, atoms, parameters_of(function, record.numbers_from(named + 1)),
           function.is(Function::repeats), record);
}

void ForceField::define(const Key& key, int atoms, const Parameters& parameters, bool repeats,
                        const Record& record) {
    Key reverse = key;
    std::reverse(reverse.begin() + 1, reverse.begin() + 1 + atoms);
    const int order = size_of(entries_);
    Entry& entry = entries_.try_emplace(key, Entry{{}, order}).first->second;
    if (std::ranges::count(entry.lines, parameters) > 0 && (repeats || entry.lines.size() == 1)) {
        return;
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
    if (reverse != key) entries_[reverse] = {entry.lines, entry.order, true};
    last_defined_ = key;
}

void ForceField::read_cmap_type(const Record& record) {
    record.require(8, "five atom types, the function type, the grid's two sizes and its values");
    const Function& function = record.function("cmap", 5);
    Key key{table_of(function)};
    for (int at = 0; at < function.atoms; ++at) key[at + 1] = bonded_type_named(record.word(at));
    Cmap map{record.integer(6), record.numbers_from(8)};
    if (map.size != record.integer(7) || map.size < 4 || map.size > limits::cmap_size) {
        throw BadLine{format("a CMAP grid must be square, of size 4 to {}", limits::cmap_size)};
    }
    if (size_of(map.energies) != square(map.size)) {
        throw BadLine{format("a CMAP grid of size {} needs {} values, not {}", map.size,
                             square(map.size), map.energies.size())};
    }
    if (const Entry* first = find(key)) {
        if (cmaps_[static_cast<int>(first->lines[0][0])].energies == map.energies) return;
        return record.problems().warning(record.place(),
                                         "the CMAP type {} is redefined; the first one holds",
                                         names_in(key, function.atoms));
    }
    entries_[key].lines = {{static_cast<double>(cmaps_.size())}};
    cmaps_.push_back(std::move(map));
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

LennardJones ForceField::lennard_jones(int first, int second) const {
    const auto found =
        pairs_.find({nonbonded_table, std::min(first, second), std::max(first, second)});
    if (found != pairs_.end()) return from_values(found->second);
    const auto [v1, w1] = types_[first].values;
    const auto [v2, w2] = types_[second].values;
    const double w = std::sqrt(w1 * w2);
    if (rule_ == Rule::geometric_c6_c12) return {std::sqrt(v1 * v2), w};
    const double sigma = rule_ == Rule::lorentz_berthelot ? (std::abs(v1) + std::abs(v2)) / 2
                                                          : std::sqrt(std::abs(v1 * v2));
    return from_values({v1 < 0 || v2 < 0 ? -sigma : sigma, w});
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
    const LennardJones full = lennard_jones(first, second);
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

/// The matching dihedral type with the fewest wildcards; the first defined wins a tie.
const ForceField::Entry* ForceField::best_dihedral(const Key& key) const {
    const Entry* best = find(key);
    for (int wildcards = 1; wildcards <= 4 && !best; ++wildcards) {
        for (unsigned mask = 1; mask < 16; ++mask) {
            if (std::popcount(mask) != wildcards) continue;
            Key pattern = key;
            for (int at = 0; at < 4; ++at) {
                if (mask >> at & 1) pattern[at + 1] = wildcard;
            }
            const Entry* entry = find(pattern);
            if (entry && (!best || entry->order < best->order)) best = entry;
        }
    }
    return best;
}

std::vector<Parameters> ForceField::bonded(const Function& function,
                                           std::span<const int> types) const {
    const Key key = bonded_key(table_of(function), types);
    const Entry* entry = function.atoms == 4 ? best_dihedral(key) : find(key);
    if (!entry) {
        throw BadLine{format("no parameters here or in the force field for [ {} ] type {} of {}",
                             function.directive, function.number, names_in(key, function.atoms)),
                      true};
    }
    std::vector<Parameters> lines = entry->lines;
    if (entry->reversed && function.term == TermKind::linear_angle) lines[0][0] = 1 - lines[0][0];
    return lines;
}

std::string ForceField::names_in(const Key& key, int atoms) const {
    Words names;
    for (int at = 1; at <= atoms; ++at) {
        names.push_back(key[at] == wildcard ? std::string_view("X") : bonded_names_[key[at]]);
    }
    return join(names, " ");
}

}  // namespace tessera::deck
