#include "output/fingerprint.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "output/digest.h"
#include "output/settings_list.h"
#include "support/format.h"

namespace tessera::output {
namespace {

constexpr const char* idle_groups = "tc-grps without a thermostat";

/// Settings that earlier versions had and did not record, so that a checkpoint may lack them.
/// A setting for a new feature does not belong here: list it only in decks that use the feature.
constexpr std::array once_unrecorded = {idle_groups, "emstep", "nstcgsteep",
                                        "verlet-buffer-pressure-tolerance"};

std::string digest_of_groups(const AtomGroups& groups) {
    return digest_of(groups.spellings.empty() ? groups.names : groups.spellings, groups.of_atom);
}

/// Adds nothing for a system that has no state B.
void add_state_b(const System& system, Fingerprint& print) {
    std::map<std::string, Digest> digests;
    int place = 0;  // of an atom, term or constraint among all of them
    const auto add_terms = [&](const std::vector<Term>& terms) {
        for (const Term& term : terms) {
            if (term.in_state_b) digests["the terms"].add(place, *term.in_state_b);
            ++place;
        }
    };
    for (const MoleculeBlock& block : system.blocks) {
        const MoleculeType& type = system.molecule_types[block.type];
        for (const Atom& atom : type.atoms) {
            if (const auto& b = atom.in_state_b)
                digests["the atoms"].add(place, b->type, b->charge, b->mass);
            ++place;
        }
        add_terms(type.terms);
        for (const Constraint& constraint : type.constraints) {
            if (const auto& b = constraint.length_in_state_b)
                digests["the constraints"].add(place, *b);
            ++place;
        }
    }
    add_terms(system.intermolecular_terms);
    if (!system.restraint_positions_b.empty()) {
        digests["the positions to restrain to"].add(
            system.restraint_positions_b, system.restraint_centres_b, system.restraint_box_b);
    }
    for (const auto& [name, digest] : digests) print[name + " of state B"] = digest.text();
}

}  // namespace

Fingerprint fingerprint_of(const System& system) {
    Digest names, masses, charges, types, terms, constraints, sites, exclusions;
    std::string molecules;
    for (const MoleculeBlock& block : system.blocks) {
        const MoleculeType& type = system.molecule_types[block.type];
        molecules += format("{}{} {}", molecules.empty() ? "" : ", ", type.name, block.count);
        for (const Atom& atom : type.atoms) {
            names.add(atom.name, atom.residue_name);
            masses.add(atom.mass);
            charges.add(atom.charge);
            types.add(atom.type);
        }
        terms.add(type.terms);
        constraints.add(type.constraints, type.settles);
        sites.add(type.sites);
        exclusions.add(type.exclusions);
    }
    terms.add(system.intermolecular_terms, system.cmaps);
    types.add(system.lennard_jones.pairs);

    Fingerprint print;
    print["the number of atoms"] = std::to_string(system.atom_count());
    print["the list of molecules"] = molecules;
    print["the names of atoms"] = names.text();
    print["the masses"] = masses.text();
    print["the charges"] = charges.text();
    print["the Lennard-Jones parameters"] = types.text();
    print["the bonded terms or restraints"] = terms.text();
    print["the constraints"] = constraints.text();
    print["the virtual sites"] = sites.text();
    print["the exclusions"] = exclusions.text();
    print["the positions to restrain to"] = digest_of(system.restraint_positions);
    if (!system.restraint_centres.empty()) {
        print["the centres of the restraints"] = digest_of(system.restraint_centres);
    }
    if (!system.bonded_tables.empty()) print["the bonded tables"] = digest_of(system.bonded_tables);
    if (!system.wall_types.empty()) print["wall-atomtype"] = digest_of(system.wall_types);
    print["tc-grps"] = digest_of_groups(system.thermostat_groups);
    print["comm-grps"] = digest_of_groups(system.motion_groups);
    print["energygrps"] = digest_of_groups(system.energy_groups);
    if (!system.frozen_axes.empty()) print["the frozen atoms"] = digest_of(system.frozen_axes);
    if (!system.acceleration_groups.names.empty())
        print["acc-grps"] = digest_of_groups(system.acceleration_groups);
    print["compressed-x-grps"] = digest_of(system.compressed_atoms);
    add_state_b(system, print);
    return print;
}

Fingerprint fingerprint_of(const System& system, const Settings& settings) {
    Fingerprint print = fingerprint_of(system);
    // Earlier versions did not read these groups from a deck without a thermostat.
    if (settings.thermostat.baths.empty() && !system.thermostat_groups.spellings.empty())
        print[idle_groups] = std::exchange(print["tc-grps"], digest_of_groups({}));
    for (const ListedSetting& setting : list_settings(settings)) {
        if (setting.on_resume == OnResume::fixed) print[setting.name] = setting.value;
    }
    return print;
}

std::vector<std::string> differences(const Fingerprint& before, const Fingerprint& now) {
    std::vector<std::string> lines;
    for (const auto& [name, was] : before) {
        const auto entry = now.find(name);
        if (entry == now.end()) {
            lines.push_back(format("{} was '{}' and is now not in use", name, was));
        } else if (entry->second != was) {
            lines.push_back(is_digest(was)
                                ? format("{} changed", name)
                                : format("{} was '{}' and is now '{}'", name, was, entry->second));
        }
    }
    for (const auto& [name, value] : now) {
        if (before.contains(name) || std::ranges::count(once_unrecorded, name) > 0) continue;
        lines.push_back(format("{} was not in use and is now '{}'", name, value));
    }
    return lines;
}

std::vector<std::string> keep_open_intervals(const Fingerprint& before, Settings& settings) {
    std::vector<std::string> lines;
    const auto keep = [&](const std::string& name, int& interval) {
        if (!before.contains(name)) return;
        const std::string& text = before.at(name);
        int first = 0;
        std::from_chars(text.data(), text.data() + text.size(), first);
        if (first <= 0 || first == interval) return;
        lines.push_back(format("The run keeps the {} = {} that it began with; a new one takes {}.",
                               name, first, interval));
        interval = first;
    };
    if (settings.thermostat.interval_is_open) keep("nsttcouple", settings.thermostat.interval);
    if (settings.barostat.interval_is_open) keep("nstpcouple", settings.barostat.interval);
    return lines;
}

}  // namespace tessera::output
