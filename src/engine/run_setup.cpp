#include "engine/run_setup.h"

#include <algorithm>

#include "mesh/partition.h"
#include "mpi/every_rank.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::engine {
namespace {

/// Atoms come and go, and growing means building a rank's stages anew.
constexpr double owned_slack = 1.15;
constexpr double halo_slack = 1.2;

/// How far update groups reach out of their domains, typically. It affects speed alone.
constexpr double overhang = 0.2;

constexpr int fewest_slots = 64;
constexpr int owned_atoms_per_link = 16;

/// A rank without a domain sorts nothing, in any grid.
domain::Region own_region(const RunSetup& setup, const domain::Decomposition& decomposition) {
    return decomposition.region_of(std::min(setup.ranks.rank(), decomposition.domains() - 1));
}

CellGrid grid_over(const RunSetup& setup, const domain::Region& region) {
    const Vec3 edges = setup.conditions.edges;
    return search::make_cell_grid(region, Box::rectangular(edges.x, edges.y, edges.z),
                                  setup.conditions.density,
                                  setup.system.atom_count() / setup.domains());
}

mesh::RankChoice choose_mesh_ranks(const RunSetup& setup, std::optional<int> asked, bool on_gpus) {
    const int ranks = setup.ranks.size();
    if (asked.value_or(0) < 0 || asked.value_or(0) >= ranks) {
        throw InputError(format("--pme-ranks {} needs at least {} ranks, and this run has {}",
                                *asked, std::max(*asked, 0) + 1, ranks));
    }
    if (!setup.settings.uses_mesh()) {
        if (asked.value_or(0) > 0) throw InputError("--pme-ranks needs a deck with PME");
        return {0, ""};
    }
    if (asked) return {*asked, "as asked"};

    const auto leaves_a_grid = [&](int dedicated) {
        return domain::can_divide(setup.conditions.box, setup.schedule.cutoff, ranks - dedicated);
    };
    if (ranks > 1 && leaves_a_grid(0) != leaves_a_grid(1))
        return {leaves_a_grid(0) ? 0 : 1, "the other way, no grid of domains fits the box"};
    return mesh::choose_dedicated_ranks(setup.system.atom_count(), setup.settings.mesh.grid, ranks,
                                        on_gpus);
}

/// Ranks must agree on a schedule, even if their devices differ.
search::ListCosts shared_costs(const gpu::DeviceInfo& device, const mpi::Communicator& ranks) {
    return mpi::from_every_rank(ranks, search::list_costs(device)).front();
}

}  // namespace

RunSetup::RunSetup(const System& of, const Settings& deck, const State& state,
                   const SimulationOptions& options, const mpi::Communicator& among,
                   const gpu::DeviceInfo& device)
    : system(of),
      settings(deck),
      ranks(among),
      deterministic(options.deterministic),
      is_untuned(options.untuned),
      keeps_conditions(options.deterministic || options.keeps_conditions),
      is_unbuffered(options.single_point || deck.minimises()),
      box_may_be_skewed(is_unbuffered || deck.driving.shears() ||
                        (deck.barostat.method != Barostat::none &&
                         deck.barostat.coupling == BoxCoupling::anisotropic)),
      extra_forces(options.extra_forces),
      tuning(options.tuning),
      costs(shared_costs(device, among)) {
    choose_lists(state);
    const mesh::RankChoice choice =
        choose_mesh_ranks(*this, options.pme_ranks, ranks.any(device.capabilities.is_gpu));
    mesh_ranks = choice.dedicated_ranks;
    mesh_reason = choice.reason;
    rank_grid = domain::choose_rank_grid(conditions.box, schedule.cutoff, ranks.size(), mesh_ranks);
}

bool RunSetup::choose_lists(const State& state) {
    if (is_unbuffered && conditions.density > 0) return false;
    const ListConditions now = keeps_conditions && state.lists.density > 0
                                   ? state.lists
                                   : search::measure_conditions(system, settings, state);
    const bool gains_skew =
        !box_may_be_skewed && (state.box.b.x != 0 || state.box.c.x != 0 || state.box.c.y != 0);
    if (now == conditions && !gains_skew) return false;
    box_may_be_skewed |= gains_skew;
    choose_lists_for(now);
    return true;
}

void RunSetup::choose_lists_for(const ListConditions& now) {
    conditions = now;
    schedule = is_unbuffered ? search::ListSchedule::unbuffered(settings.longest_cutoff())
                             : search::choose_schedule(system, settings, conditions, costs, tuning);
}

CellGrid owned_grid(const RunSetup& setup, const domain::Decomposition& decomposition) {
    return grid_over(setup, own_region(setup, decomposition));
}

CellGrid halo_grid(const RunSetup& setup, const domain::Decomposition& decomposition) {
    domain::Region region = own_region(setup, decomposition);
    for (int axis = region.periodic_axes; axis < 3; ++axis) {
        const double reach =
            (setup.schedule.outer_radius + overhang) / setup.conditions.edges[axis];
        region.lower[axis] -= reach;
        region.upper[axis] += reach;
    }
    region.periodic_axes =
        0;  // the senders have wrapped these atoms, and will do the same each step
    return grid_over(setup, region);
}

Capacities expected_capacities(const RunSetup& setup, const domain::Decomposition& decomposition,
                               int atoms) {
    const double density = setup.conditions.density, radius = setup.schedule.outer_radius;
    const search::RowCapacity rows = search::expected_capacity(density, radius);
    if (!setup.has_several_ranks())
        return {search::slots_needed(owned_grid(setup, decomposition), atoms), 0, 0, rows};
    if (setup.ranks.rank() >= setup.domains())
        return {fewest_slots, fewest_slots, fewest_slots, rows, rows};

    const domain::Region region = own_region(setup, decomposition);
    const Vec3 size = (region.upper - region.lower) * setup.conditions.edges;
    const double near = std::min<double>(
        density * domain::halo_volume(size, region.periodic_axes, radius + overhang),
        setup.system.atom_count());
    return {search::slots_needed(owned_grid(setup, decomposition),
                                 fewest_slots + static_cast<int>(owned_slack * atoms)),
            search::slots_needed(halo_grid(setup, decomposition),
                                 fewest_slots + static_cast<int>(halo_slack * near)),
            fewest_slots + atoms / owned_atoms_per_link, rows, rows};
}

}  // namespace tessera::engine
