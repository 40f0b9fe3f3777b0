#pragma once

#include "deck/record.h"
#include "model/system.h"

namespace tessera::deck {

/// C6 and C12, or sigma and epsilon, by the combination rule.
using PairValues = std::array<double, 2>;

struct AtomType {
    std::string name;
    int bonded_type = 0;
    double mass = 0;
    double charge = 0;
    bool is_shell = false;
    PairValues values{};
};

/// The directives before the first molecule. Its readers and look-ups throw BadLine.
class ForceField {
public:
    void read(const Directive& directive, const Record& record);

    bool has_defaults() const { return rule_ != Rule::unknown; }
    double pair_charge_factor() const { return pair_charge_factor_; }

    int type_named(std::string_view name) const;
    const AtomType& type(int index) const { return types_[index]; }

    // The arguments below are indices of atom types.
    LennardJones lennard_jones(int first, int second) const;
    LennardJones pair(int first, int second) const;
    std::vector<Parameters> bonded(const Function& function, std::span<const int> types) const;

    LennardJones from_values(PairValues values) const;
    const std::vector<Cmap>& cmaps() const { return cmaps_; }

private:
    enum class Rule { unknown, geometric_c6_c12, lorentz_berthelot, geometric_sigma_epsilon };

    /// A parameter table's number, and up to five atom types.
    using Key = std::array<int, 1 + max_term_atoms>;
    struct KeyHash {
        std::size_t operator()(const Key& key) const;
    };
    struct Entry {
        std::vector<Parameters> lines;
        int order = 0;  // of definition, which settles ties between wildcards
        bool reversed = false;
    };

    void read_defaults(const Record& record);
    void read_atom_type(const Record& record);
    void read_pair(const Record& record, int table);
    void read_bonded_type(const Record& record, std::string_view directive);
    void read_cmap_type(const Record& record);
    void define(const Key& key, int atoms, const Parameters& parameters, bool repeats,
                const Record& record);

    int bonded_type_named(std::string_view name);
    Key bonded_key(int table, std::span<const int> types) const;
    const Entry* find(const Key& key) const;
    const Entry* best_dihedral(const Key& key) const;
    std::string names_in(const Key& key, int atoms) const;

    Rule rule_ = Rule::unknown;
    bool generates_pairs_ = false;
    double pair_factor_ = 1;
    double pair_charge_factor_ = 1;
    std::vector<AtomType> types_;
    NameMap<int> type_indices_;
    std::vector<std::string> bonded_names_;
    NameMap<int> bonded_indices_;
    std::unordered_map<Key, Entry, KeyHash> entries_;  // under both orders of the atom types
    std::unordered_map<Key, PairValues, KeyHash> pairs_;
    Key last_defined_{};
    std::vector<Cmap> cmaps_;
};

}  // namespace tessera::deck
