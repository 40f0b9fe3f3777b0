#include "deck/pull_settings.h"

#include <algorithm>

#include "deck/checks.h"
#include "deck/pull_expression.h"
#include "model/pull_code.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

constexpr int most_pull_entries = 10000;

/// The options of one group or coordinate.
struct NumberedOptions {
    const char* stem;
    int number;

    std::string operator()(std::string_view ending) const {
        return format("{}{}-{}", stem, number, ending);
    }
};

/// Warns if an option with one of the endings has a number beyond the count.
int read_pull_count(const Mdp& mdp, const char* option, const char* stem,
                    std::initializer_list<const char*> endings) {
    const int count = mdp.integer(option, positive);
    if (count > most_pull_entries) {
        mdp.reject(option, format("the limit is {}", most_pull_entries));
        return 0;
    }
    for (const char* ending : endings) {
        const std::string surplus = NumberedOptions{stem, count + 1}(ending);
        if (!mdp.has(surplus)) continue;
        mdp.problems().warning(mdp.place(surplus), "{} has no effect, since {} = {}", surplus,
                               option, count);
    }
    return count;
}

/// A keyword that has been refused gives the first kind.
template <class Kind>
Kind read_pull_kind(const Mdp& mdp, const std::string& option, std::string_view keywords) {
    const Words words = split(keywords);
    const auto found = std::ranges::find(words, mdp.keyword(option));
    return static_cast<Kind>(found == words.end() ? 0 : found - words.begin());
}

Vec3 read_pull_vector(const Mdp& mdp, const std::string& option) {
    const std::vector<double> parts = mdp.numbers(option);
    if (parts.size() == 3) return {parts[0], parts[1], parts[2]};
    mdp.reject(option, "it takes three numbers");
    return {1, 1, 1};
}

Vec3 read_pull_axes(const Mdp& mdp, const std::string& option) {
    const Words words = mdp.words(option);
    Vec3 axes;
    bool is_sound = words.size() == 3;
    for (int axis = 0; is_sound && axis < 3; ++axis) {
        const std::string word = lower_case(words[axis]);
        axes[axis] = word.starts_with('y') ? 1 : 0;
        is_sound = word.starts_with('y') || word.starts_with('n');
    }
    if (is_sound && axes != Vec3{}) return axes;
    mdp.reject(option, "it takes Y or N for each of three axes, and at least one Y");
    return {1, 1, 1};
}

std::vector<int> read_groups_of_coordinate(const Mdp& mdp, const std::string& option,
                                           PullGeometry geometry, int group_count) {
    const int wanted = geometry == PULL_DIHEDRAL                                       ? 6
                       : geometry == PULL_ANGLE || geometry == PULL_DIRECTION_RELATIVE ? 4
                                                                                       : 2;
    std::vector<int> groups;
    for (const std::string_view word : mdp.words(option)) {
        const std::int64_t group = to_integer(word).value_or(-1);
        if (group < 0 || group > group_count) {
            mdp.reject(option, format("'{}' is none of the {} pull groups", word, group_count));
            return {};
        }
        groups.push_back(static_cast<int>(group));
    }
    if (size_of(groups) != wanted) {
        mdp.reject(option, format("this geometry takes {} groups", wanted));
        return {};
    }
    if (std::count(groups.begin() + (geometry == PULL_CYLINDER ? 0 : 1), groups.end(), 0) > 0)
        mdp.reject(option, "only the first group can be 0, the origin, and not that of a cylinder");
    for (int first = 0; first < wanted; first += 2) {
        if (groups[first] == groups[first + 1])
            mdp.reject(option, "the two groups of a pair must differ");
    }
    return groups;
}

void read_pull_geometry(const Mdp& mdp, NumberedOptions option, const Settings& settings,
                        PullCoordinate& coordinate) {
    const PullGeometry geometry = coordinate.geometry;
    coordinate.groups =
        read_groups_of_coordinate(mdp, option("groups"), geometry, size_of(settings.pull.groups));
    coordinate.origin = read_pull_vector(mdp, option("origin"));
    if (coordinate.origin != Vec3{} && !coordinate.groups.empty() && coordinate.groups[0] != 0)
        mdp.reject(option("origin"), "an origin needs 0 as the coordinate's first group");
    if (geometry == PULL_DIHEDRAL && coordinate.axes != Vec3{1, 1, 1})
        mdp.reject(option("dim"), "a dihedral needs all three axes");
    if (coordinate.is_angle() && dot(coordinate.axes, coordinate.axes) < 2)
        mdp.reject(option("dim"), "an angle needs at least two axes");
    if (geometry != PULL_DIRECTION && geometry != PULL_DIRECTION_PERIODIC &&
        geometry != PULL_CYLINDER && geometry != PULL_ANGLE_AXIS)
        return;

    const Vec3 vector = read_pull_vector(mdp, option("vec"));
    if (vector == Vec3{}) return mdp.reject(option("vec"), "this geometry needs a direction");
    if (vector * coordinate.axes != vector)
        mdp.reject(option("vec"), format("it has a part that {} leaves out", option("dim")));
    coordinate.direction = vector / length(vector);
    if (geometry != PULL_DIRECTION_PERIODIC || settings.barostat.method == Barostat::none) return;
    for (int axis = 0; axis < 3; ++axis) {
        if (vector[axis] == 0 || settings.barostat.compressibility[axis] == Vec3{}) continue;
        mdp.reject(option("geometry"), "pressure coupling must not change the box along it");
    }
}

void read_pull_constraint(const Mdp& mdp, NumberedOptions option, PullGeometry geometry,
                          Settings& settings) {
    settings.pull.constraint_tolerance = mdp.number("pull-constr-tol", positive);
    if (geometry != PULL_DISTANCE && geometry != PULL_DIRECTION &&
        geometry != PULL_DIRECTION_PERIODIC)
        mdp.reject(option("type"),
                   "it needs the geometry distance, direction or direction-periodic");
    if (settings.driving.has_flow()) mdp.reject(option("type"), "it does not go with deform");
    if (settings.minimises())
        mdp.reject(option("type"), "a minimiser cannot keep it; use a stiff umbrella");
}

void read_pull_coordinate(const Mdp& mdp, int index, Settings& settings) {
    const NumberedOptions option = {"pull-coord", index + 1};
    PullCoordinate coordinate;
    coordinate.type = read_pull_kind<PullType>(mdp, option("type"), pull_type_keywords);
    coordinate.geometry =
        read_pull_kind<PullGeometry>(mdp, option("geometry"), pull_geometry_keywords);
    coordinate.axes = read_pull_axes(mdp, option("dim"));
    coordinate.reference = mdp.number(option("init")) / coordinate.user_units();
    coordinate.rate = mdp.number(option("rate")) / coordinate.user_units();
    coordinate.k = mdp.number(option("k"));
    if (settings.free_energy.is_on) {
        const std::vector<double> in_b = mdp.numbers(option("kB"));
        if (in_b.size() > 1) mdp.reject(option("kB"), "it takes one number");
        if (!in_b.empty() && in_b[0] != coordinate.k) coordinate.k_in_state_b = in_b[0];
    }
    coordinate.adds_start = mdp.flag(option("start"));
    coordinate.expression = mdp.text(option("expression"));
    if (coordinate.geometry == PULL_TRANSFORMATION) {
        const std::string why =
            compile_expression(coordinate.expression, index, settings.pull.operations);
        if (!why.empty()) mdp.reject(option("expression"), why);
    } else {
        if (!coordinate.expression.empty())
            mdp.reject(option("expression"), "it needs the geometry transformation");
        read_pull_geometry(mdp, option, settings, coordinate);
    }
    if (coordinate.type == PULL_CONSTRAINT)
        read_pull_constraint(mdp, option, coordinate.geometry, settings);
    if (coordinate.geometry == PULL_CYLINDER && !coordinate.groups.empty()) {
        settings.pull.cylinder_radius = mdp.number("pull-cylinder-r", positive);
        const std::string weights = NumberedOptions{"pull-group", coordinate.groups[0]}("weights");
        if (mdp.has(weights)) mdp.reject(weights, "the group of a cylinder takes no weights");
    }
    settings.pull.coordinates.push_back(std::move(coordinate));
}

PullGroup read_pull_group(const Mdp& mdp, NumberedOptions option, std::vector<int> atoms,
                          const std::vector<double>& masses) {
    PullGroup group = {std::move(atoms), mdp.numbers(option("weights"))};
    const int count = size_of(group.atoms);
    if (!group.weights.empty() && size_of(group.weights) != count) {
        mdp.reject(option("weights"), format("the group has {} atoms", count));
        return group;
    }
    group.reference_atom = group.atoms[(count - 1) / 2];
    if (count == 1) return group;

    const int named = mdp.integer(option("pbcatom"), from_minus_one);
    group.has_cosine_weights = named < 0;
    if (named < 0 && !group.weights.empty())
        mdp.reject(option("weights"), "a group with cosine weighting takes no other weights");
    if (named > size_of(masses))
        mdp.reject(option("pbcatom"), format("there are {} atoms", masses.size()));
    group.names_reference_atom = named > 0;
    if (named > 0) group.reference_atom = named - 1;
    double mass = 0;
    for (int index = 0; index < count; ++index)
        mass += masses[group.atoms[index]] * (group.weights.empty() ? 1 : group.weights[index]);
    if (mass == 0) mdp.reject(option("name"), "the group's weighted mass is zero");
    return group;
}

}  // namespace

void read_pulling(const Mdp& mdp, const std::vector<IndexGroup>& index,
                  const DefaultGroups& defaults, bool checks_positions, Deck& deck) {
    if (!mdp.flag("pull")) return;
    PullSettings& pull = deck.settings.pull;
    pull.follows_centres = mdp.flag("pull-pbc-ref-prev-step-com");
    pull.output = {.value_interval = mdp.integer("pull-nstxout", not_negative),
                   .force_interval = mdp.integer("pull-nstfout", not_negative),
                   .averages_values = mdp.flag("pull-xout-average"),
                   .averages_forces = mdp.flag("pull-fout-average"),
                   .prints_centres = mdp.flag("pull-print-com"),
                   .prints_reference = mdp.flag("pull-print-ref-value"),
                   .prints_components = mdp.flag("pull-print-components")};

    std::vector<double> masses;
    deck.system.for_each_atom([&](const Atom& atom, int) { masses.push_back(atom.mass); });
    pull.groups.resize(read_pull_count(mdp, "pull-ngroups", "pull-group", {"name"}));
    for (int group = 0; group < size_of(pull.groups); ++group) {
        const NumberedOptions option = {"pull-group", group + 1};
        std::vector<int> atoms =
            atoms_named_by(mdp, option("name"), index, defaults, size_of(masses));
        if (!atoms.empty())
            pull.groups[group] = read_pull_group(mdp, option, std::move(atoms), masses);
    }
    const int count = read_pull_count(mdp, "pull-ncoords", "pull-coord", {"groups", "expression"});
    for (int coordinate = 0; coordinate < count; ++coordinate)
        read_pull_coordinate(mdp, coordinate, deck.settings);
    if (count > 0 && pull.coordinates[0].geometry == PULL_TRANSFORMATION)
        mdp.reject("pull-coord1-geometry", "a transformation needs a coordinate before it");
    if (mdp.problems().error_count() > 0 || deck.state.positions.size() != masses.size()) return;

    const PullCode code(deck.system, deck.settings);
    report(code.validate(deck.system, deck.settings), mdp, {});
    if (mdp.problems().error_count() > 0) return;
    const std::vector<double> starts = code.starts_at(deck.state);
    for (int coordinate = 0; coordinate < count; ++coordinate)
        pull.coordinates[coordinate].start = starts[coordinate];
    if (checks_positions)
        report(PullCode(deck.system, deck.settings).validate(deck.state), mdp, {});
}

}  // namespace tessera::deck
