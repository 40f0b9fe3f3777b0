#include "deck/deck.h"

#include <algorithm>

#include "deck/bonded_tables.h"
#include "deck/checks.h"
#include "deck/distance_restraints.h"
#include "deck/groups.h"
#include "deck/limits.h"
#include "deck/minimd.h"
#include "deck/pull_settings.h"
#include "deck/run_settings.h"
#include "deck/slab_settings.h"
#include "deck/state_b.h"
#include "deck/topology.h"
#include "deck/tpr/reader.h"

namespace tessera::deck {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
    std::error_code error;
    return fs::exists(path, error);
}

bool is_folder(const fs::path& path) {
    std::error_code error;
    return fs::is_directory(path, error);
}

/// Fills in the files of the deck's folder. The index and the restraints may stay empty.
Sources with_folder_files(Sources files) {
    if (files.deck.empty()) return files;
    const auto fill = [&](fs::path& file, const char* name, bool is_optional = false) {
        if (file.empty() && (!is_optional || is_there(files.deck / name))) file = files.deck / name;
    };
    fill(files.restraints, "restraint.gro", true);
    if (files.coordinates.empty()) fill(files.restraints, "conf.gro");
    fill(files.mdp, "run.mdp");
    fill(files.topology, "topol.top");
    fill(files.coordinates, "conf.gro");
    fill(files.index, "index.ndx", true);
    return files;
}

/// The mdp's `include` option. A folder's name may hold spaces, so only " -I" separates two.
std::vector<fs::path> include_folders(const Mdp& mdp, const fs::path& mdp_folder) {
    std::vector<fs::path> folders;
    for (std::string_view rest = mdp.text("include"); !rest.empty();) {
        if (!rest.starts_with("-I")) {
            mdp.reject("include", "each folder is written -IFOLDER");
            break;
        }
        const std::size_t end = std::min({rest.find(" -I"), rest.find("\t-I"), rest.size()});
        const fs::path folder = trimmed(rest.substr(2, end - 2));
        folders.push_back(mdp_folder / folder);
        if (folders.back() != folder) folders.push_back(folder);
        rest = trimmed(rest.substr(end));
    }
    for (const fs::path& folder : library_folders()) folders.push_back(folder);
    return folders;
}

TopologyOptions topology_options(const Mdp& mdp, const fs::path& mdp_folder) {
    TopologyOptions options{{include_folders(mdp, mdp_folder)}};
    options.preprocessor.macros_place = mdp.place("define");
    for (const std::string_view word : mdp.words("define")) {
        const std::size_t equals = std::min(word.find('='), word.size());
        if (!word.starts_with("-D") || equals == 2) {
            mdp.reject("define", format("'{}' should be -DNAME or -DNAME=VALUE", word));
            continue;
        }
        options.preprocessor.macros.emplace_back(word.substr(2, equals - 2),
                                                 word.substr(std::min(equals + 1, word.size())));
    }
    using enum ConstrainedBonds;
    options.constrained_bonds = mdp.choose<ConstrainedBonds>(
        "constraints", {{"none", none}, {"h-bonds", hydrogen}, {"all-bonds", all}});
    options.mass_repartition_factor = mdp.number("mass-repartition-factor", {1, "1 or more"});
    options.reads_distance_restraints = mdp.keyword("disre") != "no";
    options.has_state_b = mdp.keyword("free-energy") != "no";
    return options;
}

std::vector<std::pair<std::string, std::string>> as_mdp_options(const TopologyOptions& options) {
    std::string macros;
    for (const auto& [name, value] : options.preprocessor.macros)
        macros +=
            format("{}-D{}{}{}", macros.empty() ? "" : " ", name, value.empty() ? "" : "=", value);
    const ConstrainedBonds bonds = options.constrained_bonds;
    return {{"define", macros.empty() ? "no macros" : macros},
            {"constraints", bonds == ConstrainedBonds::none  ? "none"
                            : bonds == ConstrainedBonds::all ? "all-bonds"
                                                             : "h-bonds"},
            {"mass-repartition-factor", format("{}", options.mass_repartition_factor)}};
}

bool has_position_restraints(const System& system) {
    return std::ranges::any_of(system.molecule_types, [](const MoleculeType& type) {
        return std::ranges::any_of(type.terms, [](const Term& term) {
            return term.kind == TermKind::position_restraint ||
                   term.kind == TermKind::flat_bottomed_restraint;
        });
    });
}

/// Reads GROMACS's files. After an error it goes on with every check that still makes sense.
class DeckReader {
public:
    DeckReader(const Sources& files, Problems& problems)
        : files_(files),
          problems_(problems),
          mdp_(read_text(files.mdp, problems).value_or(TextFile{}), files.overrides, problems) {}

    Deck read() {
        deck_.settings = read_settings(mdp_);

        const long errors = problems_.error_count();
        const bool has_atoms = read_system();
        const bool has_system = problems_.error_count() == errors;
        std::optional<Coordinates> coordinates = read_coordinates(files_.coordinates, problems_);
        const bool counts_agree =
            coordinates && has_atoms && check_atoms(deck_.system, *coordinates, problems_);
        if (counts_agree && has_position_restraints(deck_.system)) {
            read_restraints(*coordinates);
        } else if (!files_.restraints.empty() && files_.restraints != files_.coordinates &&
                   !is_there(files_.restraints)) {
            problems_.error({}, "cannot read '{}': there is no such file",
                            files_.restraints.string());
        }
        if (!files_.restraints_b.empty() &&
            !(deck_.settings.free_energy.is_on && has_position_restraints(deck_.system))) {
            problems_.note(problems_.place_of(files_.restraints_b),
                           "this file matters only to position restraints with free-energy = yes");
        }
        const bool has_box = coordinates.has_value();
        if (coordinates) set_state(std::move(*coordinates));
        // A mistyped count of molecules should not cost the time and memory of its groups.
        read_groups(counts_agree || (has_atoms && deck_.system.atom_count() < limits::atoms / 100));
        check_meaning(deck_, {has_system, has_box, counts_agree && !files_.state_from_elsewhere},
                      mdp_, problems_.place_of(files_.topology));
        return std::move(deck_);
    }

private:
    bool read_system() {
        TopologyOptions options = topology_options(mdp_, files_.mdp.parent_path());
        options.wall_types = wall_type_names(mdp_, deck_.settings.slab);
        options.wall_types_place = mdp_.place("wall-atomtype");
        const std::optional<TextFile> file = read_text(files_.topology, problems_);
        if (!file) return false;
        const long errors = problems_.error_count();
        Topology topology = read_topology(*file, options, problems_);
        deck_.system = std::move(topology.system);
        deck_.system.options_applied = as_mdp_options(options);
        if (options.has_state_b && topology.has_all_atoms && problems_.error_count() == errors) {
            couple_molecules(mdp_, deck_.system);
            finish_state_b(topology.pair_charge_factor, deck_.system);
        }
        apply_distance_restraint_options(mdp_, file->start, deck_.system);
        read_bonded_tables(files_.bonded_tables,
                           files_.deck.empty() ? files_.topology.parent_path() : files_.deck,
                           file->start, deck_.system, problems_);
        return topology.has_all_atoms;
    }

    void read_restraints(const Coordinates& start) {
        if (files_.restraints.empty()) {
            return problems_.error(problems_.place_of(files_.topology),
                                   "position restraints need -r; it may name the same file as -c");
        }
        System& system = deck_.system;
        read_restraint_file(files_.restraints, start, system.restraint_positions,
                            system.restraint_box);
        if (files_.restraints_b.empty() || !deck_.settings.free_energy.is_on) return;
        read_restraint_file(files_.restraints_b, start, system.restraint_positions_b,
                            system.restraint_box_b);
        finish_restraints_in_state_b(deck_.settings.barostat.restraint_scaling, system);
    }

    void read_restraint_file(const fs::path& file, const Coordinates& start,
                             std::vector<Vec3>& positions, Matrix3& box) {
        positions.resize(start.positions.size());
        std::optional<Coordinates> own;
        if (file != files_.coordinates) {
            own = read_coordinates(file, problems_, BoxNeed::optional);
            if (!own) return;
            check_restraint_atoms(deck_.system, *own, problems_);
        }
        const Coordinates& reference = own ? *own : start;
        if (reference.box.volume() == 0 &&
            deck_.settings.barostat.restraint_scaling != RestraintScaling::none) {
            problems_.error(reference.start, "refcoord-scaling needs a valid box in this file");
        }
        std::copy_n(reference.positions.begin(),
                    std::min(reference.positions.size(), positions.size()), positions.begin());
        box = {reference.box.a, reference.box.b, reference.box.c};
    }

    void set_state(Coordinates coordinates) {
        Settings& settings = deck_.settings;
        coordinates.box = settings.slab.bounded(files_.box.value_or(coordinates.box));

        if (settings.uses_mesh()) {
            settings.mesh.grid =
                choose_grid(mdp_, settings.slab.mesh_cell(coordinates.box), settings.mesh.order);
        }
        if (coordinates.velocities.empty() && !settings.generate_velocities &&
            !settings.minimises() && !files_.state_from_elsewhere) {
            problems_.note(coordinates.start,
                           "there are no velocities and gen-vel is no, so the atoms start at rest");
        }
        if (settings.driving.has_flow() && !settings.driving.starts_flow &&
            !settings.continuation && !settings.generate_velocities) {
            problems_.note(mdp_.place("deform"),
                           "unless the velocities have the flow of deform already, set "
                           "deform-init-flow = yes");
        }
        deck_.state = {.step = settings.first_step,
                       .box = coordinates.box,
                       .positions = std::move(coordinates.positions),
                       .velocities = std::move(coordinates.velocities)};
    }

    void read_groups(bool has_atoms) {
        std::vector<IndexGroup> index;
        if (!files_.index.empty()) {
            const std::optional<TextFile> file = read_text(files_.index, problems_);
            if (!file) return;
            index = read_index(*file, problems_);
        }
        if (!has_atoms) return;
        std::vector<fs::path> folders = library_folders();
        folders.insert(folders.begin(), files_.topology.parent_path());
        const DefaultGroups defaults(deck_.system, folders);
        assign_groups(mdp_, deck_.settings, index, defaults, deck_.system);
        read_pulling(mdp_, index, defaults, !files_.state_from_elsewhere, deck_);
    }

    const Sources& files_;
    Problems& problems_;
    const Mdp mdp_;
    Deck deck_;
};

Deck read_minimd_deck(const Sources& sources, Problems& problems) {
    const std::optional<TextFile> file = read_text(sources.deck, problems);
    if (!file) return {};
    const std::array others = {sources.mdp,   sources.topology,   sources.coordinates,
                               sources.index, sources.restraints, sources.restraints_b};
    if (!sources.overrides.empty() || !sources.bonded_tables.empty() ||
        !std::ranges::all_of(others, &fs::path::empty)) {
        problems.error(file->start, "a miniMD input file takes no other files and no --set");
    }
    return read_minimd(*file, problems);
}

Deck read_any(const Sources& sources, Problems& problems) {
    if (!sources.deck.empty() && !is_folder(sources.deck))
        return read_minimd_deck(sources, problems);
    const Sources files = with_folder_files(sources);
    if (files.mdp.empty() || files.topology.empty() || files.coordinates.empty()) {
        problems.error({}, "name a deck's folder, or its files with -f, -p and -c");
        return {};
    }
    return DeckReader(files, problems).read();
}

}  // namespace

int Deck::count(Problem::Severity severity) const {
    return static_cast<int>(std::ranges::count(problems, severity, &Problem::severity));
}

Deck read(const Sources& sources) {
    if (tpr::is_named_in(sources)) return tpr::read_deck(sources);
    Problems problems;
    Deck deck = read_any(sources, problems);
    deck.problems = problems.list();
    return deck;
}

}  // namespace tessera::deck
