#pragma once

#include "deck/mdp.h"

namespace tessera::deck {

struct IndexGroup {
    std::string name;
    std::vector<int> atoms;  // zero-based
    Place place;             // of its flaw, or else of its name
    std::string flaw;        // the first entry that is no atom number, as an error
};

std::vector<IndexGroup> read_index(const TextFile& file, Problems& problems);

/// The groups that GROMACS makes from residue and atom names. Each is built when asked for.
class DefaultGroups {
public:
    /// The first residuetypes.dat in the folders replaces the built-in residue names.
    DefaultGroups(const System& system, const std::vector<std::filesystem::path>& folders);

    /// A default group's atoms; empty if there is no such group.
    std::vector<int> atoms_of(std::string_view name) const;
    std::vector<std::string> names() const;

    /// The name of the first group that differs from this one at most in case; empty for none.
    std::string spelling_of(std::string_view name) const;

private:
    std::vector<std::string> groups_of(const Atom& atom) const;

    const System& system_;
    NameMap<std::string> residue_classes_;  // by name in lower case
};

/// The atoms of the one group that an option names, in the index file's order; none after an error.
std::vector<int> atoms_named_by(const Mdp& mdp, std::string_view option,
                                const std::vector<IndexGroup>& index, const DefaultGroups& defaults,
                                int atom_count);

/// Fills the system's groups from the mdp's lists of names.
void assign_groups(const Mdp& mdp, const Settings& settings, const std::vector<IndexGroup>& index,
                   const DefaultGroups& defaults, System& system);

}  // namespace tessera::deck
