#include "engine/mesh_choice.h"

#include <algorithm>
#include <cmath>

#include "domain/decomposition.h"
#include "mesh/partition.h"
#include "mesh/step_costs.h"
#include "model/compact_mesh.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::engine {
namespace {

/// Half a step, and the 2% by which an edge may grow before the lists' conditions follow it, stay
/// within compact_mesh_stretch.
constexpr double stretch_step = 1.04;

/// On an H200 the narrow window takes 2% off a step of 23,536 atoms, 8% off one of 94,144 and 10%
/// off one of 1,129,728. Below that it is not worth energies that differ from GROMACS's in parts.
constexpr int fewest_atoms_for_narrow_window = 20000;

void check_mesh_ranks(const Settings& deck, const SimulationOptions& options, int ranks) {
    const int asked = options.pme_ranks.value_or(0);
    if (asked < 0 || asked >= ranks) {
        throw InputError(format("--pme-ranks {} needs at least {} ranks, and this run has {}",
                                asked, std::max(asked, 0) + 1, ranks));
    }
    if (asked > 0 && !deck.uses_mesh()) throw InputError("--pme-ranks needs a deck with PME");
    if (asked > 0 && options.mesh == MeshKind::compact)
        throw InputError("--mesh compact is solved on every rank, so --pme-ranks can only be 0");
}

bool may_leave_mesh_of_deck(const System& system, const Settings& deck,
                            const SimulationOptions& options) {
    // The grid follows the box only where the pair lists do.
    const bool could_outgrow_grid =
        deck.barostat.method != Barostat::none && deck.pair_list.drift_tolerance < 0;
    // The energies of groups leave out the mesh's part, and so depend on the splitting.
    const bool has_energy_groups = system.energy_groups.count() > 1;
    return options.mesh == MeshKind::fastest && !options.untuned && !options.pme_ranks &&
           !deck.minimises() && !could_outgrow_grid && !has_energy_groups;
}

}  // namespace

std::optional<MeshSettings> candidate_mesh(const System& system, const Settings& deck,
                                           const Box& box, const SimulationOptions& options) {
    if (options.mesh == MeshKind::compact) return required_compact_mesh(system, deck, box);
    return may_leave_mesh_of_deck(system, deck, options) ? compact_mesh(system, deck, box)
                                                         : std::nullopt;
}

MeshChoice choose_mesh(const System& system, const Settings& deck, const Box& box,
                       const SimulationOptions& options, int ranks, bool on_gpus) {
    check_mesh_ranks(deck, options, ranks);
    if (options.mesh == MeshKind::compact)
        return {required_compact_mesh(system, deck, box), 0, "as asked"};
    if (!deck.uses_mesh()) return {};
    if (ranks == 1) {
        if (system.atom_count() < fewest_atoms_for_narrow_window ||
            !may_leave_mesh_of_deck(system, deck, options))
            return {};
        return {compact_mesh(system, deck, box, CompactWindow::narrow)};
    }
    if (options.pme_ranks) return {{}, *options.pme_ranks, "as asked"};

    const auto leaves_a_grid = [&](int dedicated) {
        return domain::can_divide(box, deck.longest_cutoff(), ranks - dedicated);
    };
    const int atoms = system.atom_count();
    const mesh::RankChoice of_deck =
        leaves_a_grid(0) == leaves_a_grid(1)
            ? mesh::choose_dedicated_ranks(atoms, deck.mesh.grid, ranks, on_gpus)
            : mesh::RankChoice{leaves_a_grid(0) ? 0 : 1,
                               "the other way, no grid of domains fits the box"};
    const std::optional<MeshSettings> compact = candidate_mesh(system, deck, box, options);
    if (!compact || !leaves_a_grid(0)) return {{}, of_deck.dedicated_ranks, of_deck.reason};

    const auto costs = mesh::StepCosts::of(on_gpus);
    const double with_compact = costs.replicated(atoms, *compact, ranks);
    const double with_deck = of_deck.dedicated_ranks > 0
                                 ? costs.with_mesh_rank(atoms, deck.mesh.grid, ranks)
                                 : costs.distributed(atoms, deck.mesh.grid, ranks);
    if (with_compact < with_deck) {
        return {compact, 0,
                format("a step is estimated at {:.0f} us, and at {:.0f} us with the deck's mesh",
                       with_compact, with_deck)};
    }
    return {{},
            of_deck.dedicated_ranks,
            format("{}; a compact mesh would take {:.0f} us", of_deck.reason, with_compact)};
}

Box box_for_compact_mesh(const ListConditions& conditions) {
    const Box& first = conditions.box;
    const auto stretch = [&](int axis) {
        const double growth = conditions.edges[axis] / first.diagonal()[axis];
        return std::pow(stretch_step, std::round(std::log(growth) / std::log(stretch_step)));
    };
    const Vec3 factors = {stretch(0), stretch(1), stretch(2)};
    return {factors * first.a, factors * first.b, factors * first.c};
}

}  // namespace tessera::engine
