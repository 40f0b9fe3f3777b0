#include "deck/groups.h"

#include <algorithm>

#include "deck/limits.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

constexpr std::uint8_t no_group = limits::groups;

struct GroupFinder {
    const Mdp& mdp;
    const std::vector<IndexGroup>& index;
    const DefaultGroups& defaults;
    int atom_count;

    /// The index file's first group of that name, or else the default one.
    std::optional<IndexGroup> find(std::string_view option, std::string_view name) const {
        for (const IndexGroup& group : index) {
            if (lower_case(group.name) != lower_case(name)) continue;
            const int last = group.atoms.empty() ? 0 : std::ranges::max(group.atoms);
            if (last < atom_count) return group;
            mdp.problems().error(group.place, "the group {} has atom {}, but there are {} atoms",
                                 group.name, last + 1, atom_count);
            return std::nullopt;
        }
        IndexGroup group{std::string(name), defaults.atoms_of(name)};
        if (!group.atoms.empty()) return group;
        const std::vector<std::string> default_names = defaults.names();
        Words names(default_names.begin(), default_names.end());
        for (const IndexGroup& listed : index) names.push_back(listed.name);
        mdp.reject(option, format("there is no group '{}' among {}{}", name, join(names, ", "),
                                  suggestion(name, names)));
        return std::nullopt;
    }

    /// `when_incomplete` is told how many atoms are in none of the groups.
    template <class Callback>
    AtomGroups divide(std::string_view option, Callback when_incomplete) const {
        const Words names = mdp.words(option);
        if (names.empty()) return {};
        if (size_of(names) >= limits::groups) {
            mdp.reject(option, format("the limit is {} groups", limits::groups - 1));
            return {};
        }
        const long errors = mdp.problems().error_count();
        AtomGroups groups{{}, std::vector<std::uint8_t>(atom_count, no_group)};
        for (const std::string_view name : names) {
            if (const auto group = find(option, name)) add(*group, option, groups);
        }
        if (mdp.problems().error_count() > errors) return {};
        if (const auto rest = std::ranges::count(groups.of_atom, no_group); rest > 0) {
            std::ranges::replace(groups.of_atom, no_group, groups.names.size());
            groups.names.emplace_back("rest");
            when_incomplete(rest);
        }
        if (groups.names.size() == 1) groups.of_atom.clear();
        return groups;
    }

    void add(const IndexGroup& group, std::string_view option, AtomGroups& groups) const {
        const auto number = static_cast<std::uint8_t>(groups.names.size());
        groups.names.push_back(group.name == "rest" ? "Rest" : group.name);
        for (const int atom : group.atoms) {
            const std::uint8_t earlier = std::exchange(groups.of_atom[atom], number);
            if (earlier == no_group || earlier == number) continue;
            return mdp.reject(option, format("atom {} is in both {} and {}", atom + 1,
                                             groups.names[earlier], group.name));
        }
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
            if (groups.empty() || number < 1 || number > limits::atoms) {
                problems.error(lines.place(), "expected {}, not '{}'",
                               groups.empty() ? "[ a group's name ]" : "an atom number", word);
                break;
            }
            groups.back().atoms.push_back(static_cast<int>(number - 1));
        }
    }
    return groups;
}

void assign_groups(const Mdp& mdp, const Settings& settings, const std::vector<IndexGroup>& index,
                   const DefaultGroups& defaults, System& system) {
    const GroupFinder finder{mdp, index, defaults, system.atom_count()};
    if (!settings.thermostat.baths.empty()) {
        system.thermostat_groups = finder.divide("tc-grps", [&](long rest) {
            mdp.reject("tc-grps", format("{} atoms are in none of these groups", rest));
        });
    }
    if (settings.motion_removal != MotionRemoval::none) {
        system.motion_groups = finder.divide("comm-grps", [&](long rest) {
            mdp.problems().note(mdp.place("comm-grps"),
                                "{} atoms are not in comm-grps; their motion is not removed", rest);
        });
    }
    system.energy_groups = finder.divide("energygrps", [](long) {});
    if (settings.output.compressed_interval > 0) {
        system.compressed_atoms = finder.unite("compressed-x-grps");
    }
}

}  // namespace tessera::deck
