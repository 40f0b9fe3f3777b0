#include "deck/tpr/reader.h"

#include <algorithm>

#include "deck/bonded_tables.h"
#include "deck/checks.h"
#include "deck/distance_restraints.h"
#include "deck/pull_settings.h"
#include "deck/run_settings.h"
#include "deck/slab_settings.h"
#include "deck/tpr/system.h"

namespace tessera::deck::tpr {
namespace {

/// Whether an option's value is the file's, and not an override or the default.
bool is_stored(const Mdp& mdp, std::string_view name) {
    return mdp.place(name).line > 0;
}

/// These options have done their work, so the file's run parameters do not have them.
void refuse_options_of_grompp(const Mdp& mdp) {
    for (const char* name :
         {"include", "define", "constraints", "mass-repartition-factor", "couple-moltype",
          "couple-lambda0", "couple-lambda1", "couple-intramol"}) {
        if (!mdp.has(name)) continue;
        mdp.reject(name, "a .tpr has its topology ready; change the mdp, and run grompp again");
    }
    if (mdp.has("fourierspacing") && mdp.integer("fourier-nx") > 0 &&
        mdp.integer("fourier-ny") > 0 && mdp.integer("fourier-nz") > 0 &&
        !is_stored(mdp, "fourierspacing")) {
        mdp.reject("fourierspacing",
                   "a .tpr has its grid ready; set fourier-nx, fourier-ny and fourier-nz as well, "
                   "to 0 for this spacing");
    }
}

/// Without a temperature to estimate a buffer from, grompp adds a tenth to the cut-off and turns
/// the tolerance off, even where the box has no room for that.
void free_oversized_list(const Mdp& mdp, const Box& box, Settings& settings) {
    PairListSettings& list = settings.pair_list;
    if (list.drift_tolerance > 0 || list.radius < box.longest_cutoff() ||
        !is_stored(mdp, "rlist") || !is_stored(mdp, "verlet-buffer-tolerance"))
        return;
    list.drift_tolerance = PairListSettings().drift_tolerance;
    list.radius = settings.longest_cutoff();
    mdp.problems().note(mdp.place("rlist"),
                        "the rlist that grompp chose does not fit the box, so "
                        "verlet-buffer-tolerance = {} chooses it",
                        list.drift_tolerance);
}

/// A .tpr knows atom types by their rows, and only those that it uses.
std::vector<int> wall_types_of(const Mdp& mdp, const SlabSettings& slab) {
    if (slab.has_walls && !is_stored(mdp, "wall-atomtype")) {
        mdp.reject("wall-atomtype",
                   "a .tpr has its walls ready; change the mdp, and run grompp again");
        return {};
    }
    std::vector<int> types;
    for (const std::string_view row : wall_type_names(mdp, slab))
        types.push_back(static_cast<int>(to_integer(row).value_or(0)));
    return types;
}

void keep_old_deformation(const Mdp& mdp, DrivingSettings& driving) {
    if (!driving.deforms() || driving.starts_flow) return;
    driving.scales_atoms = true;
    mdp.problems().note(mdp.place("deform"),
                        "the file is from before GROMACS 2024, so deform scales the atoms with the "
                        "box; --set deform-init-flow=yes sets up a flow instead");
}

Deck make_deck(Contents contents, const Sources& sources, Place place, Problems& problems) {
    const Mdp mdp({place, std::move(contents.parameters.mdp)}, sources.overrides, problems);
    refuse_options_of_grompp(mdp);
    Deck deck;
    Settings& settings = deck.settings = read_settings(mdp);
    if (contents.parameters.deforms && contents.version < since::gromacs_2024)
        keep_old_deformation(mdp, settings.driving);

    const long errors = problems.error_count();
    deck.system = make_system(contents, settings.free_energy.is_on, place, problems);
    deck.system.wall_types = wall_types_of(mdp, settings.slab);
    apply_distance_restraint_options(mdp, place, deck.system);
    read_bonded_tables(sources.bonded_tables, sources.run_input.parent_path(), place, deck.system,
                       problems);
    const bool has_system = problems.error_count() == errors;
    assign_groups(mdp, settings, contents.parameters.index, DefaultGroups(deck.system, {}),
                  deck.system);

    std::optional<Box> box;
    if (const std::string_view fault = fault_of(contents.box); fault.empty()) {
        box = settings.slab.bounded(sources.box.value_or(straightened(contents.box)));
        free_oversized_list(mdp, settings.slab.bounded(straightened(contents.box)), settings);
    } else {
        problems.error(place, "{}", fault);
    }
    if (box && settings.uses_mesh())
        settings.mesh.grid = choose_grid(mdp, settings.slab.mesh_cell(*box), settings.mesh.order);
    deck.state = {.step = settings.first_step,
                  .box = box.value_or(Box{}),
                  .positions = std::move(contents.positions),
                  .velocities = std::move(contents.velocities)};
    if (settings.barostat.method == Barostat::parrinello_rahman) {
        deck.state.coupling.box_velocity = contents.box_velocity;
    }

    deck::read_pulling(mdp, contents.parameters.index, DefaultGroups(deck.system, {}),
                       !sources.state_from_elsewhere, deck);

    check_meaning(deck, {has_system, box.has_value(), !sources.state_from_elsewhere}, mdp, place);
    return deck;
}

Deck failure(std::string message) {
    return {.problems = {{.message = std::move(message)}}};
}

}  // namespace

bool is_named_in(const Sources& sources) {
    return !sources.run_input.empty() || sources.deck.extension() == ".tpr";
}

Deck read_deck(Sources sources) {
    if (sources.run_input.empty()) std::swap(sources.run_input, sources.deck);
    const std::array others = {sources.deck,        sources.mdp,   sources.topology,
                               sources.coordinates, sources.index, sources.restraints,
                               sources.restraints_b};
    if (!std::ranges::all_of(others, &std::filesystem::path::empty)) {
        return failure("a .tpr file is a whole deck, and takes no folder, -f, -p, -c, -n or -r");
    }
    std::string bytes;
    if (const std::string why = read_bytes(sources.run_input, bytes); !why.empty()) {
        return failure(format("cannot read '{}': {}", sources.run_input.string(), why));
    }
    return read_deck(bytes, sources);
}

Deck read_deck(std::string_view bytes, const Sources& sources) {
    Problems problems;
    const Place place = problems.place_of(sources.run_input);
    Deck deck;
    try {
        deck = make_deck(decode(bytes), sources, place, problems);
    } catch (const Unreadable& fault) {
        problems.error(place, "{}", fault.message);
    }
    deck.problems = problems.list();
    for (Problem& problem : deck.problems) {
        if (problem.file != place.file) continue;
        problem.line = 0;  // the user has no such mdp
        // Whoever made the file has accepted its warnings.
        if (problem.severity == Severity::warning) problem.severity = Severity::note;
    }
    return deck;
}

}  // namespace tessera::deck::tpr
