#pragma once

#include "deck/cmap_types.h"
#include "deck/record.h"
#include "model/system.h"

namespace tessera::deck {

/// C6 and C12, or sigma and epsilon, by the combination rule.
using PairValues = std::array<double, 2>;

enum class Particle { atom, shell, dummy };

struct AtomType {
    std::string name;
    int bonded_type = 0;
    double mass = 0;
    double charge = 0;
    Particle particle = Particle::atom;
    PairValues values{};
};

/// The dihedral type that four atoms match, in their order.
struct DihedralMatch {
    std::array<std::string, 4> names;  // empty for a wildcard
    bool has_force = false;
};

/// What the force field has for a bonded term.
struct BondedLines {
    std::vector<BothStates> lines;    // which are summed
    std::optional<Place> repetition;  // of a line that equals an earlier one
};

/// The directives before the first molecule. Its readers and look-ups throw BadLine.
class ForceField {
public:
    explicit ForceField(bool has_state_b) : has_state_b_(has_state_b) {}

    void read(const Directive& directive, const Record& record);

    bool has_state_b() const { return has_state_b_; }  // it is read only for free energy
    bool has_defaults() const { return rule_ != Rule::unknown; }
    double pair_charge_factor() const { return pair_charge_factor_; }

    int type_named(std::string_view name) const;
    bool has_type(std::string_view name) const { return type_indices_.contains(name); }
    const AtomType& type(int index) const { return types_[index]; }

    // The arguments below are indices of atom types.
    LennardJonesTable lennard_jones(std::span<const int> types) const;
    LennardJones pair(int first, int second) const;
    BondedLines bonded(const Function& function, std::span<const int> types) const;
    std::optional<DihedralMatch> match(const Function& dihedral, std::span<const int> types) const;
    const std::string& bonded_name(int type) const {
        return bonded_names_[types_[type].bonded_type];
    }

    LennardJones from_values(PairValues values) const;
    const CmapTypes& cmaps() const { return cmaps_; }

private:
    enum class Rule { unknown, geometric_c6_c12, lorentz_berthelot, geometric_sigma_epsilon };

    /// A parameter table's number, and up to five atom types.
    using Key = std::array<int, 1 + max_term_atoms>;
    struct KeyHash {
        std::size_t operator()(const Key& key) const;
    };
    struct Entry {
        std::vector<BothStates> lines;
        int order = 0;  // of definition, which settles ties between wildcards
        bool reversed = false;
        std::optional<Place> repetition;
    };

    void read_defaults(const Record& record);
    void read_atom_type(const Record& record);
    void read_pair(const Record& record, int table);
    void read_bonded_type(const Record& record, std::string_view directive);
    void define(const Key& key, int atoms, const BothStates& parameters, bool repeats,
                const Record& record);

    LennardJones combined(PairValues first, PairValues second) const;
    int bonded_type_named(std::string_view name);
    Key bonded_key(int table, std::span<const int> types) const;
    const Entry* find(const Key& key) const;
    std::optional<Key> best_dihedral(const Key& key) const;
    std::string names_in(const Key& key, int atoms) const;

    bool has_state_b_;
    Rule rule_ = Rule::unknown;
    bool generates_pairs_ = false;
    double pair_factor_ = 1;
    double pair_charge_factor_ = 1;
    std::vector<AtomType> types_;
    NameMap<int> type_indices_;
    std::vector<std::string> bonded_names_;
    NameMap<int> bonded_indices_;
    int declared_bonded_types_ = 0;  // any later ones are in no line of [ atomtypes ]
    std::unordered_map<Key, Entry, KeyHash> entries_;  // under both orders of the atom types
    std::unordered_map<Key, PairValues, KeyHash> pairs_;
    Key last_defined_{};
    CmapTypes cmaps_;
};

}  // namespace tessera::deck
