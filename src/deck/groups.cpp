#include "deck/groups.h"

#include <algorithm>
#include <utility>

#include "deck/limits.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

constexpr std::uint8_t no_group = limits::groups;

/// "rest" is kept for the atoms that are in no group.
std::string unlike_rest(std::string_view name) {
    return std::string(name == "rest" ? "Rest" : name);
}

struct GroupFinder {
    const Mdp& mdp;
    const std::vector<IndexGroup>& index;
    const DefaultGroups& defaults;
    int atom_count;
    bool is_strict = true;  // otherwise groups that cannot be made are left out, with a note

    void refuse(std::string_view option, const std::string& reason) const {
        if (is_strict) return mdp.reject(option, reason);
        mdp.problems().note(mdp.place(option), "{} is left out: {}", option, reason);
    }

    /// As in grompp, only a group that is used must be sound.
    bool is_sound(std::string_view option, const IndexGroup& group) const {
        const int last = group.atoms.empty() ? 0 : std::ranges::max(group.atoms);
        if (last < atom_count && group.flaw.empty()) return true;
        const std::string reason = group.flaw.empty()
                                       ? format("the group {} has atom {}, but there are {} atoms",
                                                group.name, last + 1, atom_count)
                                       : group.flaw;
        if (is_strict) {
            mdp.problems().error(group.place, "{}", reason);
        } else {
            refuse(option, reason);
        }
        return false;
    }

    const IndexGroup* in_index(std::string_view name) const {
        const auto found = std::ranges::find(index, lower_case(name), [](const IndexGroup& group) {
            return lower_case(group.name);
        });
        return found == index.end() ? nullptr : &*found;
    }

    /// The index file's first group of that name, or else the default one.
    std::optional<IndexGroup> find(std::string_view option, std::string_view name) const {
        if (const IndexGroup* group = in_index(name)) {
            return is_sound(option, *group) ? std::optional(*group) : std::nullopt;
        }
        IndexGroup group{defaults.spelling_of(name), defaults.atoms_of(name)};
        if (!group.atoms.empty()) return group;
        const std::vector<std::string> default_names = defaults.names();
        Words names(default_names.begin(), default_names.end());
        for (const IndexGroup& listed : index) names.push_back(listed.name);
        refuse(option, format("there is no group '{}' among {}{}", name, join(names, ", "),
                              suggestion(name, names)));
        return std::nullopt;
    }

    /// `when_incomplete` is told how many atoms are in none of the groups.
    template <class Callback>
    AtomGroups divide(std::string_view option, Callback when_incomplete) const {
        const Words names = mdp.words(option);
        if (names.empty()) return {};
        if (size_of(names) >= limits::groups) {
            refuse(option, format("the limit is {} groups", limits::groups - 1));
            return {};
        }
        AtomGroups groups{{}, std::vector<std::uint8_t>(atom_count, no_group)};
        bool is_whole = true;
        for (const std::string_view name : names) {
            const auto group = find(option, name);
            if (group && add(*group, option, groups)) {
                groups.spellings.push_back(in_index(name) ? groups.names.back()
                                                          : unlike_rest(name));
            } else {
                is_whole = false;
            }
        }
        if (!is_whole) return {};
        if (const auto rest = std::ranges::count(groups.of_atom, no_group); rest > 0) {
            std::ranges::replace(groups.of_atom, no_group, groups.names.size());
            groups.names.emplace_back("rest");
            groups.spellings.emplace_back("rest");
            when_incomplete(rest);
        }
        if (groups.names.size() == 1) groups.of_atom.clear();
        return groups;
    }

    bool add(const IndexGroup& group, std::string_view option, AtomGroups& groups) const {
        const auto number = static_cast<std::uint8_t>(groups.names.size());
        groups.names.push_back(unlike_rest(group.name));
        for (const int atom : group.atoms) {
            const std::uint8_t earlier = std::exchange(groups.of_atom[atom], number);
            if (earlier == no_group || earlier == number) continue;
            refuse(option, format("atom {} is in both {} and {}", atom + 1, groups.names[earlier],
                                  group.name));
            return false;
        }
        return true;
    }

    /// The union of an option's groups; empty means every atom.
    std::vector<int> unite(std::string_view option) const {
        std::vector<int> atoms;
        for (const std::string_view name : mdp.words(option)) {
            const auto group = find(option, name);
            if (group && group->atoms.empty()) mdp.reject(option, format("{} is empty", name));
            if (group) atoms.insert(atoms.end(), group->atoms.begin(), group->atoms.end());
        }
        std::ranges::sort(atoms);
        atoms.erase(std::unique(atoms.begin(), atoms.end()), atoms.end());
        return size_of(atoms) == atom_count ? std::vector<int>{} : atoms;
    }
};

/// As in GROMACS, each wall is an energy group without atoms.
void add_wall_groups(AtomGroups& groups) {
    if (groups.names.empty()) groups.names = groups.spellings = {"rest"};
    for (std::vector<std::string>* names : {&groups.names, &groups.spellings})
        names->insert(names->end(), {"wall0", "wall1"});
}

std::vector<std::uint8_t> read_frozen_axes(const GroupFinder& finder) {
    const Mdp& mdp = finder.mdp;
    const std::size_t groups = mdp.words("freezegrps").size();
    const Words answers = mdp.words("freezedim");
    if (groups == 0) return {};
    if (answers.size() != 3 * groups) {
        mdp.reject(mdp.has("freezedim") ? "freezedim" : "freezegrps",
                   format("freezedim needs three of Y or N for each of the {} groups", groups));
        return {};
    }
    std::vector<std::uint8_t> of_group(groups + 1);  // the rest is free
    for (std::size_t at = 0; at < answers.size(); ++at) {
        const std::string answer = lower_case(answers[at]);
        if (answer == "y" || answer == "yes") {
            of_group[at / 3] |= 1 << at % 3;
        } else if (answer != "n" && answer != "no") {
            mdp.reject("freezedim", format("'{}' is neither Y nor N", answers[at]));
        }
    }
    const AtomGroups division = finder.divide("freezegrps", [](long) {});
    std::vector<std::uint8_t> of_atom(finder.atom_count);
    for (int atom = 0; atom < finder.atom_count; ++atom) of_atom[atom] = of_group[division[atom]];
    if (division.names.empty() || std::ranges::count(of_atom, 0) == finder.atom_count) return {};
    return of_atom;
}

}  // namespace

std::vector<IndexGroup> read_index(const TextFile& file, Problems& problems) {
    std::vector<IndexGroup> groups;
    for (Lines lines(file); const auto line = lines.next();) {
        const std::string_view text = without_comment(*line);
        if (text.starts_with('[')) {
            const Words name = split(text.substr(1, text.find(']') - 1));
            if (name.empty()) problems.error(lines.place(), "the group has no name");
            groups.push_back({std::string(name.empty() ? "" : name[0]), {}, lines.place()});
            continue;
        }
        for (const std::string_view word : split(text)) {
            const std::int64_t number = to_integer(word).value_or(0);
            if (groups.empty()) {
                problems.error(lines.place(), "expected [ a group's name ], not '{}'", word);
                break;
            }
            IndexGroup& group = groups.back();
            if (number >= 1 && number <= limits::atoms) {
                group.atoms.push_back(static_cast<int>(number - 1));
            } else if (group.flaw.empty()) {
                group.flaw = format("expected an atom number, not '{}'", word);
                group.place = lines.place();
            }
        }
    }
    return groups;
}

std::vector<int> atoms_named_by(const Mdp& mdp, std::string_view option,
                                const std::vector<IndexGroup>& index, const DefaultGroups& defaults,
                                int atom_count) {
    if (mdp.words(option).size() != 1) {
        mdp.reject(option, "it takes the name of one group");
        return {};
    }
    auto group = GroupFinder{mdp, index, defaults, atom_count}.find(option, mdp.text(option));
    if (group && group->atoms.empty()) mdp.reject(option, "the group is empty");
    return group ? std::move(group->atoms) : std::vector<int>{};
}

void assign_groups(const Mdp& mdp, const Settings& settings, const std::vector<IndexGroup>& index,
                   const DefaultGroups& defaults, System& system) {
    const GroupFinder finder{mdp, index, defaults, system.atom_count()};
    if (!settings.thermostat.baths.empty()) {
        system.thermostat_groups = finder.divide("tc-grps", [&](long rest) {
            mdp.reject("tc-grps", format("{} atoms are in none of these groups", rest));
        });
    } else {  // they only give temperatures
        GroupFinder lenient = finder;
        lenient.is_strict = false;
        system.thermostat_groups = lenient.divide("tc-grps", [](long) {});
    }
    system.frozen_axes = read_frozen_axes(finder);
    if (!settings.driving.accelerations.empty())
        system.acceleration_groups = finder.divide("acc-grps", [](long) {});
    if (settings.motion_removal != MotionRemoval::none) {
        system.motion_groups = finder.divide("comm-grps", [&](long rest) {
            mdp.problems().note(mdp.place("comm-grps"),
                                "{} atoms are not in comm-grps; their motion is not removed", rest);
        });
    }
    system.energy_groups = finder.divide("energygrps", [](long) {});
    if (settings.slab.has_walls) add_wall_groups(system.energy_groups);
    if (settings.output.compressed_interval > 0) {
        system.compressed_atoms = finder.unite("compressed-x-grps");
    }
}

}  // namespace tessera::deck
